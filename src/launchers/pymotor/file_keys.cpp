#include "launchers/pymotor/file_keys.hpp"

#include "catalog/hardware_catalog.hpp"
#include "runtimes/vllm/kv_transfer.hpp"

namespace moeconf::pymotor {
namespace {

constexpr double kLongestName = 1024;

// The rows that the tables for a split and for a mixed deployment share.
constexpr Key kJobKeys = required("image_name job_id", KeyType::String, 1, kLongestName);
constexpr Key kHardwareKey = required("hardware_type", KeyType::String);
constexpr Key kMountKey = optional("weight_mount_path", KeyType::String);
constexpr Key kDeployModeKey =
    choiceOf("deploy_mode", Need::Optional, "infer_service_set multi_deployment single_container");
constexpr Key kOtherSections =
    optional("version motor_controller_config motor_coordinator_config kv_cache_pool_config");

constexpr std::array kEngineKeys{
    required("engine_type", KeyType::String),
    required("engine_config", KeyType::Object),
    // PyMotor spells the first key in this way.
    optional("motor_nodemanger_config model_config"),
};

constexpr std::array kEnvFileKeys{
    required(kCommonEnvSection, KeyType::Object),
    optional("motor_engine_prefill_env motor_engine_decode_env motor_engine_union_env "
             "motor_controller_env motor_coordinator_env",
             KeyType::Object),
    optional("version"),
};

/// Counts of instances or pods. Each needs a node at least.
constexpr Key nodeCounts(std::string_view names) {
  return required(names, KeyType::Integer, 1, kMaxNodes);
}

/// A pod has at most the devices of a node.
Key podDevices(std::string_view names) {
  return required(names, KeyType::Integer, 1, static_cast<double>(mostDevicesPerNode()));
}

std::string_view nameInSections(RoleKind role) {
  return role == RoleKind::Mixed ? "union" : nameOf(role);
}

}  // namespace

Keys splitConfigKeys() {
  static const std::array kDeployKeys{
      nodeCounts("p_instances_num d_instances_num"),
      nodeCounts("single_p_instance_pod_num single_d_instance_pod_num"),
      podDevices("p_pod_npu_num d_pod_npu_num"),
      kJobKeys,
      kHardwareKey,
      kMountKey,
      kDeployModeKey,
  };
  static const std::array kSections{
      objectOf(kDeploySection, Need::Required, kDeployKeys),
      objectOf("motor_engine_prefill_config motor_engine_decode_config", Need::Required,
               kEngineKeys),
      kOtherSections,
  };
  return kSections;
}

Keys mixedConfigKeys() {
  static const std::array kDeployKeys{
      nodeCounts("hybrid_instances_num single_hybrid_instance_pod_num"),
      podDevices("hybrid_pod_npu_num"),
      kJobKeys,
      kHardwareKey,
      kMountKey,
      kDeployModeKey,
  };
  static const std::array kSections{
      objectOf(kDeploySection, Need::Required, kDeployKeys),
      objectOf("motor_engine_union_config", Need::Required, kEngineKeys),
      kOtherSections,
  };
  return kSections;
}

Keys envFileKeys() {
  return kEnvFileKeys;
}

std::string_view podPrefix(RoleKind role) {
  switch (role) {
    case RoleKind::Prefill:
      return "p";
    case RoleKind::Decode:
      return "d";
    case RoleKind::Mixed:
      return "hybrid";
  }
  return {};
}

std::string engineSection(RoleKind role) {
  return formatted("motor_engine_{}_config", nameInSections(role));
}

bool isDroppedFlag(const Node& flag) {
  // `enable_multi_endpoints` is PyMotor's own switch among vLLM's flags, so its false counts.
  return flag.boolean() == false && folded(flag.key()) != "enablemultiendpoints";
}

std::string_view routerFor(const Deployment& deployment) {
  if (deployment.isMixed()) {
    return kMixedRouter;
  }
  return deployment.kvConnector.value == vllm::kLayerwiseConnector ? kLayerwiseRouter : kPullRouter;
}

std::string envSection(RoleKind role) {
  return formatted("motor_engine_{}_env", nameInSections(role));
}

}  // namespace moeconf::pymotor
