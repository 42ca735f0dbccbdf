#pragma once

#include "launch/launch_plan.hpp"

// What must be in place before a server starts, as steps for the user.
namespace moeconf::mindie {

/// For a plan whose servers have whole configs. Empty for any other.
Strings preparations(const Deployment& deployment, const LaunchPlan& plan);

/// The step on where TLS files go, and then one for each group of files.
Strings certificateSteps(std::string_view where, const Strings& groups);

}  // namespace moeconf::mindie
