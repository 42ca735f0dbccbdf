#include "sizing/memory.hpp"

#include <cmath>

#include "document/reader.hpp"
#include "sizing/cache.hpp"
#include "sizing/weights.hpp"

namespace moeconf {
namespace {

/// The buffer that an all-to-all dispatch of a full batch needs.
double dispatchBufferBytes(const Instance& instance) {
  // For each request, each expert and each channel of the hidden size.
  constexpr double kBytesPerChannel = 4;

  const double experts = real(instance.shape.experts) + real(instance.tuning.redundantExperts);
  const double requestsPerDevice = std::ceil(real(instance.batchLimit) / real(instance.devices()));
  return kBytesPerChannel * real(instance.shape.hidden) * experts * requestsPerDevice;
}

double hcclBufferBytes(const Instance& instance) {
  constexpr double kUsualBufferMiB = 1024;
  const double configuredMiB = instance.tuning.hcclBufferMiB.value_or(kUsualBufferMiB);
  const double configuredBytes = std::max(configuredMiB, 0.0) * kMebibyte;

  // The runtime enlarges a buffer that is too small for its dispatch.
  if (instance.epLevel == EpLevel::AllToAll) {
    return std::max(configuredBytes, dispatchBufferBytes(instance));
  }
  return configuredBytes;
}

/// What the runtime keeps for itself, whatever a step computes.
double runtimeBytes(const Instance& instance) {
  // HCCL allocates one buffer for sending and one for receiving.
  constexpr double kHcclBuffers = 2;
  const Calibration& calibration = instance.calibration;

  const bool isSingleDevice = instance.devices() == 1 && instance.pp == 1;
  if (isSingleDevice) {
    return calibration.singleDeviceRuntimeGiB * kGibibyte;
  }

  const double prefillGiB = instance.kind == RoleKind::Decode ? 0 : calibration.prefillGiB;
  return (calibration.runtimeGiB + prefillGiB) * kGibibyte +
         kHcclBuffers * hcclBufferBytes(instance);
}

/// The values in the hidden states of the largest step of one dp group.
double valuesPerStep(const Instance& instance) {
  return real(instance.shape.hidden) * real(instance.stepTokens);
}

double stepActivationBytes(const Instance& instance) {
  const double groupDevices = real(instance.tp * instance.cp);
  return instance.calibration.activationBytes * valuesPerStep(instance) / groupDevices;
}

/// With all-gather, each device receives the tokens of all dp groups, and copies each token once
/// for each of its experts.
double gatheredTokenBytes(const Instance& instance) {
  if (instance.epLevel != EpLevel::AllGather) {
    return 0;
  }

  const double copies =
      real(instance.dp * instance.shape.expertsPerToken) * instance.routedFraction;
  return kBf16Bytes * valuesPerStep(instance) * copies;
}

double overheadBytes(const Instance& instance) {
  if (const std::optional<double> measuredGiB = instance.calibration.overheadGiB) {
    return *measuredGiB * kGibibyte;
  }
  return runtimeBytes(instance) + stepActivationBytes(instance) + gatheredTokenBytes(instance);
}

/// The overhead is only an estimate, so it alone never gives `DoesNotFit`.
Verdict verdictOf(const Instance& instance, const MemoryEstimate& memory) {
  const double cacheBytes = instance.tuning.fixedCacheBytes.value_or(memory.requestBytes);
  const double spareBytes = memory.limit - memory.weights - cacheBytes;
  const bool cacheIsTooSmall = memory.requestBytes > cacheBytes;
  if (spareBytes < 0 || cacheIsTooSmall) {
    return Verdict::DoesNotFit;
  }

  const double marginBytes = instance.calibration.marginGiB * kGibibyte;
  return spareBytes - memory.overhead >= marginBytes ? Verdict::Fits : Verdict::Tight;
}

}  // namespace

Headroom MemoryEstimate::headroom() const {
  if (verdict == Verdict::DoesNotFit) {
    return Headroom::None;
  }
  if (kvTokens < requestTokens) {
    return Headroom::Doubtful;
  }
  return verdict == Verdict::Tight ? Headroom::Tight : Headroom::Ample;
}

double cacheBudgetBytes(const Instance& instance, const Stage& stage) {
  const double limit = instance.memoryFraction * instance.hardware.visibleBytes;
  return instance.tuning.fixedCacheBytes.value_or(limit - stage.weightBytes -
                                                  overheadBytes(instance));
}

MemoryEstimate estimateMemory(const Instance& instance) {
  const Stage stage = heaviestStage(instance, weightsOf(instance));
  const CacheLayout cache(instance, stage);

  MemoryEstimate memory;
  memory.visible = instance.hardware.visibleBytes;
  memory.limit = instance.memoryFraction * memory.visible;
  memory.weights = stage.weightBytes;
  memory.overhead = overheadBytes(instance);

  memory.kvBudget = cacheBudgetBytes(instance, stage);
  memory.kvBytesPerToken = cache.bytesPerToken();
  memory.kvBytesPerRequest = cache.fixedBytes(instance.requestTokens);
  memory.kvTokens = cache.longestRequest(memory.kvBudget);

  memory.requestTokens = instance.requestTokens;
  memory.requestBytes = cache.requestBytes(instance.requestTokens);
  memory.concurrentRequests =
      cache.requestsWithin(memory.kvBudget, instance.requestTokens) * instance.dp;

  memory.verdict = verdictOf(instance, memory);
  return memory;
}

MemoryEstimate estimateMemory(const Deployment& deployment, const Role& role) {
  const InstanceReading reading = readInstance(deployment, role);
  if (!reading.instance) {
    return {.unknownBecause = reading.missing};
  }
  return estimateMemory(*reading.instance);
}

Strings uncountedParts(const Deployment& deployment, const Role& role) {
  Strings parts;

  Strings keys;
  for (const std::string& key : deployment.model.weights.unreadKeys) {
    keys.push_back(inQuotes(key));
  }
  if (!keys.empty()) {
    parts.push_back(
        formatted("the memory that depends on {} in the model's config.json", listed(keys, "and")));
  }

  // An MTP layer may be stored in a folder of its own, and is counted.
  const Text& method = role.speculativeMethod;
  const bool hasMtpLayer = deployment.model.shape && deployment.model.shape->mtpLayers > 0;
  const bool draftsByMtp = hasMtpLayer && method && isMtpMethod(*method);
  const bool hasDraftWeights = role.paths.draftWeights.given() || (method && *method == "dspark");
  if (role.mtp.is(true) && hasDraftWeights && !draftsByMtp) {
    parts.emplace_back("the memory of the draft model's weights and cache");
  }
  return parts;
}

}  // namespace moeconf
