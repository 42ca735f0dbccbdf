#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// One role as the engine's config.json.
namespace moeconf::mindie {

// JSON Pointers into config.json.

inline constexpr std::string_view kServerConfig = "/ServerConfig";
inline constexpr std::string_view kServiceAddress = "/ServerConfig/ipAddress";
inline constexpr std::string_view kManagementAddress = "/ServerConfig/managementIpAddress";
inline constexpr std::string_view kServicePort = "/ServerConfig/port";
inline constexpr std::string_view kManagementPort = "/ServerConfig/managementPort";
inline constexpr std::string_view kMetricsPort = "/ServerConfig/metricsPort";
inline constexpr std::string_view kHttpsEnabled = "/ServerConfig/httpsEnabled";
inline constexpr std::string_view kAnswerTimeout = "/ServerConfig/e2eTimeout";
inline constexpr std::string_view kDistributedServer = "/ServerConfig/distDPServerEnabled";

inline constexpr std::string_view kBackendConfig = "/BackendConfig";
inline constexpr std::string_view kDeviceIds = "/BackendConfig/npuDeviceIds";
inline constexpr std::string_view kModelInstances = "/BackendConfig/modelInstanceNumber";
inline constexpr std::string_view kSeveralNodes = "/BackendConfig/multiNodesInferEnabled";
inline constexpr std::string_view kRpcPort = "/BackendConfig/multiNodesInferPort";

inline constexpr std::string_view kModelConfigs = "/BackendConfig/ModelDeployConfig/ModelConfig";
inline constexpr std::string_view kModelConfig = "/BackendConfig/ModelDeployConfig/ModelConfig/0";

inline constexpr std::string_view kScheduleConfig = "/BackendConfig/ScheduleConfig";
inline constexpr std::string_view kTemplateType = "/BackendConfig/ScheduleConfig/templateType";
inline constexpr std::string_view kMaxBatchSize = "/BackendConfig/ScheduleConfig/maxBatchSize";
inline constexpr std::string_view kMaxPrefillBatchSize =
    "/BackendConfig/ScheduleConfig/maxPrefillBatchSize";
inline constexpr std::string_view kDistributedSchedule =
    "/BackendConfig/ScheduleConfig/distributedEnable";

/// Writes the role into `config`, which holds the defaults.
void writeServerConfig(Node& config, const Deployment& deployment, const Role& role);
/// Checks the keys of a whole config, and takes the role's fields and options out of it. The role's
/// size must be set.
void takeServerConfig(Node& config, Deployment& deployment, Role& role, Findings& findings);

/// What `takeServerConfig` has left of the role's config. Absent if the role was not read from one.
inline const Node& configOf(const Deployment& deployment, const Role& role) {
  return deployment.settings[role.name()];
}

/// Whether the release is before 3.0. Where that is not known, the config's keys tell it.
bool isForOlderRelease(const Deployment& deployment, const Node& config);

/// In a decode instance of several nodes, each dp rank is a server of its own.
inline bool isDistributed(const Role& role) {
  return role.kind == RoleKind::Decode && role.nodesPerInstance.above(1);
}

/// The timeout, in seconds, that an answer of this length needs.
Int secondsFor(Int tokens);
/// Raises a timeout, if it is too short for the role's longest answer.
void allowLongestAnswer(Node& timeout, const Role& role);

/// One instance's entry under `kDeviceIds`.
Node deviceIdList(Int first, Int count);

}  // namespace moeconf::mindie
