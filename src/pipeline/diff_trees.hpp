#pragma once

#include "pipeline/diff.hpp"

namespace moeconf {

/// Compares two trees of `meaningOf`. Each change needs a restart, as far as the trees tell.
Difference compareMeanings(const Node& before, const Node& after);

}  // namespace moeconf
