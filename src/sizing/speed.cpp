#include "sizing/speed.hpp"

#include <cmath>
#include <limits>

#include "sizing/cache.hpp"
#include "sizing/memory.hpp"
#include "sizing/step_time.hpp"

namespace moeconf {
namespace {

/// One instance under requests of one size.
class Server {
 public:
  static std::optional<Server> of(const Deployment& deployment, const Role& role,
                                  const Load& load) {
    const std::optional<Instance> instance = readInstance(deployment, role).instance;
    const auto usable = [](Int tokens) { return tokens >= 1 && tokens <= kLargestLimit; };
    if (!instance || !usable(load.inputTokens) || !usable(load.outputTokens)) {
      return std::nullopt;
    }
    const Int kvTokens = estimateMemory(*instance).kvTokens;
    const Int generated = role.kind == RoleKind::Prefill ? 0 : load.outputTokens;
    if (kvTokens < load.inputTokens + generated) {
      return std::nullopt;
    }
    // Blocks are taken as a request grows, so on average it holds half of its answer.
    const Int held = kvTokens / reservedTokens(*instance, load.inputTokens + generated / 2);
    return Server(*instance, load, std::min(held, instance->batchLimit));
  }

  /// With `offered` requests if it can hold them; without, with as many as meet the TPOT target.
  InstanceSpeed speed(std::optional<Int> offered) const {
    InstanceSpeed speed;
    if (instance_.kind != RoleKind::Decode) {
      speed.ttftMs = ttftSeconds() * kMillisecondsPerSecond;
      speed.promptsPerSecond = promptsPerSecond();
    }
    if (instance_.kind == RoleKind::Prefill) {
      return speed;
    }
    speed.concurrency = offered ? std::min(*offered, capacity()) : mostWithinTarget();
    speed.tpotMs = tpotMs(speed.concurrency);
    const double requests = real(speed.concurrency);
    const double prefilling =
        instance_.kind == RoleKind::Mixed ? requests / speed.promptsPerSecond : 0;
    speed.outputTokensPerSecond =
        requests * real(load_.outputTokens) / (answerSeconds(speed.tpotMs) + prefilling);
    return speed;
  }

  /// The decode steps of one request, with what serving adds to each.
  double answerSeconds(double tpot) const {
    return real(load_.outputTokens) *
           (tpot / kMillisecondsPerSecond + servingSeconds() / acceptedTokens(instance_));
  }

 private:
  Server(const Instance& instance, const Load& load, Int groupCapacity)
      : instance_(instance),
        weights_(weightsOf(instance)),
        load_(load),
        groupCapacity_(groupCapacity) {}

  double input() const { return real(load_.inputTokens); }
  bool cutsPrompts() const { return instance_.runtime.chunksPrefill; }

  double servingSeconds() const {
    return real(instance_.shape.layers) * instance_.calibration.servingLayerMs /
           kMillisecondsPerSecond;
  }

  /// A step in which each dp group computes this many prompts, or this part of one.
  double prefillSeconds(double prompts) const {
    return stepSeconds(instance_, weights_,
                       {.phase = Phase::Prefill,
                        .requests = std::max(prompts, 1.0) * real(instance_.dp),
                        .newTokens = std::min(prompts, 1.0) * input(),
                        .context = input() / 2});
  }

  double ttftSeconds() const {
    const double chunks = cutsPrompts() ? std::ceil(input() / real(instance_.stepTokens)) : 1;
    // The chunks follow each other through the pipeline.
    return prefillSeconds(1 / chunks) * (1 + (chunks - 1) / real(instance_.pp));
  }

  double promptsPerSecond() const {
    const double room = std::min(real(instance_.stepTokens) / input(), real(groupCapacity_));
    const double prompts = cutsPrompts() ? room : std::max(std::floor(room), 1.0);
    return prompts * real(instance_.dp * instance_.pp) /
           (prefillSeconds(prompts) + servingSeconds());
  }

