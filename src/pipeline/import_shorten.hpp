#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

/// Whether the roles' sizes and the preset may be removed too. They must stay in a draft that has
/// been cut down.
enum class Sizes { Shorten, Keep };

/// Removes the keys of a draft spec that change nothing in what it renders.
void shortenSpec(Node& spec, Sizes sizes, const Workspace& workspace);

}  // namespace moeconf
