#pragma once

#include "deployment/deployment.hpp"

namespace moeconf {

/// What a remedy must reach.
enum class MemoryGoal {
  /// The cache holds one request.
  Starts,
  /// The memory is not tight either.
  LeavesMargin,
};

/// The help for a role that lacks memory. Each change that it names reaches the goal by itself.
std::string memoryRemedies(const Deployment& deployment, const Role& role, MemoryGoal goal);

}  // namespace moeconf
