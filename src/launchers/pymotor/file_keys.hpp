#pragma once

#include "deployment/deployment.hpp"
#include "rules/keys.hpp"

// The keys of PyMotor's two files, from examples/deployer at the commit that its traits.json
// names.
namespace moeconf::pymotor {

// The tables for `checkKeys`.

Keys splitConfigKeys();
Keys mixedConfigKeys();
Keys envFileKeys();

// In user_config.json.

inline constexpr std::string_view kDeploySection = "motor_deploy_config";
/// The start of a role's keys in that section.
std::string_view podPrefix(RoleKind role);

/// The section that holds a role's `engine_config`, which is a map of vLLM's flags.
std::string engineSection(RoleKind role);
/// Whether PyMotor drops this entry of an `engine_config`, as it does with those that are false.
bool isDroppedFlag(const Node& flag);

/// The router is the mode in which the coordinator passes requests to the instances.
inline constexpr std::string_view kRouterPointer =
    "/motor_coordinator_config/scheduler_config/deploy_mode";
inline constexpr std::string_view kMixedRouter = "single_node";
inline constexpr std::string_view kLayerwiseRouter = "pd_separate";
inline constexpr std::string_view kPullRouter = "cpcd_separate";
/// The router that goes with the deployment's connector.
std::string_view routerFor(const Deployment& deployment);

// In env.json.

inline constexpr std::string_view kCommonEnvSection = "motor_common_env";
std::string envSection(RoleKind role);

}  // namespace moeconf::pymotor
