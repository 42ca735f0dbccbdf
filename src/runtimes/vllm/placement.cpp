#include "runtimes/vllm/placement.hpp"

#include <map>
#include <numeric>

#include "launch/completing.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/vllm.hpp"
#include "site/address.hpp"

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

bool speaksTls(const Role& role) {
  return role.options["ssl-certfile"].present();
}

// Ports.

Int httpServers(const NodeShare& share, NodePosition position) {
  if (share.processPerRank) {
    return share.ranks;
  }
  return position == NodePosition::Leader ? 1 : 0;
}

/// The deployment's ports, as one instance of a host uses them.
Ports portsOfSeat(const Deployment& deployment, const Host& seat) {
  Ports ports = deployment.ports;
  ports.http.value = *ports.http + seat.portOffset;
  ports.rpc.value = *ports.rpc + seat.portOffset;
  return ports;
}

std::vector<PortRange> nodePorts(const Deployment& deployment, const Role& role, const Host& seat,
                                 NodePosition position) {
  const Ports ports = portsOfSeat(deployment, seat);
  const bool coordinatesRanks = position == NodePosition::Leader && role.dp.above(1);
  std::vector<PortRange> ranges{
      {.kind = PortKind::Http,
       .start = {.first = *ports.http},
       .count = httpServers(nodeShareOf(role), position)},
      {.kind = PortKind::Rpc, .start = {.first = *ports.rpc}, .count = coordinatesRanks ? 1 : 0}};

  // Each device's worker takes one port, counted by its rank in the instance.
  if (!deployment.isMixed()) {
    const Int workers = *role.devicesPerNode;
    const ByRank start{.first = firstKvPort(deployment, role, *seat.instance), .step = workers};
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
  std::vector<Int> ids = deviceIdsIn(visibleDevices.text());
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

/// A role's list may hold the devices of the whole host, or only those of one instance.
Int firstListedDevice(const Role& role, const Host& seat) {
  const Node& listed = role.env[kVisibleDevices];
  const bool listsOneInstance =
      std::ssize(split(listed.text(), ", ")) < seat.firstDevice + *role.devicesPerNode;
  return listed.present() && listsOneInstance ? 0 : seat.firstDevice;
}

/// `first` counts within the instance's devices on this host.
ProcessPlan processOnSlice(const Role& role, const Host& seat, Int first, Int count) {
  first += firstListedDevice(role, seat);
  if (const Node& listed = role.env[kVisibleDevices]; listed.present()) {
    return processOnListed(sliceOfDeviceList(listed, first, count));
  }
  return processOnRange(role, first, count);
}

/// An instance that has its host to itself sees all the devices that the user listed.
ProcessPlan processOnAllDevices(const Deployment& deployment, const Role& role, const Host& seat) {
  const Node& listed = role.env[kVisibleDevices];
  const auto isSameHost = [&](const Host& other) { return other.name == seat.name; };
  if (listed.present() && std::ranges::count_if(deployment.hosts, isSameHost) == 1) {
    return processOnListed(listed);
  }
  return processOnSlice(role, seat, 0, *role.devicesPerNode);
}

// Processes.

void serveHttp(ProcessPlan& process, const Role& role, const Count& firstPort, Int offset) {
  const Int port = *firstPort + offset;
  process.arguments.push_back({"port", Node(port, firstPort.origin)});
  process.health = {.port = port, .path = "/health", .isEncrypted = speaksTls(role)};

  if (const Node& address = role.options["host"];
      address.text() == "localhost" || isLoopback(address.text())) {
    process.health->address = address;
  }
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
std::vector<ProcessPlan> externalProcesses(const Role& role, const Host& seat,
                                           const NodeShare& share, const Ports& ports) {
  constexpr std::size_t kArgumentsPerProcess = 4;

  std::vector<ProcessPlan> processes;
  processes.reserve(static_cast<std::size_t>(share.ranks));
  for (Int rank = 0; rank < share.ranks; ++rank) {
    ProcessPlan process =
        processOnSlice(role, seat, rank * share.devicesPerRank, share.devicesPerRank);
    process.arguments.reserve(kArgumentsPerProcess);

    serveHttp(process, role, ports.http, rank);
    process.arguments.push_back({"data-parallel-rank", dataParallelRank(role, share, rank)});
    joinDataParallelGroup(process, ports);
    processes.push_back(std::move(process));
  }
  return processes;
}

/// One process that runs all the node's ranks. Only the leader's serves HTTP.
ProcessPlan internalProcess(const Deployment& deployment, const Role& role, const Host& seat,
                            NodePosition position) {
  const NodeShare share = nodeShareOf(role);
  const Ports ports = portsOfSeat(deployment, seat);

  ProcessPlan process = processOnAllDevices(deployment, role, seat);
  if (position == NodePosition::Leader) {
    serveHttp(process, role, ports.http, 0);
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

/// `seat` is the instance's leader.
NodePlan planNode(const Deployment& deployment, const Role& role, const Host& seat,
                  NodePosition position) {
  NodePlan node{.ports = nodePorts(deployment, role, seat, position)};

  const NodeShare share = nodeShareOf(role);
  if (share.processPerRank) {
    node.processes = externalProcesses(role, seat, share, portsOfSeat(deployment, seat));
  } else {
    node.processes.push_back(internalProcess(deployment, role, seat, position));
  }

  if (position == NodePosition::Leader && onlyLeaderCountsServers(deployment, role)) {
    node.processes.front().arguments.push_back(
        {std::string(kServerCountFlag), role.options[kServerCountFlag]});
  }
  return node;
}

// Completing a spec.

void refuseSharedAddress(Deployment& deployment, Findings& findings) {
  if (seatsByHost(deployment.hosts).size() <= 1 && !deployment.launcher().runsInPods) {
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

/// Why a mixed role gets no proxy, although it has several servers. Nothing if it can have one.
std::optional<std::string_view> obstacleToProxy(const Deployment& deployment) {
  if (speaksTls(deployment.roles.front())) {
    return "the vendor's proxy does not speak TLS to its servers";
  }
  if (deployment.before(kMixedProxyAdded)) {
    return "this release has none for mixed instances";
  }
  return std::nullopt;
}

bool mixedRoleGetsProxy(const Deployment& deployment, Findings& findings) {
  const Role& role = deployment.roles.front();
  const bool hasPortPerRank = packsIntoNodes(role) && nodeShareOf(role).processPerRank;

  // A cluster's Service can balance between pods, but not between the ports of one pod.
  const bool isUsual = deployment.specVersion.above(1)
                           ? hasPortPerRank || role.instances.above(1)
                           : hasPortPerRank && deployment.launcher().runsInPods;
  const Switch& wanted = deployment.wantsProxy;
  if (!wanted.valueOr(isUsual)) {
    return false;
  }

  const std::optional<std::string_view> obstacle = obstacleToProxy(deployment);
  if (obstacle && wanted) {
    findings
        .add("unsupported-value", {wanted},
             formatted("there can be no proxy, because {}", *obstacle))
        .help("remove proxy, and balance the load with a tool of your own");
  } else if (obstacle) {
    findings.add("adjusted-default", {},
                 formatted("the servers get no proxy, because {}", *obstacle));
  }
  return !obstacle;
}

/// Only a deployment that has a proxy keeps a port for it.
void completePorts(Deployment& deployment, Findings& findings) {
  const Node& stock = builtInDefaults()["ports"];
  Ports& ports = deployment.ports;
  ports.rpc.fill(Count(stock["rpc"]));
  ports.http.fill(Count(stock[deployment.isMixed() ? "mixed http" : "http"]));

  if (!deployment.isMixed() && deployment.wantsProxy.is(false)) {
    refuse(deployment.wantsProxy.origin, "proxy: false", "prefill and decode, which a proxy joins",
           "remove it; you need not start that proxy", findings);
  }
  if (!deployment.isMixed() || mixedRoleGetsProxy(deployment, findings)) {
    ports.proxy.fill(Count(stock["proxy"]));
    return;
  }

  const Count unused = std::exchange(ports.proxy, {});
  if (!deployment.specVersion.above(1)) {
    refuse(unused.origin, "ports.proxy", "a mixed role, which has no proxy",
           "use ports.http, or set proxy: true", findings);
  } else if (unused) {
    findings.add("skipped", {unused}, "ports.proxy has no effect: there is no proxy");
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

/// `earlierServers` counts those of the host's other instances, and then this one's too.
void assignPorts(Host& host, Int& earlierServers, const Deployment& deployment,
                 Findings& findings) {
  const Role& role = *deployment.role(*host.role);
  if (!packsIntoNodes(role) || !portsAreKnown(deployment)) {
    return;
  }

  const NodePosition position = positionOfRank(host.nodeRank);
  host.portOffset = earlierServers;
  earlierServers += httpServers(nodeShareOf(role), position);
  checkHttpPortRange(deployment.ports.http, earlierServers, findings);

  std::vector<PortRange> ranges = nodePorts(deployment, role, host, position);
  const Count& proxy = deployment.ports.proxy;
  if (proxy && &host == &deployment.hosts.front() && !deployment.launcher().runsInPods) {
    ranges.push_back({.kind = PortKind::Proxy, .start = {.first = *proxy}, .count = 1});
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
  const bool transferIsKnown = deployment.isMixed() || ports.kv;
  const bool proxyIsKnown = ports.proxy || !ports.proxy.given();
  return ports.http && ports.rpc && transferIsKnown && proxyIsKnown;
}

void completePlacement(Deployment& deployment, Findings& findings) {
  refuseSharedAddress(deployment, findings);
  for (Role& role : deployment.roles) {
    completeLaunch(deployment, role, findings);
  }
  completePorts(deployment, findings);

  std::map<std::string_view, Int> serversByHost;
  for (Host& host : deployment.hosts) {
    assignPorts(host, serversByHost[host.name], deployment, findings);
  }
}

InstanceNodes planNodes(const Deployment& deployment, const Role& role, Int instance) {
  const Host& leader = instanceHosts(deployment, role.kind, instance).front();

  InstanceNodes nodes{.leader = planNode(deployment, role, leader, NodePosition::Leader)};
  if (!role.nodesPerInstance.is(1)) {
    nodes.follower = planNode(deployment, role, leader, NodePosition::Follower);
  }
  return nodes;
}

}  // namespace moeconf::vllm
