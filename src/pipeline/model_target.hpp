#pragma once

#include <array>

#include "document/node.hpp"

namespace moeconf {

inline constexpr std::array<std::string_view, 3> kTargetKeys{"/engine", "/engineVersion",
                                                             "/model/quantization"};

/// What `init` and `plan` assume for a spec's `model.id`, under those keys: the format of its first
/// recipe, and an engine and a release that have it where the defaults are not known to. The spec's
/// own values are taken into account, and count for more.
Node targetOfModel(const Node& spec);

}  // namespace moeconf
