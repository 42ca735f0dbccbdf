#pragma once

#include <set>

#include "runtimes/vllm/process.hpp"

namespace moeconf::vllm {

/// Runs the tables' rules on the flags that place a process. A deployment may have thousands of
/// processes, so of those that differ only in their ranks and ports it looks at the first.
class PlacementChecker {
 public:
  explicit PlacementChecker(Findings& findings) : findings_(findings) {}

  /// `role` is what the process runs.
  void check(const Process& process, const Deployment& deployment, const Role& role);

 private:
  /// The role's own place, then which placement flags are given, and the local ranks and nodes.
  using Form = std::tuple<const Source*, std::uint32_t, RoleKind, unsigned, Int, Int>;

  Findings& findings_;
  std::set<Form> seen_;
};

}  // namespace moeconf::vllm
