#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

/// Removes the keys of a draft spec that change nothing in what it renders.
void shortenSpec(Node& spec, const Workspace& workspace);

}  // namespace moeconf
