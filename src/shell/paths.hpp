#pragma once

#include "shell/assumptions.hpp"
#include "shell/variables.hpp"

namespace moeconf::shell {

/// Follows the ways through a script. Where a condition is not known, one way waits while the other
/// is read. Where ways meet again, only what they agree on stays known.
class Paths {
 public:
  /// The ways that wait to go on at one place.
  class Waiting {
   public:
    bool hasAny() const { return variables_.has_value(); }

   private:
    friend class Paths;

    std::optional<Variables::Snapshot> variables_;
    Truth status_;
  };

  explicit Paths(Variables& variables) : variables_(variables) {}

  /// False where no way leads, as after `exit`.
  bool isAlive = true;
  /// Whether the last command succeeded.
  Truth status = true;

  /// The present way ends here, and goes on at `place`.
  void leaveFor(Waiting& place);
  /// The same by the last command's status. If that is not known, it goes on at both places.
  void divide(Waiting& afterSuccess, Waiting& afterFailure);
  /// The ways that wait at `place` join the present one.
  void arriveFrom(Waiting& place);

 private:
  Variables& variables_;
};

}  // namespace moeconf::shell
