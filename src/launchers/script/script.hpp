#pragma once

#include "launch/launcher.hpp"

// A folder for each host, with a start script and the variables and config that it loads.
namespace moeconf::script {

const Launcher& launcher();

}  // namespace moeconf::script
