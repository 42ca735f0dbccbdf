#pragma once

#include "deployment/deployment.hpp"

namespace moeconf {

/// A steady load.
struct Load {
  Int inputTokens = 0;
  Int outputTokens = 0;
  /// Requests offered to the whole deployment; without it, as many as it can hold within
  /// `tpotTargetMs`.
  std::optional<Int> concurrency;
  std::optional<double> tpotTargetMs;
};

enum class Phase { Prefill, Decode };
template <>
inline constexpr std::array<std::string_view, 2> kNames<Phase> = {"prefill", "decode"};

/// What one instance of a role can do, whatever the load offers. `plan` works these out once for
/// each shape of instance and combines them many times.
struct InstanceSpeed {
  /// Prefill and mixed roles: one prompt in each dp group with no queue, and prompts a second when
  /// busy.
  double ttftMs = 0;
  double promptsPerSecond = 0;
  /// Decode and mixed roles: the most requests in flight, by cache, batch limit and the TPOT
  /// target.
  Int concurrency = 0;
  /// At that concurrency, which is 1 if even that misses the target. Only the throughput counts
  /// serving losses.
  double tpotMs = 0;
  double outputTokensPerSecond = 0;
};

struct SpeedEstimate {
  double ttftMs = 0;
  double tpotMs = 0;
  double outputTokensPerSecond = 0;
  /// Requests being decoded at once.
  Int concurrency = 0;
  Phase limitedBy = Phase::Decode;
  /// Split roles: the prefill instances that would keep one decode instance busy.
  std::optional<double> prefillPerDecode;
};

/// Nothing where memory is unknown, or where not even one request of this load fits.
std::optional<InstanceSpeed> instanceSpeed(const Deployment& deployment, const Role& role,
                                           const Load& load);
/// As above, and nothing if one side of a split deployment is missing. A role whose `instances` is
/// unknown counts as one instance.
std::optional<SpeedEstimate> estimateSpeed(const Deployment& deployment, const Load& load);

}  // namespace moeconf
