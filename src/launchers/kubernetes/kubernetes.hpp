#pragma once

#include "launch/launcher.hpp"

// One manifest, with a LeaderWorkerSet for each instance, the pods' scripts, the proxy and a
// Service.
namespace moeconf::kubernetes {

const Launcher& launcher();

}  // namespace moeconf::kubernetes
