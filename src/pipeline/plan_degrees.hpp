#pragma once

#include "deployment/deployment.hpp"

namespace moeconf {

/// The degrees that are worth trying for an instance of this size, each set as a role's section of
/// a spec. The rules decide which of them are valid. `base` must have the model's shape.
std::vector<Node> sectionsToTry(RoleKind kind, Int nodes, Int devicesPerNode,
                                std::optional<Int> askedCp, const Deployment& base);

bool isPowerOfTwo(Int number);

}  // namespace moeconf
