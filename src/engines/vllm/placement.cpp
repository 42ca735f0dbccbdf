#include "engines/vllm/placement.hpp"

#include "catalog/catalog.hpp"
#include "engines/common.hpp"
#include "engines/vllm/role_flags.hpp"
#include "engines/vllm/vllm.hpp"
#include "rules/rules.hpp"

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

Node portRange(Int first, Int count) {
  Node ports = Node::array();
  for (Int i = 0; i < count; ++i) {
    ports.push(first + i);
  }
  return ports;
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

bool portsAreKnown(const Deployment& deployment) {
  const Ports& ports = deployment.ports;
  return ports.http && ports.rpc && (deployment.isMixed() || (ports.kv && ports.proxy));
}

}  // namespace

bool packsIntoNodes(const Role& role) {
  const Count group = role.groupDevices();
  return group && role.devicesPerNode &&
         (*role.devicesPerNode % *group == 0 || *group % *role.devicesPerNode == 0);
}

void planPorts(Deployment& deployment, Findings& findings) {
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
  for (Role& role : deployment.roles) {
    if (spansNodes(role) && role.launch.is(Launch::External)) {
      refuse(role.launch.origin, "launch: external", "a layout whose ranks span nodes",
             "remove launch", findings);
    }
    role.launch.fill(deployment.isMixed() || spansNodes(role) ? Launch::Internal
                                                              : Launch::External);
  }
  for (Host& host : deployment.hosts) {
    const Role& role = *deployment.role(*host.role);
    if (!packsIntoNodes(role) || !portsAreKnown(deployment)) {
      continue;
    }
    const Int servers = host.nodeRank == 0 ? 1 : 0;
    host.ports.set("http", portRange(*ports.http, isExternal(role) ? localRanks(role) : servers));
    checkPortClashes({{*ports.http, std::ssize(host.ports["http"]), "the range of HTTP ports",
                       ports.http.origin}},
                     "", findings);
    host.ports.set("rpc", portRange(*ports.rpc, role.dp.above(1) ? servers : 0));
    if (deployment.isMixed()) {
      continue;
    }
    host.ports.set("kv", portRange(kvPortOf(deployment, role, *host.instance) +
                                       host.nodeRank * *role.devicesPerNode,
                                   *role.devicesPerNode));
    if (&host == deployment.hosts.data()) {
      host.ports.set("proxy", portRange(*ports.proxy, 1));
    }
  }
}

Node processesOn(const Host& host, const Deployment& deployment, const Role& role) {
  const Ports& ports = deployment.ports;
  const Origin placed = role.dp.origin.derived();
  Node group = Node::object();
  if (isExternal(role) || (role.dp.above(1) && role.nodesPerInstance.above(1))) {
    group = Node::object({{"data-parallel-address", host.masterAddress},
                          {"data-parallel-rpc-port", ports.rpc.node()}});
  }
  const auto process = [&](Int firstDevice, Int devices, Node flags) {
    merge(flags, group);
    return Node::object(
        {{"env", Node::object({{kVisibleDevices, visibleDevices(role, firstDevice, devices)}})},
         {"flags", flags}});
  };
  Node processes = Node::array();
  if (isExternal(role)) {
    for (Int rank = 0; rank < localRanks(role); ++rank) {
      processes.push(
          process(rank * *role.groupDevices(), *role.groupDevices(),
                  Node::object({{"port", {*ports.http + rank, ports.http.origin}},
                                {"data-parallel-rank", {host.dpRankStart + rank, placed}}})));
    }
    return processes;
  }
  Node flags = host.nodeRank == 0 ? Node::object({{"port", ports.http.node()}})
                                  : Node::object({{"headless", true}});
  if (spansNodes(role)) {
    merge(flags, Node::object({{"nnodes", role.nodesPerInstance.node()},
                               {"node-rank", host.nodeRank},
                               {"master-addr", host.masterAddress},
                               {"master-port", role.options["master-port"].present()
                                                   ? Node()
                                                   : Node(*ports.rpc + 1, ports.rpc.origin)}}));
  } else if (role.nodesPerInstance.above(1)) {
    flags.set("data-parallel-size-local", {localRanks(role), placed});
    if (host.nodeRank > 0) {
      flags.set("data-parallel-start-rank", {host.dpRankStart, placed});
    }
  }
  processes.push(process(0, *role.devicesPerNode, flags));
  return processes;
}

Node transferConfigFor(const Deployment& deployment, const Role& role, Int instance) {
  Node config = Node::object(
      {{"kv_connector", deployment.kvConnector.node()},
       {"kv_role", role.kind == RoleKind::Prefill ? "kv_producer" : "kv_consumer"},
       {"kv_port", deployment.ports.kv ? Node(std::to_string(kvPortOf(deployment, role, instance)),
                                              deployment.ports.kv.origin)
                                       : deployment.ports.kv.node()}});
  // PyMotor works these out itself.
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
