#pragma once

#include "deployment/host_use.hpp"

namespace moeconf::mindie {

/// Adds the files that a daemon with this config and these variables opens, with what it demands of
/// their owners and modes.
void addNeededFiles(HostUse& use, const Node& config, const Node& variables);

}  // namespace moeconf::mindie
