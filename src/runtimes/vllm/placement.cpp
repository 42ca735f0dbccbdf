#include "runtimes/vllm/placement.hpp"

#include "catalog/catalog.hpp"
#include "launch/completing.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

bool spansNodes(const Role& role) {
  return role.groupDevices().above(*role.devicesPerNode);
}
Int localRanks(const Role& role) {
  return std::max<Int>(*role.devicesPerNode / *role.groupDevices(), 1);
}
bool isExternal(const Role& role) {
  return role.launch.is(Launch::External) && role.dp.above(1) && !spansNodes(role);
}

/// The roles take turns, so that adding instances of one moves no port of the other.
Int slotOf(const Role& role, Int instance) {
  return 2 * instance + (role.kind == RoleKind::Decode ? 1 : 0);
}

/// An instance's workers take one port each, counted by global rank. Instances share no host, so
/// ranges may repeat once the ports run out.
Int kvPortOf(const Deployment& deployment, const Role& role, Int instance) {
  constexpr Int kRound = 100;
  Int stride = kRound;
  for (const Role& each : deployment.roles) {
    stride = std::max(stride, divideRoundingUp(*each.devices(), kRound) * kRound);
  }
  const Int first = *deployment.ports.kv;
  return first +
         slotOf(role, instance) % std::max<Int>((kLastPort + 1 - first) / stride, 1) * stride;
}

/// A slice of the host's devices: of the user's own list if there is one, else counted from 0.
Node visibleDevices(const Role& role, Int first, Int count) {
  const Node& own = role.env[kVisibleDevices];
  const auto listedIds = split(own.text(), ", ");
  if (own.present() && (!isExternal(role) || std::ssize(listedIds) < first + count)) {
    return own;
  }
  Strings ids;
  for (Int id = first; id < first + count; ++id) {
    ids.push_back(own.present() ? std::string(listedIds[static_cast<std::size_t>(id)])
                                : std::to_string(id));
  }
  return {join(ids, ","), own.present() ? own.origin : role.devicesPerNode.origin.derived()};
}

Node sizesOf(const Role& role) {
  return Node::object({{"dp_size", role.dp.node()},
                       {"tp_size", role.tp.node()},
                       {"pp_size", role.pp.above(1) ? role.pp.node() : Node()}});
}

Int httpServers(const Role& role, NodePosition position) {
  if (isExternal(role)) {
    return localRanks(role);
  }
  return position == NodePosition::Leader ? 1 : 0;
}

std::vector<PortRange> portsOf(const Deployment& deployment, const Role& role, Int instance,
                               NodePosition position) {
  const Ports& ports = deployment.ports;
  const bool coordinatesRanks = position == NodePosition::Leader && role.dp.above(1);
  std::vector<PortRange> ranges{
      {.kind = PortKind::Http,
       .start = {.first = *ports.http},
       .count = httpServers(role, position)},
      {.kind = PortKind::Rpc, .start = {.first = *ports.rpc}, .count = coordinatesRanks ? 1 : 0}};

  if (!deployment.isMixed()) {
    const ByRank start{.first = kvPortOf(deployment, role, instance), .step = *role.devicesPerNode};
    ranges.push_back({.kind = PortKind::Kv, .start = start, .count = *role.devicesPerNode});
  }
  return ranges;
}

/// A process on `count` of the node's devices, counted from the one at `first`.
ProcessPlan processOn(const Role& role, Int first, Int count) {
  Node visible = visibleDevices(role, first, count);

  ProcessPlan process;
  for (const std::string_view word : split(visible.text(), ", ")) {
    if (const auto id = parseInteger(word)) {
      process.devices.push_back(*id);
    }
  }
  process.variables.push_back({std::string(kVisibleDevices), std::move(visible)});
  return process;
}

