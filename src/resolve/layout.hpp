#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"
#include "resolve/preset.hpp"

namespace moeconf {

/// Gives each role the instances, nodes per instance and devices per node that the spec leaves
/// open. `preset` may be null. Returns false after an error.
bool resolveLayout(Deployment& deployment, const Count& nodes, const Preset* preset,
                   Findings& findings);

}  // namespace moeconf
