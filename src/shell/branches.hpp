#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace moeconf::shell {

using BranchId = std::size_t;

/// The parts of a script that may not run, or may run many times: the arms of `if` and `case`,
/// loops, subshells, and what follows `&&` or `||`. A value that is set in a branch is certain only
/// while that branch is open.
class Branches {
 public:
  /// The script itself, which is always open.
  static constexpr BranchId kTopLevel = 0;

  BranchId current() const { return open_.back(); }
  bool isOpen(BranchId branch) const { return std::ranges::binary_search(open_, branch); }

  void enter() { open_.push_back(++newest_); }

  void leave() {
    if (current() != kTopLevel) {
      open_.pop_back();
    }
  }

  /// Leaves one arm of an `if` or a `case`, and enters the next.
  void enterNextArm() {
    leave();
    enter();
  }

 private:
  /// Outermost first, which is also ascending order.
  std::vector<BranchId> open_{kTopLevel};
  BranchId newest_ = kTopLevel;
};

}  // namespace moeconf::shell
