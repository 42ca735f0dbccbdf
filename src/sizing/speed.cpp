#include "sizing/speed.hpp"

#include <cmath>
#include <limits>

#include "sizing/cache.hpp"
#include "sizing/memory.hpp"
#include "sizing/step_time.hpp"

namespace moeconf {
namespace {

bool isUsableLength(Int tokens) {
  return tokens >= 1 && tokens <= kLargestLimit;
}

/// One instance that serves requests of one size.
class LoadedInstance {
 public:
  /// Returns nothing if the role's memory is unknown, or if one request does not fit.
  static std::optional<LoadedInstance> create(const Deployment& deployment, const Role& role,
                                              const Load& load) {
    const std::optional<Instance> instance = readInstance(deployment, role).instance;
    if (!instance || !isUsableLength(load.inputTokens) || !isUsableLength(load.outputTokens)) {
      return std::nullopt;
    }

    const Int cacheTokens = estimateMemory(*instance).kvTokens;
    const Int answerTokens = role.kind == RoleKind::Prefill ? 0 : load.outputTokens;
    if (cacheTokens < load.inputTokens + answerTokens) {
      return std::nullopt;
    }

    // A request takes blocks as it grows, so on average it holds half of its answer.
    const Int meanLength = load.inputTokens + answerTokens / 2;
    const Int cachedRequests = cacheTokens / reservedTokens(*instance, meanLength);
    return LoadedInstance(*instance, load, std::min(cachedRequests, instance->batchLimit));
  }

  /// With as many requests as the TPOT target allows.
  InstanceSpeed fullSpeed() const {
    if (instance_.kind == RoleKind::Prefill) {
      return prefillSpeed();
    }
    return speedAt(mostRequestsWithinTarget());
  }

  /// With `requests`, or with fewer if it cannot hold them all. Not for a prefill instance.
  InstanceSpeed speedWithUpTo(Int requests) const {
    return speedAt(std::min(requests, capacity()));
  }

  /// The time to decode one whole answer, including the cost of serving in each step.
  double answerSeconds(double tpotMs) const {
    const double servingPerToken = servingSecondsPerStep() / acceptedTokens(instance_);
    return real(load_.outputTokens) * (tpotMs / kMillisecondsPerSecond + servingPerToken);
  }

 private:
  LoadedInstance(const Instance& instance, const Load& load, Int groupCapacity)
      : instance_(instance),
        weights_(weightsOf(instance)),
        load_(load),
        groupCapacity_(groupCapacity) {}

  double promptTokens() const { return real(load_.inputTokens); }

  double servingSecondsPerStep() const {
    const double servingMs = real(instance_.shape.layers) * instance_.calibration.servingLayerMs;
    return servingMs / kMillisecondsPerSecond;
  }

  // Prefill.

  InstanceSpeed prefillSpeed() const {
    return {.ttftMs = ttftSeconds() * kMillisecondsPerSecond,
            .promptsPerSecond = promptsPerSecond()};
  }

  /// A step in which each dp group computes `prompts`. A number below 1 is a chunk of one prompt.
  double prefillStepSeconds(double prompts) const {
    const double requestsPerGroup = std::max(prompts, 1.0);
    const double fractionOfPrompt = std::min(prompts, 1.0);

    // On average, a token attends to half of the prompt.
    const Step step{.phase = Phase::Prefill,
                    .requests = requestsPerGroup * real(instance_.dp),
                    .newTokens = fractionOfPrompt * promptTokens(),
                    .context = promptTokens() / 2};
    return stepSeconds(instance_, weights_, step);
  }

  double chunksPerPrompt() const {
    if (!instance_.runtime.chunksPrefill) {
      return 1;
    }
    return std::ceil(promptTokens() / real(instance_.stepTokens));
  }

  double ttftSeconds() const {
    const double chunks = chunksPerPrompt();

    // The first chunk takes a whole step. Each later one ends one pipeline stage after it.
    const double steps = 1 + (chunks - 1) / real(instance_.pp);
    return prefillStepSeconds(1 / chunks) * steps;
  }

  /// In one dp group.
  double promptsPerStep() const {
    const double withinTokenLimit = real(instance_.stepTokens) / promptTokens();
    const double prompts = std::min(withinTokenLimit, real(groupCapacity_));
    if (instance_.runtime.chunksPrefill) {
      return prompts;
    }
    return std::max(std::floor(prompts), 1.0);
  }

  double promptsPerSecond() const {
    const double prompts = promptsPerStep();
    const double batchesAtOnce = real(instance_.dp * instance_.pp);
    return prompts * batchesAtOnce / (prefillStepSeconds(prompts) + servingSecondsPerStep());
  }

  // Decode.

  InstanceSpeed speedAt(Int concurrency) const {
    const double requests = real(concurrency);

    // A mixed instance also spends time on the prompts of these requests.
    InstanceSpeed speed;
    double promptSeconds = 0;
    if (instance_.kind == RoleKind::Mixed) {
      speed = prefillSpeed();
      promptSeconds = requests / speed.promptsPerSecond;
    }

    speed.concurrency = concurrency;
    speed.tpotMs = tpotMsAt(concurrency);
    speed.outputTokensPerSecond =
        requests * real(load_.outputTokens) / (answerSeconds(speed.tpotMs) + promptSeconds);
    return speed;
  }

