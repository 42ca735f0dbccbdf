#pragma once

#include "document/origin.hpp"
#include "document/text.hpp"

namespace moeconf {

/// The paths under the spec's `extends`, as `normalPath` gives them. A spec that is named here is a
/// base, and need not be complete by itself.
Strings parentsOf(const SourcePtr& spec);

}  // namespace moeconf
