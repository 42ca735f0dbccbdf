#include "pipeline/estimate.hpp"

#include <cmath>

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

constexpr double kSecondsPerHour = 3600;
constexpr double kHoursPerDay = 24;

/// More digits would claim more than the method can.
Node rounded(double value, int decimals = 2) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale;
}

Node roundedIf(const std::optional<double>& value, int decimals) {
  return value ? rounded(*value, decimals) : Node();
}

Node memoryTree(const MemoryEstimate& memory) {
  if (memory.verdict == Verdict::Unknown) {
    const Node none(Node::Kind::Null);
    return Node::object({{"weightsGiB", none},
                         {"kvBytesPerToken", none},
                         {"kvBudgetGiB", none},
                         {"kvTokens", none},
                         {"verdict", nameOf(memory.verdict)},
                         {"unknownBecause", "it lacks " + memory.unknownBecause}});
  }
  const bool whole =
      memory.kvBytesPerToken == std::floor(memory.kvBytesPerToken) && memory.kvBytesPerToken < 1e15;
  return Node::object({{"weightsGiB", rounded(memory.weights / kGibibyte)},
                       {"overheadGiB", rounded(memory.overhead / kGibibyte)},
                       {"limitGiB", rounded(memory.limit / kGibibyte)},
                       {"kvBytesPerToken", whole ? Node(static_cast<Int>(memory.kvBytesPerToken))
                                                 : rounded(memory.kvBytesPerToken)},
                       {"kvBudgetGiB", rounded(memory.kvBudget / kGibibyte, 3)},
                       {"kvTokens", memory.kvTokens},
                       {"longestRequest", memory.kvTokens},
                       {"concurrentRequests", memory.concurrentRequests},
                       {"verdict", nameOf(memory.verdict)}});
}

Node traceTree(const Demand& demand) {
  const TraceSummary& trace = *demand.trace;
  const auto lengths = [](const LengthSummary& summary) {
    return Node::object({{"mean", rounded(summary.mean, 1)},
                         {"p50", summary.p50},
                         {"p90", summary.p90},
                         {"p99", summary.p99},
                         {"max", summary.longest}});
  };
  Node shares = Node::object();
  for (const auto& [name, length] : demand.buckets) {
    shares.set(name, rounded(static_cast<double>(trace.above.at(length)) /
                                 static_cast<double>(trace.requests),
                             6));
  }
  return Node::object({{"requests", trace.requests},
                       {"input", lengths(trace.input)},
                       {"output", lengths(trace.output)},
                       {"total", lengths(trace.total)},
                       {"turnedAway", shares}});
}

std::string whyNoSpeed(const Deployment& deployment, const Load& load,
                       const std::vector<MemoryEstimate>& memory) {
  const auto has = [&](Verdict verdict) {
    return std::ranges::count(memory, verdict, &MemoryEstimate::verdict) > 0;
  };
  if (has(Verdict::Unknown)) {
    return "memory is unknown";
  }
  if (has(Verdict::DoesNotFit)) {
    return "the model does not fit";
  }
  for (const Role& role : deployment.roles) {
    if (role.maxSeqLen && load.inputTokens + load.outputTokens > *role.maxSeqLen) {
      return formatted("a request of {} tokens is longer than maxSeqLen, {}",
                       load.inputTokens + load.outputTokens, *role.maxSeqLen);
    }
  }
  return {};
}

}  // namespace

Demand demandOf(const Deployment& deployment, const Workspace& workspace, Findings& findings) {
  const Workload& workload = deployment.workload;
  Demand demand;
  Count input = workload.inputTokens;
  Count output = workload.outputTokens;
  if (workload.trace) {
    for (const Preset* preset : workspace.presets.forTarget(
             defaultEngine().runtime->name,
             (deployment.hardware != nullptr ? deployment.hardware : hardwareFamilies().back())
                 ->family)) {
      if (preset->length) {
        demand.buckets.emplace_back(preset->bucket, *preset->length);
      }
    }
    if (!deployment.roles.empty() && deployment.roles.back().maxSeqLen) {
      demand.buckets.emplace_back("maxSeqLen", *deployment.roles.back().maxSeqLen);
    }
    std::vector<Int> limits;
    for (const auto& [name, length] : demand.buckets) {
      limits.push_back(length);
    }
    demand.trace = readTrace(workload.trace, limits, workspace.reader, findings);
    if (!demand.trace) {
      return demand;
    }
    input.fill(std::max<Int>(std::llround(demand.trace->input.mean), 1));
    output.fill(std::max<Int>(std::llround(demand.trace->output.mean), 1));
  }
  if (input && output) {
    demand.load = Load{*input, *output, workload.concurrency.value, workload.tpotMs.value};
  } else if (input.given() != output.given()) {
    findings.add("missing-value", {input, output},
                 "a workload needs both inputTokens and outputTokens, or a trace");
  }
  return demand;
}

