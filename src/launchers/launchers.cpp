// The one list of launchers.
#include "launchers/launchers.hpp"

#include <stdexcept>

#include "launchers/compose/compose.hpp"
#include "launchers/docker/docker.hpp"
#include "launchers/kubernetes/kubernetes.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "launchers/pymotor/pymotor.hpp"
#include "launchers/script/script.hpp"

namespace moeconf {

std::span<const Launcher* const> launchers() {
  static const std::array kLaunchers{&script::launcher(),  &mindie_deploy::launcher(),
                                     &pymotor::launcher(), &docker::launcher(),
                                     &compose::launcher(), &kubernetes::launcher()};
  return kLaunchers;
}

const Launcher& launcherOf(const LauncherTraits& traits) {
  const auto all = launchers();
  const auto found = std::ranges::find(all, traits.name, &Launcher::name);
  if (found == all.end()) {
    throw std::logic_error(formatted("the launcher {} is not listed", traits.name));
  }
  return **found;
}

}  // namespace moeconf