void serveHttp(ProcessPlan& process, const Count& firstPort, Int offset) {
  const Int port = *firstPort + offset;
  process.arguments.push_back({"port", Node(port, firstPort.origin)});
  process.health = {.port = port, .path = "/health"};
}

void joinDataParallelGroup(ProcessPlan& process, const Ports& ports) {
  process.arguments.push_back({"data-parallel-address", Symbol::LeaderAddress});
  process.arguments.push_back({"data-parallel-rpc-port", ports.rpc.node()});
}

/// The dp rank of a node's `localRank`.
ByRank dataParallelRank(const Role& role, Int localRank) {
  return {.first = localRank, .step = localRanks(role), .origin = role.dp.origin.derived()};
}

/// One process for each dp rank, each with an HTTP port of its own.
std::vector<ProcessPlan> externalProcesses(const Role& role, const Ports& ports) {
  const Int devices = *role.groupDevices();

  std::vector<ProcessPlan> processes;
  for (Int rank = 0; rank < localRanks(role); ++rank) {
    ProcessPlan& process = processes.emplace_back(processOn(role, rank * devices, devices));
    serveHttp(process, ports.http, rank);
    process.arguments.push_back({"data-parallel-rank", dataParallelRank(role, rank)});
    joinDataParallelGroup(process, ports);
  }
  return processes;
}

void spanNodes(ProcessPlan& process, const Role& role, const Ports& ports) {
  process.arguments.push_back({"nnodes", role.nodesPerInstance.node()});
  process.arguments.push_back({"node-rank", ByRank{.step = 1}});
  process.arguments.push_back({"master-addr", Symbol::LeaderAddress});
  if (!role.options["master-port"].present()) {
    process.arguments.push_back({"master-port", Node(*ports.rpc + 1, ports.rpc.origin)});
  }
}

/// One process that runs all the node's ranks. Only the leader's serves HTTP.
ProcessPlan internalProcess(const Role& role, const Ports& ports, NodePosition position) {
  ProcessPlan process = processOn(role, 0, *role.devicesPerNode);
  if (position == NodePosition::Leader) {
    serveHttp(process, ports.http, 0);
  } else {
    process.arguments.push_back({"headless", Node(true)});
  }

  const bool severalNodes = role.nodesPerInstance.above(1);
  if (spansNodes(role)) {
    spanNodes(process, role, ports);
  } else if (severalNodes) {
    process.arguments.push_back(
        {"data-parallel-size-local", Node(localRanks(role), role.dp.origin.derived())});
    if (position == NodePosition::Follower) {
      process.arguments.push_back({"data-parallel-start-rank", dataParallelRank(role, 0)});
    }
  }

  if (severalNodes && role.dp.above(1)) {
    joinDataParallelGroup(process, ports);
  }
  return process;
}

NodePlan planNode(const Deployment& deployment, const Role& role, Int instance,
                  NodePosition position) {
  NodePlan node{.ports = portsOf(deployment, role, instance, position)};
  if (isExternal(role)) {
    node.processes = externalProcesses(role, deployment.ports);
  } else {
    node.processes.push_back(internalProcess(role, deployment.ports, position));
  }
  return node;
}

void refuseSharedAddress(Deployment& deployment, Findings& findings) {
  for (Role& role : deployment.roles) {
    if (deployment.hosts.size() < 2 || !role.env["HCCL_IF_IP"].present()) {
      continue;
    }
    findings
        .add("invalid-value", {role.env.take("HCCL_IF_IP")},
             "HCCL_IF_IP differs between hosts, so it cannot be set under env")
        .help("it is each host's address; patch can change hosts/<name>/env");
  }
}

void completePorts(Deployment& deployment, Findings& findings) {
  const Node& stock = builtIn("runtimes/vllm/defaults.json")["ports"];
  Ports& ports = deployment.ports;
  ports.http.fill(Count(stock[deployment.isMixed() ? "mixed http" : "http"]));
  ports.rpc.fill(Count(stock["rpc"]));

  if (deployment.isMixed()) {
    refuse(ports.proxy.origin, "ports.proxy", "a mixed role, which needs no proxy",
           "use ports.http", findings);
  } else {
    ports.proxy.fill(Count(stock["proxy"]));
  }
}

