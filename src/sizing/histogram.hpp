#pragma once

#include <deque>
#include <map>

#include "sizing/trace.hpp"

namespace moeconf {

/// Counts how often each length occurs. Percentiles are exact, and memory does not grow with the
/// number of requests.
class Histogram {
 public:
  /// Returns false if there are too many different lengths above a million to keep. `length` must
  /// not be negative.
  bool add(Int length);

  Int count() const { return count_; }
  Int countAbove(Int limit) const;

  /// Percentiles use the nearest-rank method. There must be at least one length.
  LengthSummary summary() const;

 private:
  /// Calls `action(length, count)` in order of length. A count may be 0.
  template <class Action>
  void forEach(Action action) const;

  /// Indexed by length. Unlike a vector, a deque grows without holding two copies.
  std::deque<Int> usualLengths_;
  std::map<Int, Int> hugeLengths_;
  Int count_ = 0;
};

}  // namespace moeconf
