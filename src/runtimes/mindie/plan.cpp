#include "catalog/catalog.hpp"
#include "document/path.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/defaults.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/preparations.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

void writePorts(Node& config, const Count& port) {
  config.setAt(kServicePort, port.node());
  if (!port.origin.fromUser()) {
    return;
  }

  // The two others follow, so that several services can share a host.
  const Int step = port.above(kLastPort - 2) ? -1 : 1;
  const auto second = [&](Int first) { return first + step; };
  const auto third = [&](Int first) { return first + 2 * step; };
  config.setAt(kManagementPort, following(port, second));
  config.setAt(kMetricsPort, following(port, third));
}

/// A server that runs by itself gets a whole config.
ConfigFile wholeConfig(const Deployment& deployment, const Role& role, Findings& findings) {
  Node config = stockConfig(deployment);
  writeServerConfig(config, deployment, role);
  writeTls(config, deployment.tls, role, findings);

  allowLongestAnswer(*config.findAt(kAnswerTimeout), role);
  writePorts(config, deployment.ports.http);
  config.setAt(kRpcPort, deployment.ports.rpc.node());

  return {.name = "config.json",
          .tree = std::move(config),
          .nodeValues = {{std::string(kServiceAddress), Symbol::OwnAddress},
                         {std::string(kManagementAddress), Symbol::OwnAddress}}};
}

/// A launcher that places the ranks merges this over the stock config, and adds the addresses.
ConfigFile partialConfig(const Deployment& deployment, const Role& role) {
  Node config = runtimeDefaults(deployment).section("server", role.kind);
  writeServerConfig(config, deployment, role);
  config.setAt(kRpcPort, deployment.ports.rpc.node());
  config.origin = role.origin;
  return {.name = "config.json", .tree = std::move(config)};
}

/// Only the leader has HTTP. It answers health checks on its management port.
InstanceNodes planNodes(const Deployment& deployment, const Role& role, const ConfigFile& config,
                        const Host& leader) {
  ProcessPlan server;
  for (Int id = 0; id < *role.devicesPerNode; ++id) {
    server.devices.push_back(leader.firstDevice + id);
  }

  InstanceNodes nodes{
      .leader = {.processes = {server}, .ports = portsOf(deployment, role, NodePosition::Leader)},
      .follower = {.processes = {server},
                   .ports = portsOf(deployment, role, NodePosition::Follower)}};
  if (const Count port{config.tree.at(kManagementPort)}) {
    nodes.leader.processes.front().health = {
        .port = *port, .path = "/health", .isEncrypted = config.tree.at(kHttpsEnabled).isTrue()};
  }
  return nodes;
}

void addVariable(InstancePlan& instance, std::string_view name, PlannedValue value) {
  instance.variables.push_back({std::string(name), std::move(value)});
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
  addVariable(instance, kRankTableVariable, path);
  addVariable(instance, kOlderRankTableVariable, path);
  addVariable(instance, kLeaderVariable, Symbol::LeaderAddress);
  addVariable(instance, kWorldSizeVariable, role.devices().node());
}

/// One daemon runs all instances of a host, behind one port.
NamedValues sharedHostValues(const Deployment& deployment, const Role& role, const Host& host) {
  Node lists = Node::array();
  for (const Host& seat : deployment.hosts) {
    if (seat.name == host.name) {
      lists.push(deviceIdList(seat.firstDevice, *role.devicesPerNode));
    }
  }
  if (lists.size() == 1) {
    return {};
  }

  const Origin origin = role.instances.origin.derived();
  return {{std::string(kModelInstances), Node(Int{std::ssize(lists)}, origin)},
          {std::string(kDeviceIds), std::move(lists).stamped(origin)}};
}

InstancePlan planInstance(const Deployment& deployment, const Role& role, const ConfigFile& config,
                          Int index) {
  InstancePlan instance{.number = index, .title = formatted("instance {}", index)};
  if (deployment.launcher().placesRanks) {
    return instance;
  }

  addVariable(instance, kOwnAddressVariable, Symbol::OwnAddress);
  addVariable(instance, "MINDIE_LOG_PATH", deployment.logPath.node());
  if (role.nodesPerInstance.above(1)) {
    addRankTable(instance, deployment, role, index);
  }
  addVariable(instance, kInterfaceVariable, Symbol::OwnInterface);

  const Host& leader = instanceHosts(deployment, role.kind, index).front();
  instance.nodes = planNodes(deployment, role, config, leader);
  instance.configValues = sharedHostValues(deployment, role, leader);
  return instance;
}

RolePlan planRole(const Deployment& deployment, const Role& role, Findings& findings) {
  RolePlan plan{.kind = role.kind, .variables = role.env};
  plan.config = deployment.launcher().placesRanks ? partialConfig(deployment, role)
                                                  : wholeConfig(deployment, role, findings);

  for (const Int index : plannedInstances(deployment, role)) {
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
  plan.preparations = preparations(deployment, plan);
  return plan;
}

}  // namespace moeconf::mindie
