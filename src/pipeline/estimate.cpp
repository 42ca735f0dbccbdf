#include "pipeline/estimate.hpp"

#include "rules/rules.hpp"

namespace moeconf {
namespace {

/// Why the speed model need not be asked.
std::optional<std::string> whyLoadCannotRun(const Deployment& deployment, const Load& load,
                                            const std::vector<MemoryEstimate>& memory) {
  const auto anyRoleIs = [&](Verdict verdict) {
    return std::ranges::find(memory, verdict, &MemoryEstimate::verdict) != memory.end();
  };
  if (anyRoleIs(Verdict::Unknown)) {
    return "memory is unknown";
  }
  if (anyRoleIs(Verdict::DoesNotFit)) {
    return "the model does not fit";
  }

  const Int requestTokens = load.inputTokens + load.outputTokens;
  for (const Role& role : deployment.roles) {
    if (role.maxSeqLen && requestTokens > *role.maxSeqLen) {
      return formatted("a request of {} tokens is longer than maxSeqLen, {}", requestTokens,
                       *role.maxSeqLen);
    }
  }
  return std::nullopt;
}

std::string whySpeedModelFailed(const Deployment& deployment) {
  const bool lacksARole = deployment.roles.size() == 1 && !deployment.isMixed();
  if (lacksARole) {
    return "only one role is known";
  }
  return "the cache has no room for one such request";
}

/// Sets the speed and the missed targets, or the reason why there is no speed.
void addSpeed(const Deployment& deployment, const Load& load, Estimate& result) {
  if (auto reason = whyLoadCannotRun(deployment, load, result.memory)) {
    result.noSpeedBecause = std::move(*reason);
    return;
  }

  result.speed = estimateSpeed(deployment, load);
  if (!result.speed) {
    result.noSpeedBecause = whySpeedModelFailed(deployment);
    return;
  }
  result.missed = missedTargets(deployment.workload, *result.speed);
}

Cost costOf(const Deployment& deployment, const Estimate& estimate, const Volume& volume) {
  constexpr double kSecondsPerHour = 3600;
  constexpr double kMillion = 1e6;

  Cost cost;
  if (deployment.pricePerDeviceHour) {
    cost.perHour = *deployment.pricePerDeviceHour * static_cast<double>(estimate.devices);
  }
  if (!estimate.speed) {
    return cost;
  }

  const double tokensPerHour =
      estimate.speed->outputTokensPerSecond * kSecondsPerHour * volume.utilization;
  if (cost.perHour) {
    cost.perMillionOutputTokens = *cost.perHour / tokensPerHour * kMillion;
  }
  if (volume.tokens) {
    cost.hours = *volume.tokens / tokensPerHour;
  }
  if (cost.hours && cost.perHour) {
    cost.total = *cost.hours * *cost.perHour;
  }
  return cost;
}

}  // namespace

Estimate estimate(const Deployment& deployment, const Demand& demand, const Volume& volume) {
  Estimate result;
  for (const Role& role : deployment.roles) {
    result.memory.push_back(estimateMemory(deployment, role));
    result.devices += role.instances.valueOr(1) * instanceDevices(deployment, role).valueOr(0);
  }

  if (demand.load) {
    addSpeed(deployment, *demand.load, result);
  }
  result.cost = costOf(deployment, result, volume);
  return result;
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

}  // namespace moeconf
