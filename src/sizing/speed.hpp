#pragma once

#include "deployment/deployment.hpp"

// Latency and throughput under a steady load. docs/sizing.md gives the method and its accuracy.
namespace moeconf {

/// A steady stream of requests of one size.
struct Load {
  Int inputTokens = 0;
  Int outputTokens = 0;
  /// The concurrent requests that clients send to the whole deployment. Without it, they send as
  /// many as the deployment can serve within the targets.
  std::optional<Int> concurrency;
  std::optional<double> tpotTargetMs;
  std::optional<double> ttftTargetMs;
};

enum class Phase { Prefill, Decode };
template <>
inline constexpr std::array<std::string_view, 2> kNames<Phase> = {"prefill", "decode"};

/// What one instance of a role can do if it always has enough requests. `plan` calculates this once
/// for each shape of instance, and then tries many combinations of them.
struct InstanceSpeed {
  // For prefill and mixed roles.

  /// A prefill role's is the least that any client sees: with no queue and no KV transfer. A mixed
  /// role's is what clients see at `concurrency`.
  double ttftMs = 0;
  double promptsPerSecond = 0;

  // For decode and mixed roles.

  /// The most requests that the cache, the batch limit and the targets allow. It is 1 if even one
  /// request misses a target.
  Int concurrency = 0;
  /// Both are what clients see at that concurrency.
  double tpotMs = 0;
  double outputTokensPerSecond = 0;
};

/// What clients see, on average. Each sends its next request when the last is done, so
/// throughput x (TTFT + output tokens x TPOT) = clients x output tokens.
struct SpeedEstimate {
  double ttftMs = 0;
  double tpotMs = 0;
  double outputTokensPerSecond = 0;
  /// The requests that are served at once. Those of further clients wait, which adds to TTFT.
  Int concurrency = 0;
  Phase limitedBy = Phase::Decode;
  /// In a prefill/decode deployment, the prefill instances that keep one decode instance busy.
  std::optional<double> prefillPerDecode;
};

/// Returns nothing if the role's memory is unknown, or if not even one request of this load fits.
std::optional<InstanceSpeed> instanceSpeed(const Deployment& deployment, const Role& role,
                                           const Load& load);

/// Returns nothing in the same cases, and if a prefill/decode deployment lacks one of its roles. A
/// role whose `instances` is unknown counts as one instance.
std::optional<SpeedEstimate> estimateSpeed(const Deployment& deployment, const Load& load);

}  // namespace moeconf
