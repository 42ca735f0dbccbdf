#pragma once

#include "deployment/deployment.hpp"

namespace moeconf::cli {

/// A picture of each role's first instance: nodes down, devices across, and the communication group
/// that each device is in.
std::string deviceMap(const Deployment& deployment, bool colour);

}  // namespace moeconf::cli
