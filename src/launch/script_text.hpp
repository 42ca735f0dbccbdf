#pragma once

#include "launch/launch_plan.hpp"

// The text of the scripts. Each is printed from a tree, which a spec's `patch` may have changed.
namespace moeconf {

/// The first lines of every script.
std::string scriptHeader(std::string_view about);

/// Where a start script finds what does not stand in its own text.
struct ScriptParts {
  /// The name of the file beside it that has the variables.
  std::string envFile;
  /// Set if it loads `supervisionCode` from a file of this name beside it.
  std::optional<std::string_view> supervisionFile;
};

/// The tree has a comment under `about`, and the launch values that the env file cannot hold.
std::string printStartScript(const Node& tree, const StartCode& code, const ScriptParts& parts);

/// The tree also has the `flags` that the processes share, and `processes`, each with its own `env`
/// and `flags`.
std::string printStartScript(const Node& tree, const CommandLine& command,
                             const ScriptParts& parts);

/// The tree has the proxy's `program` and `flags`.
std::string printProxyScript(const Node& tree, const ProxyPlan& proxy, std::string_view about);

/// The functions with which a start script runs and stops its servers.
std::string_view supervisionCode();

/// The variables without which a script of ours stops before it starts anything.
Strings requiredVariablesIn(std::string_view script);

}  // namespace moeconf