  /// The most requests that the instance can decode at once.
  Int capacity() const {
    const Int withinTokenLimit = std::max<Int>(instance_.stepTokens / instance_.decodeTokens(), 1);
    return std::min(groupCapacity_, withinTokenLimit) * instance_.dp;
  }

  double tpotMsAt(Int concurrency) const {
    // Each pipeline stage works on its own part of the batch.
    const double requestsPerStage = std::max(real(concurrency) / real(instance_.pp), 1.0);
    const double meanLength = promptTokens() + real(load_.outputTokens) / 2;

    const Step step{.phase = Phase::Decode,
                    .requests = requestsPerStage,
                    .newTokens = real(instance_.decodeTokens()),
                    .context = meanLength};
    const double seconds = stepSeconds(instance_, weights_, step) / acceptedTokens(instance_);
    return seconds * kMillisecondsPerSecond;
  }

  /// A binary search. It returns 1 if even one request misses the target.
  Int mostRequestsWithinTarget() const {
    if (!load_.tpotTargetMs) {
      return capacity();
    }

    Int low = 1;
    Int high = capacity();
    while (low < high) {
      const Int middle = high - (high - low) / 2;
      if (tpotMsAt(middle) <= *load_.tpotTargetMs) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  Instance instance_;
  Weights weights_;
  Load load_;
  /// The requests that the cache and the batch limit allow in one dp group.
  Int groupCapacity_;
};

Int instancesOf(const Role& role) {
  return std::clamp<Int>(role.instances.valueOr(1), 1, kMaxNodes);
}

/// The concurrent requests that clients send. A load without a concurrency has no limit.
Int offeredRequests(const Load& load) {
  return std::max<Int>(load.concurrency.value_or(std::numeric_limits<Int>::max()), 1);
}

/// The speed of the busiest of `instances` that share the load.
InstanceSpeed decodeSpeedOf(const LoadedInstance& decoder, Int instances, const Load& load) {
  if (!load.concurrency) {
    return decoder.fullSpeed();
  }

  // This rounds up. `divideRoundingUp` would overflow for the largest concurrency.
  const Int requests = (offeredRequests(load) - 1) / instances + 1;
  return decoder.speedWithUpTo(requests);
}

}  // namespace

std::optional<InstanceSpeed> instanceSpeed(const Deployment& deployment, const Role& role,
                                           const Load& load) {
  const auto instance = LoadedInstance::create(deployment, role, load);
  if (!instance) {
    return std::nullopt;
  }
  return instance->fullSpeed();
}

std::optional<SpeedEstimate> estimateSpeed(const Deployment& deployment, const Load& load) {
  const bool isMixed = deployment.isMixed();
  const Role* prefillRole = deployment.role(isMixed ? RoleKind::Mixed : RoleKind::Prefill);
  const Role* decodeRole = deployment.role(isMixed ? RoleKind::Mixed : RoleKind::Decode);
  if (prefillRole == nullptr || decodeRole == nullptr) {
    return std::nullopt;
  }

  const auto prefiller = LoadedInstance::create(deployment, *prefillRole, load);
  const auto decoder = LoadedInstance::create(deployment, *decodeRole, load);
  if (!prefiller || !decoder) {
    return std::nullopt;
  }

  const Int decodeInstances = instancesOf(*decodeRole);
  const InstanceSpeed decode = decodeSpeedOf(*decoder, decodeInstances, load);
  const InstanceSpeed prefill = isMixed ? decode : prefiller->fullSpeed();

  // The output tokens a second that one instance's prefill alone, or its decode alone, would allow.
  const double answerTokens = real(load.outputTokens);
  const double answerSeconds = decoder->answerSeconds(decode.tpotMs);
  const double prefillRate = prefill.promptsPerSecond * answerTokens;
  const double decodeRate = real(decode.concurrency) * answerTokens / answerSeconds;

  // Three things limit the throughput. A client sends its next request only when the last is done.
  const double requestSeconds = prefill.ttftMs / kMillisecondsPerSecond + answerSeconds;
  const double clientLimit = real(offeredRequests(load)) * answerTokens / requestSeconds;
  const double prefillLimit = prefillRate * real(instancesOf(*prefillRole));
  const double decodeLimit = decode.outputTokensPerSecond * real(decodeInstances);

  const bool prefillIsSlower = prefillLimit < decodeRate * real(decodeInstances);
  SpeedEstimate estimate{
      .ttftMs = prefill.ttftMs,
      .tpotMs = decode.tpotMs,
      .outputTokensPerSecond = std::min({prefillLimit, decodeLimit, clientLimit}),
      .concurrency = std::min(decode.concurrency * decodeInstances, offeredRequests(load)),
      .limitedBy = prefillIsSlower ? Phase::Prefill : Phase::Decode};
  if (!isMixed) {
    estimate.prefillPerDecode = decodeRate / prefillRate;
  }
  return estimate;
}

}  // namespace moeconf
