#pragma once

#include <span>

#include "launch/launcher.hpp"

namespace moeconf {

std::span<const Launcher* const> launchers();
/// Throws `std::logic_error` for a launcher that has traits and no code.
const Launcher& launcherOf(const LauncherTraits& traits);

inline const Launcher& launcherOf(const Deployment& deployment) {
  return launcherOf(deployment.launcher());
}

}  // namespace moeconf
