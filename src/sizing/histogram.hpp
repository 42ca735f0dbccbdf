#pragma once

#include <deque>

#include "sizing/trace.hpp"

namespace moeconf {

/// Counts each length, so that percentiles are exact and memory does not grow with the number of
/// requests.
class Histogram {
 public:
  /// False if there are too many different lengths above a million to keep. `length` is not
  /// negative.
  bool add(Int length);
  Int count() const { return count_; }
  Int countAbove(Int limit) const;
  /// By nearest rank. Needs at least one length.
  LengthSummary summary() const;

 private:
  /// Calls `action(length, count)` by rising length.
  template <class Action>
  void forEach(Action action) const;

  /// By length. A deque grows without holding two copies.
  std::deque<Int> usual_;
  std::map<Int, Int> huge_;
  Int count_ = 0;
};

}  // namespace moeconf
