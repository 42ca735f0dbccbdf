#pragma once

#include "launch/launch_plan.hpp"

// The text of the scripts. Each is printed from a tree, which a spec's `patch` may have changed.
namespace moeconf::script {

/// The tree has a comment under `about`, and the launch values that the env file cannot hold.
std::string printStartScript(const Node& tree, const StartCode& code);

/// The tree also has the `flags` that the processes share, and `processes`, each with its own `env`
/// and `flags`.
std::string printStartScript(const Node& tree, const CommandLine& command);

/// The tree has the proxy's `program` and `flags`.
std::string printProxyScript(const Node& tree, const ProxyPlan& proxy);

/// The functions with which a start script runs and stops its servers.
std::string_view supervisionCode();

}  // namespace moeconf::script
