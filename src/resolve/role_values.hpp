#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// The role as the spec gives it.
Role roleFromSpec(const Node& spec, RoleKind kind);

/// Fills what the spec leaves open in a role whose size is settled: from the preset (which may be
/// null), and else by derivation. A given value is never changed.
void resolveValues(Role& role, const Node& spec, const Deployment& deployment, const Preset* preset,
                   Findings& findings);

}  // namespace moeconf
