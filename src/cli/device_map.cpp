#include "cli/device_map.hpp"

#include <map>

#include "cli/console.hpp"
#include "cli/table.hpp"
#include "rules/rules.hpp"

namespace moeconf::cli {
namespace {

constexpr Int kMostNodesDrawn = 32;

/// How one kind of parallelism divides the ranks. A group has `size` ranks that are `stride` apart.
struct Grouping {
  std::string_view name;
  Int size = 1;
  Int stride = 1;

  Int groupOf(Int rank) const { return rank / (stride * size) * stride + rank % stride; }
  Int positionInGroup(Int rank) const { return rank / stride % size; }

  bool crossesNodes(Int rank, Int devicesPerNode) const {
    const Int firstRank = rank - positionInGroup(rank) * stride;
    const Int lastRank = firstRank + (size - 1) * stride;
    return firstRank / devicesPerNode != lastRank / devicesPerNode;
  }
};

/// Every runtime gives neighbouring ranks to a tp group. A moe_tp group is laid out the same way.
std::vector<Grouping> groupingsOf(const Role& role, const Deployment& deployment) {
  const Int tp = *role.tp;
  const Int cp = *role.cp;
  const Int pp = *deployment.runtime().stagesOf(role);

  std::vector<Grouping> groupings{{.name = "dp", .size = *role.dp, .stride = tp * cp * pp},
                                  {.name = "pp", .size = pp, .stride = tp * cp},
                                  {.name = "cp", .size = cp, .stride = tp},
                                  {.name = "tp", .size = tp, .stride = 1}};

  // With pipeline stages, the ranks of an expert group are not evenly spaced.
  if (pp == 1) {
    groupings.push_back({.name = "moe_ep", .size = *role.moeEp, .stride = *role.moeTp});
    groupings.push_back({.name = "moe_tp", .size = *role.moeTp, .stride = 1});
  }

  std::erase_if(groupings, [](const Grouping& grouping) { return grouping.size == 1; });
  return groupings;
}

std::string deviceCell(Int number, char mark = ' ') {
  return formatted("{:>3}{}", number, mark);
}

std::string numberedCells(Int first, Int count) {
  std::string cells;
  for (Int number = first; number < first + count; ++number) {
    cells += deviceCell(number);
  }
  return cells;
}

std::string inGroupColour(const std::string& cell, Int group) {
  // The six ANSI colours from red to cyan.
  constexpr Int kFirstColour = 31;
  constexpr Int kColourCount = 6;

  return formatted("\x1b[{}m{}\x1b[0m", kFirstColour + group % kColourCount, cell);
}

/// The group of each device of one node.
std::string groupCells(const Grouping& grouping, Int firstRank, Int devicesPerNode) {
  const bool isColoured = usesColour(Stream::Data);

  std::string cells;
  bool anyCrosses = false;
  for (Int rank = firstRank; rank < firstRank + devicesPerNode; ++rank) {
    const Int group = grouping.groupOf(rank);
    const bool crosses = grouping.crossesNodes(rank, devicesPerNode);
    const std::string cell = deviceCell(group, crosses ? '*' : ' ');
    cells += isColoured ? inGroupColour(cell, group) : cell;
    anyCrosses = anyCrosses || crosses;
  }

  if (anyCrosses) {
    cells += " crosses nodes";
  }
  return cells;
}

std::map<Int, Strings> hostNamesByInstance(const Deployment& deployment, const Role& role) {
  std::map<Int, Strings> names;
  for (const Host& host : deployment.hosts) {
    if (host.role.is(role.kind)) {
      names[*host.instance].push_back(host.name);
    }
  }
  return names;
}

std::string nodeLabel(const Strings& hostNames, Int node) {
  if (node < std::ssize(hostNames)) {
    return hostNames[static_cast<std::size_t>(node)];
  }
  return formatted("node {}", node);
}

std::string drawInstance(const Deployment& deployment, const Role& role, const Strings& hostNames) {
  const Int devicesPerNode = *role.devicesPerNode;
  const Int nodes = *role.nodesPerInstance;
  const std::vector<Grouping> groupings = groupingsOf(role, deployment);

  Rows rows{{"", "device", numberedCells(0, devicesPerNode)}};
  for (Int node = 0; node < std::min(nodes, kMostNodesDrawn); ++node) {
    const Int firstRank = node * devicesPerNode;
    rows.push_back({nodeLabel(hostNames, node), "rank", numberedCells(firstRank, devicesPerNode)});
    for (const Grouping& grouping : groupings) {
      rows.push_back({"", formatted("{} group", grouping.name),
                      groupCells(grouping, firstRank, devicesPerNode)});
    }
  }

  if (nodes > kMostNodesDrawn) {
    rows.push_back({formatted("and {} more", nodes - kMostNodesDrawn)});
  }
  return table(rows, "  ");
}

std::string roleHeading(const Role& role) {
  std::string heading = formatted("{}: {} of {}", role.name(), counted(*role.instances, "instance"),
                                  counted(*role.nodesPerInstance, "node"));
  if (role.instances.above(1)) {
    heading += ", each like this";
  }
  return heading;
}

/// Draws the first instance, and lists the hosts of the others.
std::string drawRole(const Deployment& deployment, const Role& role) {
  std::map<Int, Strings> hostNames = hostNamesByInstance(deployment, role);

  std::string text = formatted("\n{}\n", roleHeading(role));
  const Int first = hostNames.empty() ? 0 : hostNames.begin()->first;
  text += drawInstance(deployment, role, hostNames[first]);
  for (const auto& [instance, names] : hostNames) {
    if (instance > first) {
      text += formatted("  instance {}: {}\n", instance, join(names, ", "));
    }
  }
  return text;
}

}  // namespace

std::string deviceMap(const Deployment& deployment) {
  std::string text;
  for (const Role& role : deployment.roles) {
    if (layoutHolds(deployment, role)) {
      text += drawRole(deployment, role);
    }
  }

  if (!text.empty()) {
    text +=
        "\nDevices with the same number in a row talk to each other; "
        "* marks a group that crosses nodes.\n";
  }
  return text;
}

}  // namespace moeconf::cli
