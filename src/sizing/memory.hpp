#pragma once

#include "sizing/instance.hpp"

namespace moeconf {

inline constexpr double kGibibyte = 1024.0 * 1024 * 1024;

enum class Verdict { Fits, Tight, DoesNotFit, Unknown };
template <>
inline constexpr std::array<std::string_view, 4> kNames<Verdict> = {"fits", "tight", "does-not-fit",
                                                                    "unknown"};

/// One device of one role, in bytes. With the verdict `Unknown`, only `unknownBecause` is set.
struct MemoryEstimate {
  Verdict verdict = Verdict::Unknown;
  /// The missing fact, such as "the model's shape".
  std::string unknownBecause;
  double visible = 0;
  /// The memory fraction's share of `visible`; all of it where the cache size is fixed.
  double limit = 0;
  double weights = 0;
  double overhead = 0;
  /// May be negative.
  double kvBudget = 0;
  /// This device's share, where sp or cp spreads a request.
  double kvBytesPerToken = 0;
  /// The length that must fit for the engine to start, and its cache on this device.
  Int requestTokens = 0;
  double requestBytes = 0;
  /// What one dp group holds, which is also the longest request that fits.
  Int kvTokens = 0;
  /// Requests of `requestTokens` that one instance holds at once.
  Int concurrentRequests = 0;
};

/// Uses the role's degrees, not its node count, so it also serves scripts that do not tell their
/// hosts.
MemoryEstimate estimateMemory(const Deployment& deployment, const Role& role);
MemoryEstimate estimateMemory(const Instance& instance);

}  // namespace moeconf
