#pragma once

#include "launch/launcher.hpp"

namespace moeconf::mindie_deploy {

/// The deploy script keeps a service's state in user_config.json: it fills in `model_id`, and after
/// scaling it adds the scale numbers to the counts.
const Scaler& scaler();

}  // namespace moeconf::mindie_deploy
