#pragma once

#include "deployment/deployment.hpp"

// The files that a daemon opens, with what it demands of their owners and modes.
namespace moeconf::mindie {

/// As `Runtime::filesOfRole`.
std::vector<NeededFile> filesOfRole(const Role& role);
/// Adds those that one host's config and variables name.
void addNeededFiles(HostUse& use, const Node& config, const Node& variables);

}  // namespace moeconf::mindie
