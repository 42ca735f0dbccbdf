#pragma once

#include "launch/file.hpp"

namespace moeconf {

/// Applies the spec's `patch`, and checks that what it leaves can be printed. A name without a
/// folder also means each host's file of that name. `allWritten` says whether a name that matches
/// no file is a mistake.
void applyPatch(const Node& patch, Files& files, bool allWritten, Findings& findings);

}  // namespace moeconf