  Int capacity() const {
    const Int withinStep = std::max<Int>(instance_.stepTokens / (1 + instance_.draftTokens), 1);
    return std::min(groupCapacity_, withinStep) * instance_.dp;
  }

  double tpotMs(Int concurrency) const {
    // A pipeline works on one part of the batch in each stage.
    const Step step{.phase = Phase::Decode,
                    .requests = std::max(real(concurrency) / real(instance_.pp), 1.0),
                    .newTokens = real(1 + instance_.draftTokens),
                    .context = input() + real(load_.outputTokens) / 2};
    return stepSeconds(instance_, weights_, step) / acceptedTokens(instance_) *
           kMillisecondsPerSecond;
  }

  /// 1 where even that misses the target.
  Int mostWithinTarget() const {
    if (!load_.tpotTargetMs) {
      return capacity();
    }
    Int low = 1;
    for (Int high = capacity(); low < high;) {
      const Int middle = high - (high - low) / 2;
      if (tpotMs(middle) <= *load_.tpotTargetMs) {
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
  /// Requests in one dp group, by cache and batch limit.
  Int groupCapacity_;
};

Int instancesOf(const Role& role) {
  return std::clamp<Int>(role.instances.valueOr(1), 1, kMaxNodes);
}

}  // namespace

std::optional<InstanceSpeed> instanceSpeed(const Deployment& deployment, const Role& role,
                                           const Load& load) {
  const auto server = Server::of(deployment, role, load);
  return server ? std::optional(server->speed(std::nullopt)) : std::nullopt;
}

std::optional<SpeedEstimate> estimateSpeed(const Deployment& deployment, const Load& load) {
  const bool mixed = deployment.isMixed();
  const Role* prefillRole = deployment.role(mixed ? RoleKind::Mixed : RoleKind::Prefill);
  const Role* decodeRole = deployment.role(mixed ? RoleKind::Mixed : RoleKind::Decode);
  if (prefillRole == nullptr || decodeRole == nullptr) {
    return std::nullopt;
  }
  const auto prefiller = Server::of(deployment, *prefillRole, load);
  const auto decoder = Server::of(deployment, *decodeRole, load);
  if (!prefiller || !decoder) {
    return std::nullopt;
  }

  const Int decoders = instancesOf(*decodeRole);
  const Int offered = std::max<Int>(load.concurrency.value_or(std::numeric_limits<Int>::max()), 1);
  const InstanceSpeed decode =
      decoder->speed(load.concurrency ? std::optional((offered - 1) / decoders + 1) : std::nullopt);
  const InstanceSpeed prefill = mixed ? decode : prefiller->speed(std::nullopt);
  const double output = real(load.outputTokens);
  const double answerSeconds = decoder->answerSeconds(decode.tpotMs);
  // Output tokens a second that one instance's prompts lead to, and that its decoding alone would
  // give.
  const double prefillRate = prefill.promptsPerSecond * output;
  const double decodeRate = real(decode.concurrency) * output / answerSeconds;
  const double allPrefill = prefillRate * real(instancesOf(*prefillRole));
  // A client sends its next request only when the last one is done.
  const double offeredRate =
      real(offered) * output / (prefill.ttftMs / kMillisecondsPerSecond + answerSeconds);
  return SpeedEstimate{
      .ttftMs = prefill.ttftMs,
      .tpotMs = decode.tpotMs,
      .outputTokensPerSecond =
          std::min({allPrefill, decode.outputTokensPerSecond * real(decoders), offeredRate}),
      .concurrency = std::min(decode.concurrency * decoders, offered),
      .limitedBy = allPrefill < decodeRate * real(decoders) ? Phase::Prefill : Phase::Decode,
      .prefillPerDecode = mixed ? std::nullopt : std::optional(decodeRate / prefillRate)};
}

}  // namespace moeconf
