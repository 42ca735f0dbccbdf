#pragma once

#include "deployment/deployment.hpp"

namespace moeconf {

/// Entries for a spec's hosts that keep the running instances where they are. Empty unless the
/// order of the hosts, and not a pin, gives one of them another role, instance or rank.
std::vector<Host> pinsThatKeepPlaces(const std::vector<Host>& running, const Deployment& wanted);

}  // namespace moeconf
