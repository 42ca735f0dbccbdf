#pragma once

#include "pipeline/check.hpp"

namespace moeconf {

/// The shortest spec that we can find which renders the values of these engine files. `flags`
/// supplies what they do not tell. Absent after an error.
Node importSpec(const Subject& subject, const Node& flags, const Workspace& workspace,
                Findings& findings);

}  // namespace moeconf
