#pragma once

#include "deployment/role.hpp"

// The names in the deploy script's two files that more than one part of this launcher needs.
namespace moeconf::mindie_deploy {

inline constexpr std::string_view kConfigFile = "user_config.json";
inline constexpr std::string_view kEnvFile = "mindie_env.json";

inline constexpr std::array kPodRoles{RoleKind::Prefill, RoleKind::Decode};

// The sections of user_config.json.

inline constexpr std::string_view kDeploySection = "deploy_config";
inline constexpr std::string_view kControllerSection = "mindie_ms_controller_config";
inline constexpr std::string_view kCoordinatorSection = "mindie_ms_coordinator_config";

inline std::string serverSection(RoleKind role) {
  return formatted("mindie_server_{}_config", nameOf(role));
}

// The keys of the deploy section.

inline constexpr std::string_view kModelIdKey = "model_id";
inline constexpr std::string_view kEnvPathKey = "mindie_env_path";
inline constexpr std::string_view kHostLogPathKey = "mindie_host_log_path";
inline constexpr std::string_view kMountsKey = "deploy_mount_path";
inline constexpr std::string_view kTlsKey = "tls_config";

inline std::string_view podPrefix(RoleKind role) {
  return role == RoleKind::Prefill ? "p" : "d";
}

/// How many instances to add to a running service. A negative number removes instances.
inline std::string scaleStepKey(RoleKind role) {
  return formatted("{}_instances_scale_num", podPrefix(role));
}

inline std::string distributeKey(RoleKind role) {
  return formatted("{}_distribute_enable", nameOf(role));
}

/// A key below `kMountsKey`.
inline std::string serverMountsKey(RoleKind role) {
  return formatted("{}_server_mount", nameOf(role));
}

/// The deploy script skips a mount that holds a `$`, as the vendor's unfilled examples do.
inline bool isUnfilledMount(const Node& mount) {
  return contains(mount.key(), "$") || contains(mount.text(), "$");
}

/// A key of the controller's section.
inline constexpr std::string_view kDeployModeKey = "deploy_mode";

// JSON Pointers into the coordinator's section.

inline constexpr std::string_view kHttpConfig = "/http_config";
inline constexpr std::string_view kPredictPort = "/http_config/predict_port";
inline constexpr std::string_view kMaxRequests = "/request_limit/max_requests";
inline constexpr std::string_view kInferTimeout = "/exception_config/infer_timeout";

/// The coordinator's stock 12 GiB must hold 1.2 × this many requests of 1 MiB.
inline constexpr Int kMostRequests = 10240;

// The sections of mindie_env.json.

inline constexpr std::string_view kCommonEnvSection = "mindie_common_env";

inline std::string serverEnvSection(RoleKind role) {
  return formatted("mindie_server_{}_env", nameOf(role));
}

/// A pod that manages the servers.
struct Manager {
  std::string_view envSection;
  /// Where `Deployment::settings` holds its variables.
  std::string_view variablesPointer;
};

inline constexpr std::array kManagers{Manager{"mindie_ms_controller_env", "/env/controller"},
                                      Manager{"mindie_ms_coordinator_env", "/env/coordinator"}};

}  // namespace moeconf::mindie_deploy
