#pragma once

#include "resolve/preset.hpp"

namespace moeconf {

/// The sizes that one role may have.
struct SizeChoices {
  /// Set if the spec fixes the number of instances.
  std::optional<Int> instances;
  Int mostInstances = 0;
  /// The possible nodes per instance, in rising order.
  std::vector<Int> instanceSizes;
  /// Set if every host is pinned to a role: the number that is pinned to this one.
  std::optional<Int> pinnedHosts;

  /// Whether the spec leaves a choice.
  bool isOpen() const { return !instances || instanceSizes.size() > 1; }
  bool allows(const RoleSize& size) const;
  /// The size that fills exactly this many nodes with the smallest instances.
  std::optional<RoleSize> fill(Int nodes) const;
};

/// Divides the nodes between the two roles. It prefers the decode share that is nearest to half,
/// then the smaller decode share, then smaller instances. The manual promises this order, and a
/// change to it would move running deployments.
std::optional<Split> findSplit(Int nodes, const SizeChoices& prefill, const SizeChoices& decode);

}  // namespace moeconf
