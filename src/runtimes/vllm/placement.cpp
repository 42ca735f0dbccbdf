#include "runtimes/vllm/placement.hpp"

#include <numeric>

#include "launch/completing.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// How a role's dp ranks are divided among the processes of a node.
struct NodeShare {
  Int devicesPerRank = 0;
  /// It is 1 for a rank that spans nodes.
  Int ranks = 0;
  /// Each rank is a process of its own, with its own HTTP port.
  bool processPerRank = false;
};

/// The role must pack into its nodes.
NodeShare nodeShareOf(const Role& role) {
  const Int devicesPerRank = *role.groupDevices();
  const bool wantsProcessPerRank = role.launch.is(Launch::External) && role.dp.above(1);
  return {.devicesPerRank = devicesPerRank,
          .ranks = std::max<Int>(*role.devicesPerNode / devicesPerRank, 1),
          .processPerRank = wantsProcessPerRank && !ranksSpanNodes(role)};
}

// Ports.

Int httpServers(const NodeShare& share, NodePosition position) {
  if (share.processPerRank) {
    return share.ranks;
  }
  return position == NodePosition::Leader ? 1 : 0;
}

std::vector<PortRange> nodePorts(const Deployment& deployment, const Role& role, Int instance,
                                 NodePosition position) {
  const Ports& ports = deployment.ports;
  const bool coordinatesRanks = position == NodePosition::Leader && role.dp.above(1);
  std::vector<PortRange> ranges{
      {.kind = PortKind::Http,
       .start = {.first = *ports.http},
       .count = httpServers(nodeShareOf(role), position)},
      {.kind = PortKind::Rpc, .start = {.first = *ports.rpc}, .count = coordinatesRanks ? 1 : 0}};

  // Each device's worker takes one port, counted by its rank in the instance.
  if (!deployment.isMixed()) {
    const Int workers = *role.devicesPerNode;
    const ByRank start{.first = firstKvPort(deployment, role, instance), .step = workers};
    ranges.push_back({.kind = PortKind::Kv, .start = start, .count = workers});
  }
  return ranges;
}

// Devices.

ProcessPlan processSeeing(Node visibleDevices, std::vector<Int> ids) {
  ProcessPlan process{.devices = std::move(ids)};
  process.variables.push_back({std::string(kVisibleDevices), std::move(visibleDevices)});
  return process;
}

/// A process on devices that the user listed.
ProcessPlan processOnListed(Node visibleDevices) {
  std::vector<Int> ids;
  for (const std::string_view word : split(visibleDevices.text(), ", ")) {
    if (const auto id = parseInteger(word)) {
      ids.push_back(*id);
    }
  }
  return processSeeing(std::move(visibleDevices), std::move(ids));
}

/// A process on `count` devices, from the one with the id `first`.
ProcessPlan processOnRange(const Role& role, Int first, Int count) {
  std::vector<Int> ids(static_cast<std::size_t>(count));
  std::iota(ids.begin(), ids.end(), first);

  Node visibleDevices(join(asText(ids), ","), role.devicesPerNode.origin.derived());
  return processSeeing(std::move(visibleDevices), std::move(ids));
}

/// A list that is too short for the slice stays whole, and the rules report it.
Node sliceOfDeviceList(const Node& list, Int first, Int count) {
  const auto ids = split(list.text(), ", ");
  if (std::ssize(ids) < first + count) {
    return list;
  }

  const Strings slice(ids.begin() + first, ids.begin() + first + count);
  return {join(slice, ","), list.origin};
}

ProcessPlan processOnSlice(const Role& role, Int first, Int count) {
  if (const Node& listed = role.env[kVisibleDevices]; listed.present()) {
    return processOnListed(sliceOfDeviceList(listed, first, count));
  }
  return processOnRange(role, first, count);
}

ProcessPlan processOnWholeNode(const Role& role) {
  if (const Node& listed = role.env[kVisibleDevices]; listed.present()) {
    return processOnListed(listed);
  }
  return processOnRange(role, 0, *role.devicesPerNode);
}

// Processes.

void serveHttp(ProcessPlan& process, const Count& firstPort, Int offset) {
  const Int port = *firstPort + offset;
  process.arguments.push_back({"port", Node(port, firstPort.origin)});
  process.health = {.port = port, .path = "/health"};
}

