// Keys and limits from Ascend/MindIE-PyMotor 7d15c04, examples/deployer.
#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "launch/reading.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/pymotor/pymotor.hpp"
#include "rules/keys.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::pymotor {
namespace {

using Type = KeyType;

constexpr Key kJob = required("image_name job_id", Type::String, 1, 1024);
constexpr Key kHardware = required("hardware_type", Type::String);
constexpr Key kMount = optional("weight_mount_path", Type::String);
constexpr Key kMode =
    choiceOf("deploy_mode", Need::Optional, "infer_service_set multi_deployment single_container");
constexpr std::array kEngine{required("engine_type", Type::String),
                             required("engine_config", Type::Object),
                             optional("motor_nodemanger_config model_config")};
constexpr Key kOthers =
    optional("version motor_controller_config motor_coordinator_config kv_cache_pool_config");
constexpr std::array kEnv{
    required("motor_common_env", Type::Object),
    optional("motor_engine_prefill_env motor_engine_decode_env motor_engine_union_env "
             "motor_controller_env motor_coordinator_env",
             Type::Object),
    optional("version")};

/// A pod has at most the devices of a node.
Key podDevices(std::string_view names) {
  return required(names, Type::Integer, 1, static_cast<double>(mostDevicesPerNode()));
}

Keys splitKeys() {
  static const std::array kDeploy{
      required(
          "p_instances_num d_instances_num single_p_instance_pod_num single_d_instance_pod_num",
          Type::Integer, 1, kMaxNodes),
      podDevices("p_pod_npu_num d_pod_npu_num"),
      kJob,
      kHardware,
      kMount,
      kMode};
  static const std::array kFile{
      objectOf("motor_deploy_config", Need::Required, kDeploy),
      objectOf("motor_engine_prefill_config motor_engine_decode_config", Need::Required, kEngine),
      kOthers};
  return kFile;
}

Keys mixedKeys() {
  static const std::array kDeploy{
      required("hybrid_instances_num single_hybrid_instance_pod_num", Type::Integer, 1, kMaxNodes),
      podDevices("hybrid_pod_npu_num"),
      kJob,
      kHardware,
      kMount,
      kMode};
  static const std::array kFile{objectOf("motor_deploy_config", Need::Required, kDeploy),
                                objectOf("motor_engine_union_config", Need::Required, kEngine),
                                kOthers};
  return kFile;
}

Node checkedEnv(Node env, const ReadContext& context) {
  checkKeys(env, kEnv, "the file", context.known, context.findings);
  for (Node& section : env) {
    if (section.isObject()) {
      checkExports(section, true, context.findings);
    }
  }
  return env;
}

Node envBeside(const File& config, const std::string& name, const ReadContext& context) {
  const auto file = name != baseName(config.path)
                        ? readIfPresent(joinPath(parentPath(config.path), name), context)
                        : std::nullopt;
  if (file) {
    return checkedEnv(file->tree, context);
  }
  context.findings.skipped("the environment", "name the env.json too");
  return {};
}

/// PyMotor starts dp ranks and leaves the rest of a pod alone, as the vendor's own samples have it
/// do.
void allowIdleDevices(Role& role, Findings& findings) {
  const Count used = product({role.dp, role.groupDevices()});
  Count& devices = role.devicesPerNode;
  if (!role.nodesPerInstance.is(1) || !used || !devices.above(*used) || *devices % *used != 0) {
    return;
  }
  findings
      .add("attention-product", {devices},
           formatted("{} uses {} of its pod's {} devices", role.name(), *used, *devices))
      .warningIf(true)
      .help(formatted("ask for {}, or raise dp or tp", *used));
  devices.value = *used;
}

Role readRole(RoleKind kind, Node& config, const Node& env, Deployment& deployment,
              Findings& findings) {
  const std::string section = formatted("/motor_engine_{}_config", sectionName(kind));
  Role role{.kind = kind, .origin = config.at(section).origin.key()};
  if (Node* deploy = config.find("motor_deploy_config")) {
    takePodCounts(*deploy, podPrefix(kind), role);
  }
  Node given = config.takeAt(section + "/engine_config");
  const bool readable = given.isObject() && config.at(section + "/engine_type").text() == "vllm";
  if (given.isObject() && !readable) {
    findings.skipped("an engine other than vllm", "moeconf knows vLLM's flags only");
  }
  given.eraseIf([&](const Node& flag) {
    return !readable || (flag.boolean() == false && !isEndpointSwitch(flag));
  });
  Node flags = vllm::canonicalFlags(given, findings);
  const Count rpc = vllm::takeCount(flags, "data-parallel-rpc-port", 1, kLastPort, findings);
  if (rpc.given()) {
    deployment.ports.rpc = rpc;
  }
  if (kind != RoleKind::Mixed && readable && !flags["kv-transfer-config"].present()) {
    findings.add("kv-config", {given.origin.key()},
                 formatted("{} has no kv_transfer_config", role.name()));
  }
  // PyMotor falls back on this older section for what engine_config lacks.
  const bool hasFallback = config.at(section + "/model_config").present();
  if (hasFallback) {
    findings.skipped("what only model_config sets", "move it into engine_config");
  }
  vllm::takeRole(std::move(flags), !readable || hasFallback, deployment, role, findings);
  if (kind == RoleKind::Prefill) {
    deployment.ports.kv = countIn(vllm::transferConfig(role.options)["kv_port"]);
  }
  if (env.isObject()) {
    role.env = Node::object();
    for (const std::string& name :
         {std::string("motor_common_env"), formatted("motor_engine_{}_env", sectionName(kind))}) {
      if (env[name].isObject()) {
        merge(role.env, env[name]);
      }
    }
  }
  return role;
}

/// What each role's section states, and a deployment holds once.
Node commonValues(const Deployment& deployment) {
  return Node::object({{"model", deployment.model.path.node()},
                       {"served_model_name", deployment.model.servedName.node()},
                       {"data_parallel_rpc_port", deployment.ports.rpc.node()}});
}

/// Returns what prefill has in place of decode's values, for `diff`.
Node comparePrefill(const Node& prefill, const Node& decode, Findings& findings) {
  for (const std::string_view key : {"model", "served_model_name"}) {
    if (!prefill[key].isScalar() || !decode[key].isScalar() || equal(prefill[key], decode[key])) {
      continue;
    }
    findings
        .add("instance-mismatch", {prefill[key], decode[key]},
             formatted("{} is {} for prefill, but {} for decode", key,
                       inQuotes(prefill[key].text()), inQuotes(decode[key].text())))
        .warningIf(true)
        .help("both roles must serve the same weights under the same name");
  }
  return differingValues(decode, prefill);
}

void checkRouter(const Node& config, const Deployment& deployment, Findings& findings) {
  Text router(config.at(kRouterPointer));
  router.fill("pd_separate");
  const bool pairs = deployment.isMixed() || vllm::isMooncake(deployment.kvConnector.valueOr(""));
  if (!pairs || !router || contains(*router, "single_container") ||
      *router == routerFor(deployment)) {
    return;
  }
  const bool knownMode = oneOf(*router, {"pd_separate", "cpcd_separate", "single_node"});
  findings
      .add("kv-connector", {router, deployment.kvConnector, deployment.roles.front()},
           formatted("the coordinator's deploy_mode is {}, but {} needs {}", inQuotes(*router),
                     deployment.isMixed() ? "a mixed role" : *deployment.kvConnector,
                     routerFor(deployment)))
      .warningIf(!knownMode && !deployment.isMixed())
      .help(formatted("set motor_coordinator_config.scheduler_config.deploy_mode to {}",
                      routerFor(deployment)));
}

Deployment readUserConfig(Node config, const Node& env, const ReadContext& context) {
  Deployment deployment = context.known;
  deployment.roles.clear();
  const bool mixed = config["motor_engine_union_config"].present() ||
                     config.at("/motor_deploy_config/hybrid_instances_num").present();
  checkKeys(config, mixed ? mixedKeys() : splitKeys(), "the file", deployment, context.findings);
  for (const std::string_view pointer :
       {"/motor_engine_prefill_config", "/motor_engine_decode_config",
        "/motor_deploy_config/p_instances_num", "/motor_deploy_config/d_instances_num"}) {
    const Node& value = config.at(pointer);
    if (mixed && value.present()) {
      context.findings.add("key-type", {value.origin.key()},
                           formatted("a mixed deployment must not have {}", value.key()));
    }
  }
  if (Node* deploy = config.find("motor_deploy_config")) {
    takeJobFacts(*deploy, deployment);
  }
  deployment.model.mount.fill("/mnt/weight");
  Node ofPrefill;
  for (const RoleKind kind : kRoleKinds) {
    if ((kind == RoleKind::Mixed) != mixed) {
      continue;
    }
    deployment.roles.push_back(readRole(kind, config, env, deployment, context.findings));
    if (kind == RoleKind::Prefill) {
      ofPrefill = commonValues(deployment);
    }
  }
  if (!mixed) {
    config.set("prefill", comparePrefill(ofPrefill, commonValues(deployment), context.findings));
  }
  for (Role& role : deployment.roles) {
    // A spec's own degrees must fill its pods.
    if (!context.fromSpec() || role.devicesPerNode.origin.standing == Standing::Patch) {
      allowIdleDevices(role, context.findings);
    }
  }
  checkRouter(config, deployment, context.findings);
  config.take("version");
  deployment.settings = std::move(config);
  return deployment;
}

}  // namespace

bool isUserConfig(const Node& tree) {
  return tree["motor_deploy_config"].present();
}

bool isEnvConfig(const Node& tree) {
  return std::ranges::any_of(tree, [](const Node& section) {
    return section.key().starts_with("motor_") && section.key().ends_with("_env");
  });
}

std::vector<Deployment> read(const Files& files, const ReadContext& context) {
  std::vector<const File*> envFiles;
  std::map<const File*, Node> envs;
  for (const File& file : files) {
    if (isUserConfig(file.tree) && file.path != "env.json") {
      continue;
    }
    envFiles.push_back(&file);
    envs[&file] = checkedEnv(file.tree, context);
  }
  std::vector<Deployment> found;
  for (const File& file : files) {
    if (holds(envFiles, &file)) {
      continue;
    }
    const std::string envName = replaced(baseName(file.path), "user_config", "env");
    const File* named = companionOf(file, envFiles, envName);
    found.push_back(readUserConfig(
        file.tree, named != nullptr ? envs[named] : envBeside(file, envName, context), context));
  }
  return found;
}

}  // namespace moeconf::pymotor
