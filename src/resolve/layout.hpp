#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// Gives each role its instances, nodes per instance and devices per node, from what the spec
/// leaves open. `preset` may be null. False after an error.
bool resolveLayout(Deployment& deployment, const Count& nodes, const Preset* preset,
                   Findings& findings);

}  // namespace moeconf
