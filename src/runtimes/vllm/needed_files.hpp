#pragma once

#include "deployment/deployment.hpp"

// The files that a server opens.
namespace moeconf::vllm {

/// As `RolePaths::otherLoading`.
std::optional<std::string> otherLoadingOption(const Node& flags);
/// As `Runtime::filesOfRole`.
std::vector<NeededFile> filesOfRole(const Deployment& deployment, const Role& role);

}  // namespace moeconf::vllm
