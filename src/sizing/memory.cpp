#include "sizing/memory.hpp"

#include <cmath>

#include "document/reader.hpp"
#include "sizing/cache.hpp"
#include "sizing/weights.hpp"

namespace moeconf {
namespace {

double hcclBufferBytes(const Instance& instance) {
  constexpr double kUsualMiB = 1024;
  const double configured =
      std::max(instance.tuning.hcclBufferMiB.value_or(kUsualMiB), 0.0) * kMebibyte;
  if (instance.epLevel != 2) {
    return configured;
  }
  // MindIE raises a buffer that is too small to dispatch a full batch.
  const double experts = real(instance.shape.experts) + real(instance.tuning.redundantExperts);
  const double requests = std::ceil(real(instance.batchLimit) / real(instance.devices()));
  return std::max(configured, 4 * real(instance.shape.hidden) * experts * requests);
}

double overheadBytes(const Instance& instance) {
  const Calibration& fit = instance.calibration;
  if (fit.overheadGiB) {
    return *fit.overheadGiB * kGibibyte;
  }
  const double runtime = instance.devices() == 1 && instance.pp == 1
                             ? fit.singleDeviceRuntimeGiB * kGibibyte
                             : fit.runtimeGiB * kGibibyte + 2 * hcclBufferBytes(instance);
  const double stepValues = real(instance.shape.hidden) * real(instance.stepTokens);
  const double activations = fit.activationBytes * stepValues / real(instance.tp * instance.cp);
  if (instance.epLevel != 1) {
    return runtime + activations;
  }
  // Each device gathers the tokens of all dp groups and copies them once for each chosen expert.
  const double copies = real(instance.dp * instance.shape.expertsPerToken) * instance.routedShare;
  return runtime + activations + kBf16Bytes * stepValues * copies;
}

}  // namespace

MemoryEstimate estimateMemory(const Instance& instance) {
  const std::optional<double>& fixedCache = instance.tuning.fixedCacheBytes;
  const Stage stage = heaviestStage(instance);
  const Int reserved = reservedTokens(instance, instance.requestTokens);
  MemoryEstimate memory;
  memory.visible = instance.hardware.visibleBytes;
  memory.limit = instance.memoryFraction * memory.visible;
  memory.weights = stage.weightBytes;
  memory.overhead = overheadBytes(instance);
  memory.kvBudget = fixedCache.value_or(memory.limit - memory.weights - memory.overhead);
  memory.kvBytesPerToken =
      real(stage.layers) * cacheEntry(instance).bytes() / real(instance.cacheSpread());
  memory.requestTokens = instance.requestTokens;
  memory.requestBytes = real(reserved) * memory.kvBytesPerToken;
  memory.kvTokens = tokensWithin(instance, memory.kvBudget, memory.kvBytesPerToken);
  memory.concurrentRequests = memory.kvTokens / reserved * instance.dp;

  const double cache = fixedCache.value_or(memory.requestBytes);
  const double spare = memory.limit - memory.weights - cache;
  if (spare < 0 || memory.requestBytes > cache) {
    memory.verdict = Verdict::DoesNotFit;
  } else {
    const bool safe = spare - memory.overhead >= instance.calibration.marginGiB * kGibibyte;
    memory.verdict = safe ? Verdict::Fits : Verdict::Tight;
  }
  return memory;
}

MemoryEstimate estimateMemory(const Deployment& deployment, const Role& role) {
  const auto [instance, missing] = readInstance(deployment, role);
  return instance ? estimateMemory(*instance) : MemoryEstimate{.unknownBecause = missing};
}

}  // namespace moeconf