void joinDataParallelGroup(ProcessPlan& process, const Ports& ports) {
  process.arguments.push_back({"data-parallel-address", Symbol::LeaderAddress});
  process.arguments.push_back({"data-parallel-rpc-port", ports.rpc.node()});
}

void joinMultiNodeRank(ProcessPlan& process, const Role& role, const Ports& ports) {
  process.arguments.push_back({"nnodes", role.nodesPerInstance.node()});
  process.arguments.push_back({"node-rank", ByRank{.step = 1}});
  process.arguments.push_back({"master-addr", Symbol::LeaderAddress});
  if (!role.options["master-port"].present()) {
    process.arguments.push_back({"master-port", Node(*ports.rpc + 1, ports.rpc.origin)});
  }
}

/// The dp rank of a node's `localRank`.
ByRank dataParallelRank(const Role& role, const NodeShare& share, Int localRank) {
  return {.first = localRank, .step = share.ranks, .origin = role.dp.origin.derived()};
}

/// One process for each dp rank, each with an HTTP port of its own.
std::vector<ProcessPlan> externalProcesses(const Role& role, const NodeShare& share,
                                           const Ports& ports) {
  constexpr std::size_t kArgumentsPerProcess = 4;

  std::vector<ProcessPlan> processes;
  processes.reserve(static_cast<std::size_t>(share.ranks));
  for (Int rank = 0; rank < share.ranks; ++rank) {
    ProcessPlan process = processOnSlice(role, rank * share.devicesPerRank, share.devicesPerRank);
    process.arguments.reserve(kArgumentsPerProcess);

    serveHttp(process, ports.http, rank);
    process.arguments.push_back({"data-parallel-rank", dataParallelRank(role, share, rank)});
    joinDataParallelGroup(process, ports);
    processes.push_back(std::move(process));
  }
  return processes;
}

/// One process that runs all the node's ranks. Only the leader's serves HTTP.
ProcessPlan internalProcess(const Role& role, const NodeShare& share, const Ports& ports,
                            NodePosition position) {
  ProcessPlan process = processOnWholeNode(role);
  if (position == NodePosition::Leader) {
    serveHttp(process, ports.http, 0);
  } else {
    process.arguments.push_back({"headless", Node(true)});
  }

  const bool severalNodes = role.nodesPerInstance.above(1);
  if (ranksSpanNodes(role)) {
    joinMultiNodeRank(process, role, ports);
  } else if (severalNodes) {
    process.arguments.push_back(
        {"data-parallel-size-local", Node(share.ranks, role.dp.origin.derived())});
    if (position == NodePosition::Follower) {
      process.arguments.push_back({"data-parallel-start-rank", dataParallelRank(role, share, 0)});
    }
  }

  if (severalNodes && role.dp.above(1)) {
    joinDataParallelGroup(process, ports);
  }
  return process;
}

NodePlan planNode(const Deployment& deployment, const Role& role, Int instance,
                  NodePosition position) {
  NodePlan node{.ports = nodePorts(deployment, role, instance, position)};

  const NodeShare share = nodeShareOf(role);
  if (share.processPerRank) {
    node.processes = externalProcesses(role, share, deployment.ports);
  } else {
    node.processes.push_back(internalProcess(role, share, deployment.ports, position));
  }

  if (position == NodePosition::Leader && onlyLeaderCountsServers(deployment, role)) {
    node.processes.front().arguments.push_back(
        {std::string(kServerCountFlag), role.options[kServerCountFlag]});
  }
  return node;
}

// Completing a spec.

void refuseSharedAddress(Deployment& deployment, Findings& findings) {
  if (deployment.hosts.size() <= 1) {
    return;
  }

  for (Role& role : deployment.roles) {
    if (const Node address = role.env.take(kOwnAddressVariable); address.present()) {
      findings
          .add("invalid-value", {address},
               "HCCL_IF_IP differs between hosts, so it cannot be set under env")
          .help("it is each host's address; patch can change hosts/<name>/env");
    }
  }
}

