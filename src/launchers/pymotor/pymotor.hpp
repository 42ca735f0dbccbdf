#pragma once

#include "launch/launcher.hpp"

// PyMotor's deploy script starts vLLM on Kubernetes. It reads a user_config.json and an env.json.
namespace moeconf::pymotor {

const Launcher& launcher();

// The rest of this file is the parts behind that launcher.

/// The tree of configs/launchers/pymotor/defaults.json.
const Node& builtInDefaults();

Files write(const Deployment& deployment, const LaunchPlan& plan);
Node asWritten(Node file);

bool isUserConfig(const Node& tree);
bool isEnvConfig(const Node& tree);
std::vector<Deployment> read(const Files& files, const ReadContext& context);

}  // namespace moeconf::pymotor
