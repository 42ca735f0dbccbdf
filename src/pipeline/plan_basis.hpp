#pragma once

#include "pipeline/demand.hpp"

namespace moeconf {

/// What a plan starts from.
struct PlanBasis {
  /// The user's spec, with the values that a plan needs and the user left out.
  Node spec;
  /// It has hardware and a model's shape, and no roles.
  Deployment deployment;
  /// It always has a load.
  Demand demand;
  /// The recipes whose tuning the layouts start from. Each may be null.
  const Preset* mixedRecipe = nullptr;
  const Preset* splitRecipe = nullptr;
};

/// Adds a note for each value that it assumes. Nothing after an error.
std::optional<PlanBasis> planBasis(Node spec, const Count& nodes, const Workspace& workspace,
                                   Findings& findings);

}  // namespace moeconf
