#pragma once

#include "sizing/memory.hpp"

namespace moeconf {

/// The help for a role that lacks memory. Each change that it names reaches the goal by itself.
std::string memoryRemedies(const Deployment& deployment, const Role& role, Headroom goal);

}  // namespace moeconf
