#pragma once

#include "launch/launcher.hpp"

// A folder for each host, with a start script and the variables and config that it loads.
namespace moeconf::script {

const Launcher& launcher();

inline constexpr std::string_view kStartScript = "start.sh";
inline constexpr std::string_view kEnvFile = "env";
inline constexpr std::string_view kProxyScript = "proxy.sh";

// The parts behind that launcher.
Files write(const Deployment& deployment, const LaunchPlan& plan);

}  // namespace moeconf::script
