// Prints a launch plan as user_config.json and env.json.
#include "launch/reading.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/pymotor/exports.hpp"
#include "launchers/pymotor/file_keys.hpp"
#include "launchers/pymotor/pymotor.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/placement.hpp"

namespace moeconf::pymotor {
namespace {

// The versions that the vendor's samples give for the two formats.
constexpr std::string_view kUserConfigVersion = "v2.0";
constexpr std::string_view kEnvVersion = "2.0.0";

/// A flag's key in an `engine_config`.
std::string keyOfFlag(std::string_view flag) {
  return replaced(flag, "-", "_");
}

/// With these two flags, PyMotor gives each pod its share of a rank's cp.
void spreadRanksOverPods(Node& flags, const Role& role, const Count& rpcPort) {
  const Int pods = *role.groupDevices() / *role.devicesPerNode;
  flags.set("nnodes", {pods, role.cp.origin.derived()});

  if (!flags["master-port"].present()) {
    flags.set("master-port", {*rpcPort + 1, rpcPort.origin});
  }
}

Node engineFlags(const Deployment& deployment, const Role& role, const RolePlan& plan) {
  const Count& rpcPort = deployment.ports.rpc;

  Node flags = plan.arguments;
  flags.set("data-parallel-rpc-port", rpcPort.node());
  if (!flags["pipeline-parallel-size"].present()) {
    flags.set("pipeline-parallel-size", role.pp.node());
  }
  if (rpcPort && vllm::ranksSpanNodes(role)) {
    spreadRanksOverPods(flags, role, rpcPort);
  }

  // A plan has no symbols if the launcher places the ranks.
  for (const NamedValue& argument : plan.instances.front().arguments) {
    flags.set(argument.name, std::get<Node>(argument.value));
  }
  return flags;
}

/// PyMotor writes a port into the extra config of a cache pool, and fails if there is none.
void addStoreConfig(Node& transfer) {
  Node* store = transfer.findAt("/kv_connector_extra_config/connectors/1");
  if (store != nullptr && store->isObject() && !(*store)["kv_connector_extra_config"].present()) {
    store->set("kv_connector_extra_config", Node(Node::Kind::Object, store->origin.derived()));
  }
}

void addEngineEntry(Node& config, Node flag) {
  if (flag.key() == vllm::kTransferFlag) {
    addStoreConfig(flag);
  }

  // To turn off a switch that is on by default, its negated name must be true.
  if (isDroppedFlag(flag)) {
    if (const auto negated = vllm::negatedName(flag.key())) {
      config.set(keyOfFlag(*negated), {true, flag.origin});
      return;
    }
  }

  const std::string key = keyOfFlag(flag.key());
  config.set(key, std::move(flag));
}

Node engineSectionOf(const Deployment& deployment, const Role& role, const RolePlan& plan) {
  Node config(Node::Kind::Object, role.origin);
  for (Node& flag : engineFlags(deployment, role, plan)) {
    addEngineEntry(config, std::move(flag));
  }
  return Node::object({{"engine_type", "vllm"}, {"engine_config", std::move(config)}});
}

Node deploySectionOf(const Deployment& deployment) {
  Node deploy = Node::object();
  for (const Role& role : deployment.roles) {
    writePodCounts(deploy, podPrefix(role.kind), role);
  }
  writeJobFacts(deploy, deployment);
  return deploy;
}

Node userConfigOf(const Deployment& deployment, const LaunchPlan& plan) {
  Node config = Node::object({{"version", kUserConfigVersion},
                              {kDeploySection, deploySectionOf(deployment)},
                              {"motor_controller_config", Node::object()}});
  config.setAt(kRouterPointer, {routerFor(deployment), deployment.kvConnector.origin.derived()});

  for (const Role& role : deployment.roles) {
    config.set(engineSection(role.kind), engineSectionOf(deployment, role, plan.role(role.kind)));
  }
  return config;
}

Node envConfigOf(const Deployment& deployment, const LaunchPlan& plan) {
  Node common = builtInDefaults()["common env"];
  common.set("MOTOR_LOG_ROOT_PATH", deployment.logPath.node());
  Node env = Node::object({{"version", kEnvVersion}, {kCommonEnvSection, std::move(common)}});

  for (const RolePlan& role : plan.roles) {
    env.set(envSection(role.kind), exportsOf(role.variables));
  }
  return env;
}

Node withWrittenKeys(const Node& engineConfig) {
  Node config = Node::object();
  for (const Node& flag : engineConfig) {
    config.set(keyOfFlag(flag.key()), flag);
  }
  return config;
}

}  // namespace

Files write(const Deployment& deployment, const LaunchPlan& plan) {
  Files files;
  files.push_back({.path = "user_config.json", .tree = userConfigOf(deployment, plan)});
  files.push_back({.path = "env.json", .tree = envConfigOf(deployment, plan)});
  return files;
}

Node asWritten(Node file) {
  for (Node& section : file) {
    if (section.key().ends_with("_env")) {
      section.become(variablesAsText(section));
    }

    Node* config = section.find("engine_config");
    if (config != nullptr && config->isObject()) {
      config->become(withWrittenKeys(*config));
    }
  }
  return file;
}

}  // namespace moeconf::pymotor
