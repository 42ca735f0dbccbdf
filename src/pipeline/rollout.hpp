#pragma once

#include "pipeline/diff.hpp"

// From the changes between two deployments to what each host must do.
namespace moeconf {

/// What a rollout needs of one side.
struct RolloutSide {
  explicit RolloutSide(const Subject& subject);

  const Files& files;
  bool isSpec;
  /// Only its engine, roles and hosts are set.
  Deployment deployment;
};

/// Fills `difference.rollout`. The hosts' files also show where a change needs less than a restart,
/// or a scale step more, and this then corrects the actions.
void planRollout(const RolloutSide& before, const RolloutSide& after, Difference& difference);

}  // namespace moeconf