Strings missedTargets(const Workload& workload, const SpeedEstimate& speed) {
  Strings missed;
  if (workload.ttftMs && speed.ttftMs > *workload.ttftMs) {
    missed.emplace_back("ttftMs");
  }
  if (workload.tpotMs && speed.tpotMs > *workload.tpotMs) {
    missed.emplace_back("tpotMs");
  }
  if (workload.outputTokensPerSecond.above(speed.outputTokensPerSecond)) {
    missed.emplace_back("outputTokensPerSecond");
  }
  if (workload.concurrency.above(speed.concurrency)) {
    missed.emplace_back("concurrency");
  }
  return missed;
}

Estimate estimate(const Deployment& deployment, const Demand& demand, const Volume& volume) {
  Estimate result;
  for (const Role& role : deployment.roles) {
    result.memory.push_back(estimateMemory(deployment, role));
    result.devices += role.instances.valueOr(1) * instanceDevices(deployment, role).valueOr(0);
  }
  Cost& cost = result.cost;
  if (deployment.pricePerDeviceHour) {
    cost.perHour = *deployment.pricePerDeviceHour * static_cast<double>(result.devices);
  }
  if (!demand.load) {
    return result;
  }
  result.noSpeedBecause = whyNoSpeed(deployment, *demand.load, result.memory);
  if (!result.noSpeedBecause.empty()) {
    return result;
  }
  result.speed = estimateSpeed(deployment, *demand.load);
  if (!result.speed) {
    result.noSpeedBecause = deployment.roles.size() == 1 && !deployment.isMixed()
                                ? "only one role is known"
                                : "the cache has no room for one such request";
    return result;
  }
  result.missed = missedTargets(deployment.workload, *result.speed);
  const double tokensPerHour =
      result.speed->outputTokensPerSecond * kSecondsPerHour * volume.utilization;
  if (cost.perHour) {
    cost.perMillionOutputTokens = *cost.perHour / tokensPerHour * 1e6;
  }
  if (volume.tokens) {
    cost.hours = *volume.tokens / tokensPerHour;
  }
  if (cost.hours && cost.perHour) {
    cost.total = *cost.hours * *cost.perHour;
  }
  return result;
}

Node estimateTree(const Deployment& deployment, const Demand& demand, const Estimate& estimate) {
  Node roles = Node::object();
  for (std::size_t i = 0; i < estimate.memory.size(); ++i) {
    roles.set(deployment.roles[i].name(), memoryTree(estimate.memory[i]));
  }
  Node tree = Node::object({{"roles", roles}, {"devices", estimate.devices}});
  if (const auto& speed = estimate.speed) {
    tree.set("speed",
             Node::object({{"ttftMs", rounded(speed->ttftMs)},
                           {"tpotMs", rounded(speed->tpotMs)},
                           {"outputTokensPerSecond", rounded(speed->outputTokensPerSecond)},
                           {"concurrency", speed->concurrency},
                           {"limitedBy", nameOf(speed->limitedBy)},
                           {"prefillPerDecode", roundedIf(speed->prefillPerDecode, 2)},
                           {"missedTargets",
                            Node::array({estimate.missed.begin(), estimate.missed.end()})}}));
  }
  if (!estimate.noSpeedBecause.empty()) {
    tree.set("noSpeedBecause", estimate.noSpeedBecause);
  }
  const Cost& cost = estimate.cost;
  if (cost.perHour || cost.hours) {
    tree.set("cost",
             Node::object({{"perMillionOutputTokens", roundedIf(cost.perMillionOutputTokens, 6)},
                           {"perHour", roundedIf(cost.perHour, 4)},
                           {"hours", roundedIf(cost.hours, 4)},
                           {"days", cost.hours ? rounded(*cost.hours / kHoursPerDay, 4) : Node()},
                           {"total", roundedIf(cost.total, 4)}}));
  }
  if (demand.trace) {
    tree.set("trace", traceTree(demand));
  }
  tree.set("confidence", Node::object({{"weightsGiB", "computed"},
                                       {"kvBytesPerToken", "computed"},
                                       {"limitGiB", "computed"},
                                       {"trace", "computed"},
                                       {"overheadGiB", "estimated"},
                                       {"kvBudgetGiB", "estimated"},
                                       {"kvTokens", "estimated"},
                                       {"longestRequest", "estimated"},
                                       {"concurrentRequests", "estimated"},
                                       {"speed", "rough"},
                                       {"cost", "rough"}}));
  return tree;
}

}  // namespace moeconf
