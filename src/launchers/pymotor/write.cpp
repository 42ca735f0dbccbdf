#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "launch/reading.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/pymotor/pymotor.hpp"
#include "runtimes/vllm/flags.hpp"

namespace moeconf::pymotor {
namespace {

Node engineConfig(const Deployment& deployment, const Role& role, const RolePlan& plan) {
  Node flags = plan.arguments;
  flags.set("data-parallel-rpc-port", deployment.ports.rpc.node());
  if (!flags["pipeline-parallel-size"].present()) {
    flags.set("pipeline-parallel-size", role.pp.node());
  }
  if (role.devicesPerNode && role.groupDevices().above(*role.devicesPerNode) &&
      deployment.ports.rpc) {
    // With both, PyMotor gives each pod its share of a rank's cp.
    flags.set("nnodes", {*role.groupDevices() / *role.devicesPerNode, role.cp.origin.derived()});
    if (!flags["master-port"].present()) {
      flags.set("master-port", {*deployment.ports.rpc + 1, deployment.ports.rpc.origin});
    }
  }
  // Where a launcher places the ranks, a plan has no symbols.
  for (const NamedValue& argument : plan.instances.front().arguments) {
    flags.set(argument.name, std::get<Node>(argument.value));
  }
  Node config(Node::Kind::Object, role.origin);
  for (const Node& flag : flags) {
    // PyMotor drops what is false, so a switch that is on by default goes by its negated name.
    const auto negated = flag.boolean() == false && !isEndpointSwitch(flag)
                             ? vllm::negatedName(flag.key())
                             : std::nullopt;
    config.set(replaced(negated.value_or(flag.key()), "-", "_"),
               negated ? Node(true, flag.origin) : flag);
  }
  return config;
}

}  // namespace

Node asWritten(Node file) {
  for (Node& section : file) {
    if (section.key().ends_with("_env")) {
      section.become(variablesAsText(section));
    }
    Node* config = section.find("engine_config");
    if (config == nullptr || !config->isObject()) {
      continue;
    }
    Node respelt = Node::object();
    for (const Node& flag : *config) {
      respelt.set(replaced(flag.key(), "-", "_"), flag);
    }
    config->become(std::move(respelt));
  }
  return file;
}

Files write(const Deployment& deployment, const LaunchPlan& plan) {
  Node deploy = Node::object();
  for (const Role& role : deployment.roles) {
    writePodCounts(deploy, podPrefix(role.kind), role);
  }
  writeJobFacts(deploy, deployment);
  Node config = Node::object({{"version", "v2.0"},
                              {"motor_deploy_config", deploy},
                              {"motor_controller_config", Node::object()}});
  config.setAt(kRouterPointer, {routerFor(deployment), deployment.kvConnector.origin.derived()});
  Node common = builtIn("launchers/pymotor/defaults.json")["common env"];
  common.set("MOTOR_LOG_ROOT_PATH", deployment.logPath.node());
  Node env = Node::object({{"version", "2.0.0"}, {"motor_common_env", common}});
  for (const Role& role : deployment.roles) {
    config.set(
        formatted("motor_engine_{}_config", sectionName(role.kind)),
        Node::object({{"engine_type", "vllm"},
                      {"engine_config", engineConfig(deployment, role, plan.role(role.kind))}}));
    // The deploy script would export JSON's false as `False`.
    env.set(formatted("motor_engine_{}_env", sectionName(role.kind)),
            variablesAsText(plan.role(role.kind).variables));
  }
  return {{"user_config.json", FileFormat::Json, config}, {"env.json", FileFormat::Json, env}};
}

}  // namespace moeconf::pymotor
