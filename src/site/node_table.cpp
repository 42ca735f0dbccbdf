// The table that `kubectl get nodes -o wide` prints. It does not show which nodes have NPUs.
#include "site/address.hpp"
#include "site/cluster_nodes.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

TextParts nodeTableWords(std::string_view line) {
  return split(line, " \t");
}

bool isNodeTableHeader(std::string_view line) {
  if (!line.starts_with("NAME")) {
    return false;
  }

  const TextParts words = nodeTableWords(line);
  const Words firstTitles = {"NAME", "STATUS", "ROLES"};
  return std::ranges::mismatch(firstTitles, words).in1 == firstTitles.end();
}

/// The header and the lines below it. A copy from a terminal may have the command above the header.
TextParts nodeTableLines(std::string_view text) {
  TextParts lines = contentLines(text);
  if (!lines.empty() && contains(lines.front(), "kubectl ")) {
    lines.erase(lines.begin());
  }
  if (lines.empty() || !isNodeTableHeader(lines.front())) {
    return {};
  }
  return lines;
}

struct NodeRow {
  std::string_view name;
  std::string_view status;
  std::string_view roles;
  std::string_view address;

  bool isOnlyControlPlane() const {
    return containsAny(roles, {"control-plane", "master"}) && !contains(roles, "worker");
  }

  std::optional<std::string_view> whyItCannotServe() const {
    if (!status.starts_with("Ready")) {
      return "not ready";
    }
    if (contains(status, "SchedulingDisabled")) {
      return "cordoned";
    }
    return std::nullopt;
  }
};

/// No cell up to the address holds a space, so the words of a row are its cells.
std::vector<NodeRow> readNodeRows(Inventory& inventory, const TextParts& lines) {
  const TextParts titles = nodeTableWords(lines.front());
  const auto addressTitle = std::ranges::find(titles, "INTERNAL-IP");
  if (addressTitle == titles.end()) {
    inventory
        .report("host-address", inventory.originOf(lines.front()),
                "this list of nodes has no addresses")
        .help("use kubectl get nodes -o json");
    return {};
  }
  const auto addressColumn = static_cast<std::size_t>(addressTitle - titles.begin());

  std::vector<NodeRow> rows;
  for (std::size_t index = 1; index < lines.size() && !inventory.shouldStop(); ++index) {
    const TextParts cells = nodeTableWords(lines[index]);
    if (cells.size() > addressColumn) {
      rows.push_back({cells[0], cells[1], cells[2], cells[addressColumn]});
    } else {
      inventory.report("syntax", inventory.originOf(lines[index]),
                       "this row ends before the column INTERNAL-IP");
    }
  }
  return rows;
}

void addNodeRow(Inventory& inventory, const NodeRow& row) {
  const Origin origin = inventory.originOf(row.name);
  const Node name = inventory.value(HostKey::Name, row.name, origin);
  const Node address =
      inventory.value(HostKey::Address, row.address, inventory.originOf(row.address));
  inventory.add(Node::object({{nameOf(HostKey::Name), name}, {nameOf(HostKey::Address), address}}),
                origin);
}

}  // namespace

bool looksLikeNodeTable(std::string_view text) {
  return !nodeTableLines(text.substr(0, kMaxHeaderOffset)).empty();
}

bool showsNodeTable(std::string_view text) {
  const TextParts lines = nodeTableLines(text.substr(0, kMaxHeaderOffset));
  return !lines.empty() && contains(lines.front(), "INTERNAL-IP");
}

void readNodeTable(Inventory& inventory) {
  const TextParts lines = nodeTableLines(inventory.text());
  const std::vector<NodeRow> rows = readNodeRows(inventory, lines);
  const bool hasWorkers = !std::ranges::all_of(rows, &NodeRow::isOnlyControlPlane);

  Strings leftOut;
  for (const NodeRow* row : inNaturalOrder(rows)) {
    if (inventory.shouldStop()) {
      return;
    }

    if (const auto reason = row->whyItCannotServe()) {
      leftOut.push_back(describeLeftOut(row->name, *reason));
    } else if (hasWorkers && row->isOnlyControlPlane()) {
      leftOut.push_back(describeLeftOut(row->name, "control plane"));
    } else {
      addNodeRow(inventory, *row);
    }
  }

  if (!leftOut.empty()) {
    inventory.report("unused-hosts", inventory.originOf(lines.front()),
                     "left out: " + listed(leftOut, "and"));
  }
  if (!inventory.failed()) {
    inventory.findings().skipped("whether the listed nodes have NPUs",
                                 "use kubectl get nodes -o json, which shows their devices");
  }
}

}  // namespace moeconf