void completePorts(Deployment& deployment, Findings& findings) {
  const Node& stock = builtInDefaults()["ports"];
  Ports& ports = deployment.ports;
  ports.rpc.fill(Count(stock["rpc"]));

  if (deployment.isMixed()) {
    ports.http.fill(Count(stock["mixed http"]));
    refuse(ports.proxy.origin, "ports.proxy", "a mixed role, which needs no proxy",
           "use ports.http", findings);
  } else {
    ports.http.fill(Count(stock["http"]));
    ports.proxy.fill(Count(stock["proxy"]));
  }
}

void completeLaunch(const Deployment& deployment, Role& role, Findings& findings) {
  const bool spansNodes = ranksSpanNodes(role);
  if (spansNodes && role.launch.is(Launch::External)) {
    refuse(role.launch.origin, "launch: external", "a layout whose ranks span nodes",
           "remove launch", findings);
  }

  const auto& shape = deployment.model.shape;
  const bool needsOneProcess =
      shape && !shape->isMoe() && role.dp.above(1) && deployment.since(kExternalRanksNeedExperts);
  const bool internal = role.kind == RoleKind::Mixed || spansNodes || needsOneProcess;
  role.launch.fill(internal ? Launch::Internal : Launch::External);
}

void checkHttpPortRange(const Count& firstPort, Int servers, Findings& findings) {
  const PortUse use{.first = *firstPort,
                    .count = servers,
                    .use = "the range of HTTP ports",
                    .origin = firstPort.origin};
  checkPortClashes({use}, "", findings);
}

void assignPorts(Host& host, const Deployment& deployment, Findings& findings) {
  const Role& role = *deployment.role(*host.role);
  if (!packsIntoNodes(role) || !portsAreKnown(deployment)) {
    return;
  }

  const Ports& ports = deployment.ports;
  const NodePosition position = positionOfRank(host.nodeRank);
  checkHttpPortRange(ports.http, httpServers(nodeShareOf(role), position), findings);

  std::vector<PortRange> ranges = nodePorts(deployment, role, *host.instance, position);
  const bool runsProxy = !deployment.isMixed() && host.name == deployment.hosts.front().name;
  if (runsProxy) {
    ranges.push_back({.kind = PortKind::Proxy, .start = {.first = *ports.proxy}, .count = 1});
  }
  host.ports = portsOn(host, ranges);
}

}  // namespace

bool packsIntoNodes(const Role& role) {
  const Count rankDevices = role.groupDevices();
  if (!rankDevices || !role.devicesPerNode) {
    return false;
  }

  const Int nodeDevices = *role.devicesPerNode;
  return nodeDevices % *rankDevices == 0 || *rankDevices % nodeDevices == 0;
}

bool ranksSpanNodes(const Role& role) {
  return role.devicesPerNode && role.groupDevices().above(*role.devicesPerNode);
}

bool onlyLeaderCountsServers(const Deployment& deployment, const Role& role) {
  if (!countIn(role.options[kServerCountFlag]).above(0) || !packsIntoNodes(role)) {
    return false;
  }

  const bool hasHeadlessNodes = role.nodesPerInstance.above(1) && !nodeShareOf(role).processPerRank;
  const bool isSingle = countIn(role.options[kServerCountFlag]).is(1);
  return hasHeadlessNodes && (!isSingle || deployment.since(kHeadlessRefusesOneServer));
}

bool portsAreKnown(const Deployment& deployment) {
  const Ports& ports = deployment.ports;
  const bool transferIsKnown = deployment.isMixed() || (ports.kv && ports.proxy);
  return ports.http && ports.rpc && transferIsKnown;
}

void completePlacement(Deployment& deployment, Findings& findings) {
  refuseSharedAddress(deployment, findings);
  completePorts(deployment, findings);
  for (Role& role : deployment.roles) {
    completeLaunch(deployment, role, findings);
  }
  for (Host& host : deployment.hosts) {
    assignPorts(host, deployment, findings);
  }
}

InstanceNodes planNodes(const Deployment& deployment, const Role& role, Int instance) {
  InstanceNodes nodes{.leader = planNode(deployment, role, instance, NodePosition::Leader)};
  if (!role.nodesPerInstance.is(1)) {
    nodes.follower = planNode(deployment, role, instance, NodePosition::Follower);
  }
  return nodes;
}

}  // namespace moeconf::vllm
