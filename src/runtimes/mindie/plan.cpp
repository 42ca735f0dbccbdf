#include "catalog/catalog.hpp"
#include "document/path.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::string_view kRpcPortPointer = "/BackendConfig/multiNodesInferPort";

void writePorts(Node& server, const Count& port) {
  server.set("port", port.node());
  if (!port.origin.fromUser()) {
    return;
  }

  // The two others follow, so that several services can share a host.
  const Int step = port.above(kLastPort - 2) ? -1 : 1;
  server.set("managementPort", following(port, [&](Int first) { return first + step; }));
  server.set("metricsPort", following(port, [&](Int first) { return first + 2 * step; }));
}

void allowLongestAnswer(Node& server, const Role& role) {
  const Int seconds = secondsFor(role.maxSeqLen.valueOr(0));
  if (seconds > server["e2eTimeout"].integer()) {
    server.set("e2eTimeout", {seconds, role.maxSeqLen.origin.derived()});
  }
}

/// A server that runs by itself gets a whole config.
ConfigFile wholeConfig(const Deployment& deployment, const Role& role, Findings& findings) {
  Node config = stockConfig(deployment);
  writeServerConfig(config, deployment, role);
  writeMixedTls(config, deployment.tls, findings);

  Node& server = *config.find("ServerConfig");
  writePorts(server, deployment.ports.http);
  allowLongestAnswer(server, role);
  config.setAt(kRpcPortPointer, deployment.ports.rpc.node());

  return {.name = "config.json",
          .tree = std::move(config),
          .nodeValues = {{"/ServerConfig/ipAddress", Symbol::OwnAddress},
                         {"/ServerConfig/managementIpAddress", Symbol::OwnAddress}}};
}

/// A launcher that places the ranks merges this over the stock config, and adds the addresses.
ConfigFile partialConfig(const Deployment& deployment, const Role& role) {
  Node config = defaults(deployment, "server", role.name());
  writeServerConfig(config, deployment, role);
  config.setAt(kRpcPortPointer, deployment.ports.rpc.node());
  config.origin = role.origin;
  return {.name = "config.json", .tree = std::move(config)};
}

/// Only the leader has HTTP. It answers health checks on its management port.
InstanceNodes planNodes(const Deployment& deployment, const Role& role, const ConfigFile& config) {
  ProcessPlan server;
  for (Int id = 0; id < *role.devicesPerNode; ++id) {
    server.devices.push_back(id);
  }

  InstanceNodes nodes{
      .leader = {.processes = {server}, .ports = portsOf(deployment, role, NodePosition::Leader)},
      .follower = {.processes = {server},
                   .ports = portsOf(deployment, role, NodePosition::Follower)}};
  if (const Count port{config.tree.at("/ServerConfig/managementPort")}) {
    nodes.leader.processes.front().health = {.port = *port, .path = "/health"};
  }
  return nodes;
}

void addRankTable(InstancePlan& instance, const Deployment& deployment, const Role& role,
                  Int index) {
  const std::string name =
      role.instances.is(1) ? "ranktable.json" : formatted("ranktable-{}.json", index);
  Node table = writeRankTable(instanceHosts(deployment, role.kind, index), deployment);
  if (table.present()) {
    instance.files.push_back({.path = name, .format = FileFormat::Json, .tree = std::move(table)});
  }

  const Node path = joinPath(deployment.deployDir.valueOr("."), name);
  instance.variables.push_back({"RANK_TABLE_FILE", path});
  // Releases up to 2.0 read the name without underscores.
  instance.variables.push_back({"RANKTABLEFILE", path});
  instance.variables.push_back({"MASTER_IP", Symbol::LeaderAddress});
  instance.variables.push_back({"WORLD_SIZE", role.devices().node()});
}

InstancePlan planInstance(const Deployment& deployment, const Role& role, const ConfigFile& config,
                          Int index) {
  InstancePlan instance{.title = formatted("instance {}", index)};
  if (deployment.launcher().placesRanks) {
    return instance;
  }

  instance.variables.push_back({"MIES_CONTAINER_IP", Symbol::OwnAddress});
  instance.variables.push_back({"MINDIE_LOG_PATH", deployment.logPath.node()});
  if (role.nodesPerInstance.above(1)) {
    addRankTable(instance, deployment, role, index);
  }
  instance.variables.push_back({"GLOO_SOCKET_IFNAME", Symbol::OwnInterface});

  instance.nodes = planNodes(deployment, role, config);
  return instance;
}

RolePlan planRole(const Deployment& deployment, const Role& role, Findings& findings) {
  RolePlan plan{.kind = role.kind, .variables = role.env};
  plan.config = deployment.launcher().placesRanks ? partialConfig(deployment, role)
                                                  : wholeConfig(deployment, role, findings);

  for (Int index = 0; index < plannedInstances(deployment, role); ++index) {
    plan.instances.push_back(planInstance(deployment, role, *plan.config, index));
  }
  return plan;
}

}  // namespace

std::vector<PortRange> portsOf(const Deployment& deployment, const Role& role,
                               NodePosition position) {
  std::vector<PortRange> ranges;
  const auto add = [&](PortKind kind, const Count& port, Int count) {
    if (port) {
      ranges.push_back(
          {.kind = kind, .start = {.first = *port, .origin = port.origin}, .count = count});
    }
  };

  add(PortKind::Http, deployment.ports.http, position == NodePosition::Leader ? 1 : 0);
  if (role.nodesPerInstance.above(1)) {
    add(PortKind::Rpc, deployment.ports.rpc, 1);
  }
  return ranges;
}

LaunchPlan plan(const Deployment& deployment, Findings& findings) {
  const StartCode daemon{.setUp = builtInText("runtimes/mindie/set_up.sh"),
                         .start = builtInText("runtimes/mindie/start.sh")};

  LaunchPlan plan{.program = daemon, .mounts = mountsOf(deployment)};
  for (const Role& role : deployment.roles) {
    plan.roles.push_back(planRole(deployment, role, findings));
  }
  return plan;
}

}  // namespace moeconf::mindie
