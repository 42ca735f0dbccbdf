#pragma once

#include "launch/launcher.hpp"

namespace moeconf::pymotor {

const Launcher& launcher();

// The parts behind that launcher.
Files write(const Deployment& deployment, const LaunchPlan& plan);
Node asWritten(Node file);
bool isUserConfig(const Node& tree);
bool isEnvConfig(const Node& tree);
std::vector<Deployment> read(const Files& files, const ReadContext& context);

/// PyMotor's own switch among vLLM's flags, and so the one whose `false` counts.
inline bool isEndpointSwitch(const Node& flag) {
  return folded(flag.key()) == "enablemultiendpoints";
}

inline constexpr std::string_view kRouterPointer =
    "/motor_coordinator_config/scheduler_config/deploy_mode";
/// The coordinator's mode that goes with the deployment's connector. The deploy script does not
/// check the pair.
std::string_view routerFor(const Deployment& deployment);
/// The role's name in section keys, and its prefix in count keys.
std::string_view sectionName(RoleKind role);
std::string_view podPrefix(RoleKind role);

}  // namespace moeconf::pymotor
