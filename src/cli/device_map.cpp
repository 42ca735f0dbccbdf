#include "cli/device_map.hpp"

#include <map>

#include "cli/console.hpp"
#include "rules/rules.hpp"

namespace moeconf::cli {
namespace {

constexpr Int kMostNodesDrawn = 32;

/// The ranks that are `stride` apart, `size` at a time, form a group. Both engines put tp
/// innermost, and MindIE does the same with moe_tp.
struct Grouping {
  std::string_view name;
  Int size = 1;
  Int stride = 1;

  Int groupOf(Int rank) const { return rank / (stride * size) * stride + rank % stride; }
  Int lastOfGroup(Int rank) const { return rank + (size - 1 - rank / stride % size) * stride; }
  Int firstOfGroup(Int rank) const { return rank - rank / stride % size * stride; }
};

std::vector<Grouping> groupingsOf(const Role& role, const Deployment& deployment) {
  const Int pp = deployment.runtime().appliesPp ? *role.pp : 1;
  std::vector<Grouping> all{{"dp", *role.dp, *role.tp * *role.cp * pp},
                            {"pp", pp, *role.tp * *role.cp},
                            {"cp", *role.cp, *role.tp},
                            {"tp", *role.tp, 1}};
  // With pipeline stages, an expert group is no even stride of ranks.
  if (pp == 1) {
    all.insert(all.end(), {{"moe_ep", *role.moeEp, *role.moeTp}, {"moe_tp", *role.moeTp, 1}});
  }
  std::erase_if(all, [](const Grouping& grouping) { return grouping.size == 1; });
  return all;
}

std::string groupRow(const Grouping& grouping, Int node, Int perNode, bool colour) {
  constexpr Int kColours = 6;
  std::string row;
  bool crosses = false;
  for (Int rank = node * perNode; rank < (node + 1) * perNode; ++rank) {
    const bool leaves =
        grouping.firstOfGroup(rank) / perNode != grouping.lastOfGroup(rank) / perNode;
    const std::string cell = formatted("{:>3}{}", grouping.groupOf(rank), leaves ? '*' : ' ');
    row += colour ? formatted("\x1b[{}m{}\x1b[0m", 31 + grouping.groupOf(rank) % kColours, cell)
                  : cell;
    crosses = crosses || leaves;
  }
  return row + (crosses ? " crosses nodes" : "");
}

std::string drawRole(const Deployment& deployment, const Role& role, bool colour) {
  const Int perNode = *role.devicesPerNode;
  std::map<Int, Strings> hosts;
  for (const Host& host : deployment.hosts) {
    if (host.role.is(role.kind)) {
      hosts[*host.instance].push_back(host.name);
    }
  }
  std::vector<Strings> rows{{"", "device", ""}};
  for (Int device = 0; device < perNode; ++device) {
    rows[0][2] += formatted("{:>3} ", device);
  }
  for (Int node = 0; node < std::min(*role.nodesPerInstance, kMostNodesDrawn); ++node) {
    std::string ranks;
    for (Int device = 0; device < perNode; ++device) {
      ranks += formatted("{:>3} ", node * perNode + device);
    }
    rows.push_back(
        {hosts.empty() ? formatted("node {}", node) : hosts[0][static_cast<std::size_t>(node)],
         "rank", ranks});
    for (const Grouping& grouping : groupingsOf(role, deployment)) {
      rows.push_back(
          {"", formatted("{} group", grouping.name), groupRow(grouping, node, perNode, colour)});
    }
  }
  if (role.nodesPerInstance.above(kMostNodesDrawn)) {
    rows.push_back({formatted("and {} more", *role.nodesPerInstance - kMostNodesDrawn)});
  }
  std::string text =
      formatted("\n{}: {} of {}{}\n", role.name(), counted(*role.instances, "instance"),
                counted(*role.nodesPerInstance, "node"),
                role.instances.above(1) ? ", each like this" : "") +
      table(rows, "  ");
  for (const auto& [instance, names] : hosts) {
    if (instance > 0) {
      text += formatted("  instance {}: {}\n", instance, join(names, ", "));
    }
  }
  return text;
}

}  // namespace

std::string deviceMap(const Deployment& deployment, bool colour) {
  std::string text;
  for (const Role& role : deployment.roles) {
    if (layoutHolds(deployment, role)) {
      text += drawRole(deployment, role, colour);
    }
  }
  return text.empty()
             ? text
             : text +
                   "\nDevices with the same number in a row talk to each other; * marks a group "
                   "that crosses nodes.\n";
}

}  // namespace moeconf::cli
