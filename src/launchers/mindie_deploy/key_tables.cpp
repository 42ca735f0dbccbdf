// Keys, types and ranges from Ascend/MindIE-Motor 5dfb024 (deploy_scripts/utils/validate_config.py,
// coordinator/configure/Configure.cpp). Keys of type Any are listed so that a misspelling of them
// can be reported.
#include "launchers/mindie_deploy/key_tables.hpp"

#include <set>

#include "catalog/hardware_catalog.hpp"
#include "rules/keys.hpp"

namespace moeconf::mindie_deploy {
namespace {

using Type = KeyType;

// A role's section. The deploy script reads these degrees before it adds the stock config, so the
// section must have them itself. It hands them to the controller, which needs numbers.

constexpr std::array kRoleModelKeys{required("dp tp cp sp", Type::Integer), optional("pp")};
constexpr std::array kRoleDeployKeys{
    objectOf("ModelConfig", Need::Required, kRoleModelKeys, Type::ObjectList)};
constexpr std::array kRoleBackendKeys{
    objectOf("ModelDeployConfig", Need::Required, kRoleDeployKeys)};
constexpr std::array kRoleKeys{objectOf("BackendConfig", Need::Required, kRoleBackendKeys)};

// The deploy section.

constexpr Key kCertificateKeys = required("ca_cert tls_cert tls_key tls_passwd", Type::String);
constexpr Key kRevocationListKey = required("tls_crl", Type::String, 0, 128);
constexpr Key kKeyStoreKeys{"kmc_ksf_master kmc_ksf_standby", Type::String, Need::Older};

constexpr std::array kChannelKeys{kCertificateKeys, kRevocationListKey};
constexpr std::array kEtcdChannelKeys{kCertificateKeys, kRevocationListKey, kKeyStoreKeys};

constexpr std::array kTlsKeys{
    required("tls_enable", Type::BoolOrNull),
    required("cluster_tls_enable etcd_server_tls_enable", Type::Bool),
    Key{"infer_tls_enable management_tls_enable", Type::Bool, Need::Recent},
    optional("metrics_tls_enable ccae_tls_enable", Type::Bool),
    objectOf("infer_tls_items management_tls_items cluster_tls_items", Need::Required,
             kChannelKeys),
    objectOf("etcd_server_tls_items", Need::Required, kEtcdChannelKeys),
    objectOf("metrics_tls_items", Need::Recent, kChannelKeys),
    objectOf("ccae_tls_items", Need::Optional, kChannelKeys),
    kKeyStoreKeys,
};

constexpr std::array kCoordinatorBackupKeys{required("function_enable", Type::Bool)};
constexpr std::array kControllerBackupKeys{required("function_sw", Type::Bool)};
constexpr std::array kRecoveryKeys{optional("lingqu_link", Type::Bool)};
constexpr std::array kMountKeys{
    required("ms_controller_mount ms_coordinator_mount prefill_server_mount decode_server_mount",
             Type::Object)};

/// The values that `hardware_type` may have, sorted and separated by spaces.
std::string hardwareTypes() {
  std::set<std::string> labels;
  for (const Hardware* hardware : hardwareKinds()) {
    if (const auto& label = hardware->labels.deployScript) {
      labels.insert(*label);
    }
  }
  return join({labels.begin(), labels.end()}, " ");
}

/// This table is not a constant, because some limits come from the catalog. It points into `types`.
auto deployKeys(const Deployment& deployment, std::string_view types) {
  const auto mostDevices = static_cast<double>(mostDevicesPerNode());
  const auto largestStep = static_cast<double>(deployment.mostInstances());

  return std::array{
      required(
          "p_instances_num d_instances_num single_p_instance_pod_num single_d_instance_pod_num",
          Type::Integer, 1, kMaxNodes),
      required("p_pod_npu_num d_pod_npu_num", Type::Integer, 1, mostDevices),
      required("p_instances_scale_num d_instances_scale_num", Type::Integer, -largestStep,
               largestStep),
      required("prefill_distribute_enable decode_distribute_enable", Type::Integer, 0, 1),
      required("model_id", Type::String, 0, 1024),
      required("image_name job_id", Type::String, 1, 1024),
      choiceOf("hardware_type", Need::Required, types),
      required("mindie_env_path mindie_host_log_path mindie_container_log_path weight_mount_path",
               Type::String),
      objectOf("coordinator_backup_cfg", Need::Required, kCoordinatorBackupKeys),
      objectOf("controller_backup_cfg", Need::Required, kControllerBackupKeys),
      objectOf("deploy_mount_path", Need::Required, kMountKeys),
      objectOf("tls_config", Need::Required, kTlsKeys),
      optional("deploy_motor_on_intelligent_server", Type::Bool),
      objectOf("fault_recovery_func_dict", Need::Optional, kRecoveryKeys),
  };
}

// The controller's section.

constexpr std::array kSeveralNodesKeys{optional("multi_node_infer_enable", Type::Bool)};
constexpr std::array kControllerKeys{
    required("deploy_mode", Type::String),
    optional("digs_prefill_slo digs_decode_slo", Type::Number, 0, kLargestInteger),
    objectOf("multi_node_infer_config", Need::Optional, kSeveralNodesKeys),
    optional("http_server", Type::Object),
};

// The coordinator's section.

constexpr std::array kHttpKeys{
    optional("predict_ip manage_ip", Type::Address),
    optional("predict_port manage_port alarm_port external_port status_port", Type::IntegerText,
             1024, kLastPort),
    optional("server_thread_num client_thread_num http_timeout_seconds keep_alive_seconds",
             Type::Integer, 0, kLargestInteger),
};

constexpr std::array kRequestLimitKeys{
    optional("max_requests", Type::Integer, 1, 90000),
    optional("single_node_max_requests", Type::Integer, 1, 15000),
    optional("body_limit", Type::Integer, 1, 65536),
};

constexpr std::array kTimeoutKeys{
    optional("first_token_timeout schedule_timeout", Type::Integer, 0, 3600),
    optional("infer_timeout", Type::Integer, 0, 65535),
    optional("max_retry tokenizer_timeout", Type::Integer),
};

constexpr std::array kCoordinatorKeys{
    objectOf("http_config", Need::Required, kHttpKeys),
    objectOf("request_limit", Need::Optional, kRequestLimitKeys),
    objectOf("exception_config", Need::Optional, kTimeoutKeys),
};

// mindie_env.json.

constexpr std::array kEnvConfigKeys{
    required("mindie_common_env", Type::Object),
    optional("mindie_ms_controller_env mindie_ms_coordinator_env mindie_server_prefill_env "
             "mindie_server_decode_env",
             Type::Object),
    optional("version"),
};

}  // namespace

void checkUserConfigKeys(Node& file, const Deployment& deployment, Findings& findings) {
  const std::string types = hardwareTypes();
  const std::array deploy = deployKeys(deployment, types);
  const std::array keys{
      objectOf("deploy_config", Need::Required, deploy),
      objectOf("mindie_ms_controller_config", Need::Required, kControllerKeys),
      objectOf("mindie_ms_coordinator_config", Need::Required, kCoordinatorKeys),
      objectOf("mindie_server_prefill_config mindie_server_decode_config", Need::Required,
               kRoleKeys),
      optional("version http_client_ctl_config"),
  };

  checkKeys(file, keys, "the file", deployment, findings);
}

void checkEnvConfigKeys(Node& file, const Deployment& deployment, Findings& findings) {
  checkKeys(file, kEnvConfigKeys, "the file", deployment, findings);
}

}  // namespace moeconf::mindie_deploy
