#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"
#include "resolve/preset.hpp"

namespace moeconf {

/// The role as the spec gives it.
Role roleFromSpec(const Node& spec, RoleKind kind);

/// Fills what the spec leaves open in a role whose size is settled. A value comes from the preset,
/// or else is derived from the others. A given value is never changed. `preset` may be null.
void resolveValues(Role& role, const Node& spec, const Deployment& deployment, const Preset* preset,
                   Findings& findings);

}  // namespace moeconf
