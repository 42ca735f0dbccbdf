#pragma once

#include "launch/launcher.hpp"

// MindIE's Kubernetes deploy script, which takes user_config.json and mindie_env.json.
namespace moeconf::mindie_deploy {

const Launcher& launcher();

inline constexpr std::string_view kConfigFile = "user_config.json";

// The parts behind that launcher.
Files write(const Deployment& deployment, const LaunchPlan& plan, Findings& findings);
bool isUserConfig(const Node& tree);
bool isEnvConfig(const Node& tree);
std::vector<Deployment> read(const Files& files, const ReadContext& context);
void checkCluster(const Deployment& deployment, Findings& findings);
void addSpecKeys(const Deployment& deployment, Node& spec);
void keepMeaning(Deployment& deployment);

/// The coordinator's stock 12 GiB must hold 1.2 × this many requests of 1 MiB.
inline constexpr Int kMostRequests = 10240;

inline std::string_view podPrefix(RoleKind role) {
  return role == RoleKind::Prefill ? "p" : "d";
}

}  // namespace moeconf::mindie_deploy
