#pragma once

#include "deployment/deployment.hpp"

namespace moeconf {

enum class MeaningScope {
  /// What any two engines can be compared by.
  TypedFields,
  /// Also the engine's own options, variables and settings.
  Everything,
};

/// A deployment that was read from files, as a tree that `diff` can compare. `Unknown` stands for
/// what the files do not tell.
Node meaningOf(Deployment deployment, MeaningScope scope);

/// Removes empty maps, which mean nothing.
void pruneEmpty(Node& tree);

}  // namespace moeconf
