#pragma once

#include "pipeline/check.hpp"
#include "pipeline/patch.hpp"

namespace moeconf {

/// Adds to a draft spec's `patch` what still differs between its rendered files and the user's.
void addPatch(Node& spec, const Subject& subject, const Files& rendered, PatchScope scope);

}  // namespace moeconf
