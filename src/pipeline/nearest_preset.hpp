#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// The preset that has most values in common with a deployment. Null if no preset for its runtime,
/// hardware and roles has any.
const Preset* nearestPreset(const Deployment& deployment, const Presets& presets);

/// Lowers the standing of the values that equal those of the nearest preset. When values conflict,
/// the finding then points at the one that differs from the vendor's, which is the likely mistake.
void markUsualValues(Deployment& deployment, const Presets& presets);

}  // namespace moeconf
