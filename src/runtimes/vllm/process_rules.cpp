// The rules on the ranks and devices of one process.
#include "catalog/hardware_catalog.hpp"
#include "runtimes/vllm/launch_rules.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

void dpRankNodes(const Process& process, Findings& findings) {
  const Count& nodes = process.nodes;
  if (!nodes) {
    return;
  }

  if (process.nodeRank && *process.nodeRank >= *nodes) {
    findings.add("dp-rank", {process.nodeRank, nodes},
                 formatted("--node-rank {} is not below --nnodes {}", *process.nodeRank, *nodes));
  }

  const Count devices = product({process.dp, process.groupDevices});
  if (devices && *devices % *nodes != 0) {
    findings.add("dp-rank", {nodes},
                 formatted("{} devices do not spread evenly over --nnodes {}", *devices, *nodes));
  }
}

void headlessFollower(const Process& process, Findings& findings) {
  if (!process.headless.is(false) || process.rank.given()) {
    return;
  }

  const bool hasLaterNodeRank = process.nodeRank.above(0);
  const bool hasLaterStartRank =
      process.startRank.above(0) && !otherFlag(process, "data-parallel-hybrid-lb").isTrue();
  if (!hasLaterNodeRank && !hasLaterStartRank) {
    return;
  }

  // A start rank without --headless makes vLLM balance the load by node, which the user may want.
  findings
      .add("headless", {hasLaterNodeRank ? process.nodeRank : process.startRank},
           "a later node of an instance runs without --headless")
      .warningIf(!hasLaterNodeRank)
      .help("add --headless, and keep this node out of the proxy's list");
}

void dpRankRange(const Process& process, Findings& findings) {
  const Count& dp = process.dp;
  if (!dp) {
    return;
  }

  if (process.rank.given() && dp.is(1)) {
    findings.add("dp-rank", {process.rank, dp},
                 "--data-parallel-rank needs --data-parallel-size above 1");
    return;
  }

  if (process.localRanks.above(*dp)) {
    findings
        .add("dp-rank", {process.localRanks, dp},
             formatted("--data-parallel-size-local {} is above --data-parallel-size {}",
                       *process.localRanks, *dp))
        .help(formatted("set --data-parallel-size-local {} or less", *dp));
    return;
  }

  const Count first = firstRankOf(process);
  if (!first) {
    return;
  }
  const Int statedRanks = process.localRanks ? *ranksOf(process) : 1;
  const Int last = *first + statedRanks - 1;
  if (last >= *dp) {
    // A start rank counts only with local ranks, or on a headless node.
    const bool isIgnored =
        !process.rank.given() && !process.localRanks.given() && process.headless.is(false);
    findings
        .add("dp-rank", {first, dp},
             formatted("this process runs rank {}, which is not below --data-parallel-size {}",
                       last, *dp))
        .warningIf(isIgnored)
        .help("ranks count from 0");
  }
}

/// The devices of a node: how many it usually has, and how many it can have.
struct NodeDevices {
  Int usual = 0;
  Int most = 0;
};

NodeDevices nodeDevicesOf(const Hardware* hardware) {
  if (hardware != nullptr) {
    return {.usual = hardware->devicesPerNode, .most = hardware->mostDevicesPerNode};
  }

  const Int most = mostDevicesPerNode();
  return {.usual = most, .most = most};
}

void visibleDevicesOfNode(const Count& needed, const NodeDevices& node, Findings& findings) {
  if (!needed.above(node.usual)) {
    return;
  }

  findings
      .add("visible-devices", {needed},
           formatted("this process needs {} devices, but a node has {}", *needed, node.usual))
      .warningIf(!needed.above(node.most))
      .help("spread it with --data-parallel-size-local, or with --nnodes");
}

/// Nothing unless the list holds distinct ids of devices that a node can have.
std::optional<std::vector<Int>> distinctDeviceIds(std::string_view list, const NodeDevices& node) {
  std::vector<Int> ids;
  for (const std::string_view word : split(list, ", ")) {
    const auto id = parseInteger(word);
    const bool exists = allDigits(word) && id && *id < node.most;
    if (!exists || holds(ids, *id)) {
      return std::nullopt;
    }
    ids.push_back(*id);
  }
  return ids;
}

bool hasGap(const std::vector<Int>& distinctIds) {
  if (distinctIds.empty()) {
    return false;
  }

  const auto [lowest, highest] = std::ranges::minmax(distinctIds);
  return highest - lowest >= std::ssize(distinctIds);
}

void visibleDevicesList(const Text& visible, const Count& needed, const NodeDevices& node,
                        Findings& findings) {
  if (!visible || looksLikePlaceholder(*visible)) {
    return;
  }

  const auto ids = distinctDeviceIds(*visible, node);
  if (!ids) {
    findings.add("visible-devices", {visible},
                 formatted("{} must list distinct devices from 0 to {}, not {}", kVisibleDevices,
                           node.most - 1, inQuotes(*visible)));
    return;
  }

  if (needed.above(std::ssize(*ids))) {
    findings.add("visible-devices", {visible, needed},
                 formatted("this process needs {} devices, but sees {}", *needed, ids->size()));
    return;
  }

  // The CANN runtime refuses another order (gpustack/gpustack, issue 2527).
  if (!std::ranges::is_sorted(*ids)) {
    std::vector<Int> sorted = *ids;
    std::ranges::sort(sorted);
    findings
        .add("visible-devices", {visible},
             formatted("{} must list its devices in rising order", kVisibleDevices))
        .help(formatted("write {}", join(asText(sorted), ",")));
    return;
  }

  if (hasGap(*ids)) {
    findings
        .add("visible-devices", {visible},
             formatted("{} has a gap; it takes positions, not the slot numbers that npu-smi shows",
                       kVisibleDevices))
        .warningIf(true)
        .help("if the host has just these devices, count them from 0");
  }
}

}  // namespace

void checkProcess(const Process& process, const Deployment& known, Findings& findings) {
  dpRankNodes(process, findings);
  headlessFollower(process, findings);
  dpRankRange(process, findings);

  const Count needed = devicesOf(process);
  const NodeDevices node = nodeDevicesOf(known.hardware);

  // The layout rules compare a spec's roles with the size of a node.
  const bool isFromSpec = !known.roles.empty();
  if (!isFromSpec) {
    visibleDevicesOfNode(needed, node, findings);
  }
  visibleDevicesList(process.visibleDevices, needed, node, findings);
}

}  // namespace moeconf::vllm
