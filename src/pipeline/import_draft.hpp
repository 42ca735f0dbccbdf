#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// A spec that states every typed value of a deployment that was read from files. Absent, after
/// reporting it, if neither the files nor `flags` tell its size or hardware.
Node draftSpec(const Deployment& read, const Node& flags, const Presets& presets,
               Findings& findings);

}  // namespace moeconf
