#pragma once

#include "sizing/weights.hpp"

// Whether a role fits in the memory of its devices. docs/sizing.md gives the formulas.
namespace moeconf {

enum class Verdict { Fits, Tight, DoesNotFit, Unknown };
template <>
inline constexpr std::array<std::string_view, 4> kNames<Verdict> = {"fits", "tight", "does-not-fit",
                                                                    "unknown"};

/// How much memory is left beside the weights and one request of the longest length, which the
/// engine needs to start. More is later in the list.
enum class Headroom {
  None,
  /// None by the estimate of the overhead, which alone gives no error.
  Doubtful,
  Tight,
  Ample,
};

/// The memory of one device of one role, in bytes. If the verdict is `Unknown`, only
/// `unknownBecause` is set.
struct MemoryEstimate {
  Verdict verdict = Verdict::Unknown;
  /// The missing fact, such as "the model's shape".
  std::string unknownBecause;

  /// The memory that the runtime can see.
  double visible = 0;
  /// The memory fraction times `visible`. If the cache size is fixed, this is all of `visible`.
  double limit = 0;
  double weights = 0;
  double overhead = 0;
  /// What is left for the cache. It may be negative.
  double kvBudget = 0;
  /// If sp or cp spreads a request over several devices, this is one device's part.
  double kvBytesPerToken = 0;
  /// What the longest request takes besides, for the states and windows of layers that have them.
  double kvBytesPerRequest = 0;

  /// The length that must fit for the engine to start, and its cache on this device.
  Int requestTokens = 0;
  double requestBytes = 0;

  /// The longest request that fits. Without states or windows, one dp group holds as many tokens
  /// of any requests.
  Int kvTokens = 0;
  /// The requests of `requestTokens` that one instance holds at once.
  Int concurrentRequests = 0;

  /// An unknown verdict counts as ample, because no rule reports it.
  Headroom headroom() const;
};

/// Uses the role's degrees and not its node count, so it also works for scripts that name no hosts.
MemoryEstimate estimateMemory(const Deployment& deployment, const Role& role);
MemoryEstimate estimateMemory(const Instance& instance);

/// Only `MemoryEstimate::kvBudget`, for the instance's heaviest stage.
double cacheBudgetBytes(const Instance& instance, const Stage& stage);

/// What takes memory, or may, and is not in the estimate. Each is a phrase for a message.
Strings uncountedParts(const Deployment& deployment, const Role& role);

}  // namespace moeconf
