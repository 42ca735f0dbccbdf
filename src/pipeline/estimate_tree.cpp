// An estimate as the tree that `estimate --format json` prints.
#include <cmath>

#include "pipeline/estimate.hpp"

namespace moeconf {
namespace {

// The decimals of each kind of figure. More would claim more precision than the method has.
constexpr int kUsualDecimals = 2;
constexpr int kMeanLengthDecimals = 1;
constexpr int kCacheBudgetDecimals = 3;
constexpr int kCostDecimals = 4;
/// A share of a trace, and the price of a million tokens, may be very small.
constexpr int kSmallFigureDecimals = 6;

Node rounded(double value, int decimals = kUsualDecimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale;
}

Node roundedIfKnown(const std::optional<double>& value, int decimals = kUsualDecimals) {
  if (!value) {
    return {};
  }
  return rounded(*value, decimals);
}

Node integerIfWhole(double value) {
  // Below this, a double holds every integer exactly.
  constexpr double kExactIntegerLimit = 1e15;

  if (value == std::floor(value) && value < kExactIntegerLimit) {
    return static_cast<Int>(value);
  }
  return rounded(value);
}

Node unknownMemoryTree(const MemoryEstimate& memory) {
  const Node none(Node::Kind::Null);
  return Node::object({{"weightsGiB", none},
                       {"kvBytesPerToken", none},
                       {"kvBudgetGiB", none},
                       {"kvTokens", none},
                       {"verdict", nameOf(memory.verdict)},
                       {"unknownBecause", "it lacks " + memory.unknownBecause}});
}

Node memoryTree(const MemoryEstimate& memory, const Strings& uncounted) {
  if (memory.verdict == Verdict::Unknown) {
    return unknownMemoryTree(memory);
  }

  return Node::object({{"weightsGiB", rounded(memory.weights / kGibibyte)},
                       {"overheadGiB", rounded(memory.overhead / kGibibyte)},
                       {"limitGiB", rounded(memory.limit / kGibibyte)},
                       {"kvBytesPerToken", integerIfWhole(memory.kvBytesPerToken)},
                       {"kvBytesPerRequest", integerIfWhole(memory.kvBytesPerRequest)},
                       {"kvBudgetGiB", rounded(memory.kvBudget / kGibibyte, kCacheBudgetDecimals)},
                       {"kvTokens", memory.kvTokens},
                       {"longestRequest", memory.kvTokens},
                       {"concurrentRequests", memory.concurrentRequests},
                       {"verdict", nameOf(memory.verdict)},
                       {"notCounted", Node::array({uncounted.begin(), uncounted.end()})}});
}

Node speedTree(const SpeedEstimate& speed, const Strings& missed) {
  return Node::object({{"ttftMs", rounded(speed.ttftMs)},
                       {"tpotMs", rounded(speed.tpotMs)},
                       {"outputTokensPerSecond", rounded(speed.outputTokensPerSecond)},
                       {"concurrency", speed.concurrency},
                       {"limitedBy", nameOf(speed.limitedBy)},
                       {"prefillPerDecode", roundedIfKnown(speed.prefillPerDecode)},
                       {"missedTargets", Node::array({missed.begin(), missed.end()})}});
}

Node costTree(const Cost& cost) {
  constexpr double kHoursPerDay = 24;

  std::optional<double> days;
  if (cost.hours) {
    days = *cost.hours / kHoursPerDay;
  }

  return Node::object({{"perMillionOutputTokens",
                        roundedIfKnown(cost.perMillionOutputTokens, kSmallFigureDecimals)},
                       {"perHour", roundedIfKnown(cost.perHour, kCostDecimals)},
                       {"hours", roundedIfKnown(cost.hours, kCostDecimals)},
                       {"days", roundedIfKnown(days, kCostDecimals)},
                       {"total", roundedIfKnown(cost.total, kCostDecimals)}});
}

Node lengthsTree(const LengthSummary& lengths) {
  return Node::object({{"mean", rounded(lengths.mean, kMeanLengthDecimals)},
                       {"p50", lengths.p50},
                       {"p90", lengths.p90},
                       {"p99", lengths.p99},
                       {"max", lengths.longest}});
}

Node traceTree(const TraceSummary& trace, const std::vector<LengthLimit>& buckets) {
  Node turnedAway = Node::object();
  for (const LengthLimit& bucket : buckets) {
    const Int tooLong = trace.above.at(bucket.length);
    const double share = static_cast<double>(tooLong) / static_cast<double>(trace.requests);
    turnedAway.set(bucket.name, rounded(share, kSmallFigureDecimals));
  }

  return Node::object({{"requests", trace.requests},
                       {"input", lengthsTree(trace.input)},
                       {"output", lengthsTree(trace.output)},
                       {"total", lengthsTree(trace.total)},
                       {"turnedAway", std::move(turnedAway)}});
}

/// How far each figure can be trusted.
Node confidenceTree() {
  return Node::object({{"weightsGiB", "computed"},
                       {"kvBytesPerToken", "computed"},
                       {"kvBytesPerRequest", "computed"},
                       {"limitGiB", "computed"},
                       {"trace", "computed"},
                       {"overheadGiB", "estimated"},
                       {"kvBudgetGiB", "estimated"},
                       {"kvTokens", "estimated"},
                       {"longestRequest", "estimated"},
                       {"concurrentRequests", "estimated"},
                       {"speed", "rough"},
                       {"cost", "rough"}});
}

}  // namespace

Node estimateTree(const Deployment& deployment, const Demand& demand, const Estimate& estimate) {
  Node roles = Node::object();
  for (std::size_t i = 0; i < estimate.memory.size(); ++i) {
    const Role& role = deployment.roles[i];
    roles.set(role.name(), memoryTree(estimate.memory[i], uncountedParts(deployment, role)));
  }

  Node tree = Node::object({{"roles", std::move(roles)}, {"devices", estimate.devices}});
  if (estimate.speed) {
    tree.set("speed", speedTree(*estimate.speed, estimate.missed));
  }
  if (!estimate.noSpeedBecause.empty()) {
    tree.set("noSpeedBecause", estimate.noSpeedBecause);
  }
  if (estimate.cost.perHour || estimate.cost.hours) {
    tree.set("cost", costTree(estimate.cost));
  }
  if (demand.trace) {
    tree.set("trace", traceTree(*demand.trace, demand.buckets));
  }
  tree.set("confidence", confidenceTree());
  return tree;
}

}  // namespace moeconf
