#pragma once

#include "deployment/deployment.hpp"

namespace moeconf::cli {

/// A picture of each role's first instance: nodes down, devices across, and the communication group
/// that each device is in. It is coloured if standard output takes colour.
std::string deviceMap(const Deployment& deployment);

}  // namespace moeconf::cli
