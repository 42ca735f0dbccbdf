// Reads a user_config.json and its env.json as a deployment. Each typed value is taken out of the
// config, and what is left becomes the deployment's `settings`.
#include "document/path.hpp"
#include "launch/reading.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/pymotor/exports.hpp"
#include "launchers/pymotor/file_keys.hpp"
#include "launchers/pymotor/pymotor.hpp"
#include "launchers/pymotor/rules.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/role_flags.hpp"

namespace moeconf::pymotor {
namespace {

/// What the deploy script mounts without `weight_mount_path`.
constexpr std::string_view kStockWeightMount = "/mnt/weight";

// env.json

/// The env.json that moeconf writes stays one, whatever keys a patch gives it.
bool isEnvFile(const File& file) {
  return !isUserConfig(file.tree) || file.path == "env.json";
}

Node checkedEnv(Node env, const ReadContext& context) {
  checkKeys(env, envFileKeys(), "the file", context.known, context.findings);
  for (Node& section : env) {
    if (section.isObject()) {
      Node forms = takeLaunchValues(section);
      checkExports(section, Dollars::Expand, context.findings);
      merge(section, std::move(forms));
    }
  }
  return env;
}

/// Absent if the config's folder has no such file.
Node readEnvBeside(const File& config, const std::string& name, const ReadContext& context) {
  if (name != baseName(config.path)) {
    if (auto file = readIfPresent(joinPath(parentPath(config.path), name), context)) {
      return checkedEnv(std::move(file->tree), context);
    }
  }

  context.findings.skipped("the environment", "name the env.json too");
  return {};
}

/// Absent if the env.json was not read.
Node variablesOf(RoleKind role, const Node& env) {
  if (!env.isObject()) {
    return {};
  }

  Node variables = Node::object();
  for (const Node* section : {&env[kCommonEnvSection], &env[envSection(role)]}) {
    if (section->isObject()) {
      merge(variables, *section);
    }
  }
  return variables;
}

// A role's section of user_config.json

/// The flags that vLLM gets from a role's section.
struct EngineFlags {
  Node flags;
  /// The place of `engine_config`.
  Origin origin;
  /// False if the section is not valid, or is for another engine. There are then no flags.
  bool isReadable = false;
};

EngineFlags takeEngineFlags(Node& config, const std::string& section, const vllm::Release& release,
                            Findings& findings) {
  Node entries = config.takeAt(pointerToken(section) + "/engine_config");
  const bool isForVllm = config[section]["engine_type"].text() == "vllm";
  if (entries.isObject() && !isForVllm) {
    findings.skipped("an engine other than vllm", "moeconf knows vLLM's flags only");
  }

  const bool isReadable = entries.isObject() && isForVllm;
  entries.eraseIf([&](const Node& flag) { return !isReadable || isDroppedFlag(flag); });
  return {.flags = vllm::flagsOfConfig(entries, release, findings),
          .origin = entries.origin,
          .isReadable = isReadable};
}

void takeRpcPort(Node& flags, Ports& ports, Findings& findings) {
  const Count port = vllm::takeCount(flags, "data-parallel-rpc-port", 1, kLastPort, findings);
  if (port.given()) {
    ports.rpc = port;
  }
}

void addRole(RoleKind kind, Node& config, const Node& env, Deployment& deployment,
             Findings& findings) {
  const std::string section = engineSection(kind);
  Role role{.kind = kind, .origin = config[section].origin.key(), .env = variablesOf(kind, env)};
  if (Node* deploy = config.find(kDeploySection)) {
    takePodCounts(*deploy, podPrefix(kind), role);
  }

  EngineFlags engine = takeEngineFlags(config, section, vllm::releaseOf(deployment), findings);
  takeRpcPort(engine.flags, deployment.ports, findings);
  if (engine.isReadable) {
    kvConfig(role, engine.flags, engine.origin, findings);
    kvConnectorPool(role, engine.flags, findings);
  }

  // PyMotor takes what engine_config lacks from this older section.
  const bool hasModelConfig = config[section]["model_config"].present();
  if (hasModelConfig) {
    findings.skipped("what only model_config sets", "move it into engine_config");
  }

  const bool mayHaveMoreFlags = !engine.isReadable || hasModelConfig;
  vllm::takeRole(std::move(engine.flags), mayHaveMoreFlags, deployment, role, findings);
  if (kind == RoleKind::Prefill) {
    deployment.ports.kv = countIn(vllm::transferConfig(role.options)["kv_port"]);
  }
  deployment.roles.push_back(std::move(role));
}

// The whole of user_config.json

/// The values that each role's section states, but that a deployment holds only once. They are
/// those of the role that was read last.
Node deploymentWideValues(const Deployment& deployment) {
  return Node::object({{"model", deployment.model.path.node()},
                       {"served_model_name", deployment.model.servedName.node()},
                       {"data_parallel_rpc_port", deployment.ports.rpc.node()}});
}

void addSplitRoles(Node& config, const Node& env, Deployment& deployment, Findings& findings) {
  addRole(RoleKind::Prefill, config, env, deployment, findings);
  const Node ofPrefill = deploymentWideValues(deployment);
  addRole(RoleKind::Decode, config, env, deployment, findings);
  const Node ofDecode = deploymentWideValues(deployment);

  instanceMismatch(ofPrefill, ofDecode, findings);

  // The deployment has decode's values, so `diff` needs those of prefill that differ.
  config.set("prefill", differingValues(ofDecode, ofPrefill));
}

/// Other rules then see a pod that has only the devices in use.
void leaveOutIdleDevices(Role& role, const ReadContext& context) {
  // A spec's own degrees must fill its pods.
  const bool isPatched = role.devicesPerNode.origin.standing == Standing::Patch;
  if (context.fromSpec() && !isPatched) {
    return;
  }

  if (const auto used = attentionProduct(role, context.findings)) {
    role.devicesPerNode.value = used;
  }
}

bool describesMixedRole(const Node& config) {
  return config[engineSection(RoleKind::Mixed)].present() ||
         config[kDeploySection]["hybrid_instances_num"].present();
}

Deployment readUserConfig(Node config, const Node& env, const ReadContext& context) {
  Findings& findings = context.findings;
  Deployment deployment = context.known;
  deployment.roles.clear();

  const bool isMixed = describesMixedRole(config);
  if (isMixed) {
    checkKeys(config, mixedConfigKeys(), "the file", deployment, findings);
    keyType(config, findings);
  } else {
    checkKeys(config, splitConfigKeys(), "the file", deployment, findings);
  }

  if (Node* deploy = config.find(kDeploySection)) {
    takeJobFacts(*deploy, deployment);
  }
  deployment.model.mount.fill(std::string(kStockWeightMount));

  if (isMixed) {
    addRole(RoleKind::Mixed, config, env, deployment, findings);
  } else {
    addSplitRoles(config, env, deployment, findings);
  }
  for (Role& role : deployment.roles) {
    leaveOutIdleDevices(role, context);
  }
  kvConnector(config, deployment, findings);

  config.take("version");
  deployment.settings = std::move(config);
  return deployment;
}

Deployment readWithEnv(const File& config, const Files& envFiles, const ReadContext& context) {
  std::vector<const File*> candidates;
  for (const File& file : envFiles) {
    candidates.push_back(&file);
  }

  const std::string envName = replaced(baseName(config.path), "user_config", "env");
  if (const File* env = companionOf(config, candidates, envName)) {
    return readUserConfig(config.tree, env->tree, context);
  }
  return readUserConfig(config.tree, readEnvBeside(config, envName, context), context);
}

}  // namespace

bool isUserConfig(const Node& tree) {
  return tree[kDeploySection].present();
}

bool isEnvConfig(const Node& tree) {
  return std::ranges::any_of(tree, [](const Node& section) {
    return section.key().starts_with("motor_") && section.key().ends_with("_env");
  });
}

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  Files envFiles;
  for (const File& file : files) {
    if (isEnvFile(file)) {
      envFiles.push_back({.path = file.path, .tree = checkedEnv(file.tree, context)});
    }
  }

  std::vector<Deployment> deployments;
  for (const File& file : files) {
    if (!isEnvFile(file)) {
      deployments.push_back(readWithEnv(file, envFiles, context));
    }
  }
  return deployments;
}

}  // namespace moeconf::pymotor
