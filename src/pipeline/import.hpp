#pragma once

#include "pipeline/check.hpp"

namespace moeconf {

/// The shortest spec that we can find which renders the values of these engine files. `flags`
/// supplies what they do not tell. Absent after an error.
///
/// It starts from a draft that states every typed value. It renders the draft, adds what still
/// differs from the files, and then removes each key that changes nothing.
Node importSpec(const Subject& subject, const Node& flags, const Workspace& workspace,
                Findings& findings);

}  // namespace moeconf
