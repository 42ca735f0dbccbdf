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

/// The unknown value for what a side lacks the file for, such as its environment.
Node notGiven();
bool isNotGiven(const Node& value);
/// True for the unknown value that stands for what such files have no place for.
bool isNotInFiles(const Node& value);

/// Removes empty maps, which mean nothing.
void pruneEmpty(Node& tree);

}  // namespace moeconf