void completeLaunch(Role& role, Findings& findings) {
  if (spansNodes(role) && role.launch.is(Launch::External)) {
    refuse(role.launch.origin, "launch: external", "a layout whose ranks span nodes",
           "remove launch", findings);
  }

  const bool internal = role.kind == RoleKind::Mixed || spansNodes(role);
  role.launch.fill(internal ? Launch::Internal : Launch::External);
}

void assignPorts(Host& host, const Deployment& deployment, Findings& findings) {
  const Role& role = *deployment.role(*host.role);
  if (!packsIntoNodes(role) || !portsAreKnown(deployment)) {
    return;
  }

  const Ports& ports = deployment.ports;
  const NodePosition position = positionOfRank(host.nodeRank);
  checkPortClashes(
      {{*ports.http, httpServers(role, position), "the range of HTTP ports", ports.http.origin}},
      "", findings);

  std::vector<PortRange> ranges = portsOf(deployment, role, *host.instance, position);
  const bool runsProxy = !deployment.isMixed() && host.name == deployment.hosts.front().name;
  if (runsProxy) {
    ranges.push_back({.kind = PortKind::Proxy, .start = {.first = *ports.proxy}, .count = 1});
  }
  host.ports = portsOn(host, ranges);
}

}  // namespace

bool packsIntoNodes(const Role& role) {
  const Count group = role.groupDevices();
  if (!group || !role.devicesPerNode) {
    return false;
  }
  return *role.devicesPerNode % *group == 0 || *group % *role.devicesPerNode == 0;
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
    completeLaunch(role, findings);
  }
  for (Host& host : deployment.hosts) {
    assignPorts(host, deployment, findings);
  }
}

InstanceNodes planNodes(const Deployment& deployment, const Role& role, Int instance) {
  return {.leader = planNode(deployment, role, instance, NodePosition::Leader),
          .follower = planNode(deployment, role, instance, NodePosition::Follower)};
}

Node transferConfigFor(const Deployment& deployment, const Role& role, Int instance) {
  Node config = Node::object(
      {{"kv_connector", deployment.kvConnector.node()},
       {"kv_role", role.kind == RoleKind::Prefill ? "kv_producer" : "kv_consumer"},
       {"kv_port", deployment.ports.kv ? Node(std::to_string(kvPortOf(deployment, role, instance)),
                                              deployment.ports.kv.origin)
                                       : deployment.ports.kv.node()}});
  // A launcher that places the ranks works these out itself.
  if (!deployment.launcher().placesRanks) {
    config.set("engine_id", std::to_string(slotOf(role, instance)));
    config.set("kv_connector_extra_config",
               Node::object({{"prefill", sizesOf(deployment.roles[0])},
                             {"decode", sizesOf(deployment.roles[1])}}));
  }
  Node own = role.options["kv-transfer-config"];
  if (!own.at(kConnectorsPointer).isArray()) {
    merge(config, std::move(own));
    return config;
  }
  // Beside other connectors, such as a cache pool's, ours is one entry of a MultiConnector.
  Node multi = Node::object({{"kv_connector", "MultiConnector"},
                             {"kv_role", config["kv_role"]},
                             {"engine_id", config.take("engine_id")}});
  if (Node* inner = innerConnector(own)) {
    merge(config, *inner);
    *inner = std::move(config);
  } else {
    Node connectors = Node::array({config});
    for (const Node& other : own.at(kConnectorsPointer)) {
      connectors.push(other);
    }
    own.setAt(kConnectorsPointer, std::move(connectors));
  }
  merge(multi, std::move(own));
  return multi;
}

}  // namespace moeconf::vllm
