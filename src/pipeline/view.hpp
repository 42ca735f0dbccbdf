#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// What `resolve` prints. Values keep their origins.
Node deploymentTree(const Deployment& deployment);

/// What `presets` prints.
Node presetsTree(const Presets& presets);

/// Follows a path with dots. A key may have any spelling, and a list item is named by its index.
const Node& valueAt(const Node& tree, std::string_view path);

}  // namespace moeconf
