#pragma once

#include "document/origin.hpp"
#include "document/text.hpp"
#include "moeconf/diagnostic.hpp"

namespace moeconf {

/// The paths under the spec's `extends`, as `normalPath` gives them. A spec that is named here is a
/// base, and need not be complete by itself.
Strings parentsOf(const SourcePtr& spec);

/// Whether a finding about a base says only that the specs which extend it must add something.
bool onlyMeansIncomplete(const Diagnostic& diagnostic);

}  // namespace moeconf
