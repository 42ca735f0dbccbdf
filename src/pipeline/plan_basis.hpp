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
};

/// Adds a note for each value that it assumes. Nothing after an error.
std::optional<PlanBasis> planBasis(Node spec, const Workspace& workspace, Findings& findings);

}  // namespace moeconf
