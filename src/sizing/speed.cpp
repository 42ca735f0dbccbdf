#include "sizing/speed.hpp"

#include <cmath>

#include "sizing/loaded_instance.hpp"

namespace moeconf {
namespace {

/// The populations of a prefill/decode deployment depend on each other. Each round of substitution
/// at least halves the error.
constexpr int kSettlingRounds = 6;

/// The largest count from 1 to `most` that `isAllowed`, or 1 if none is. Every count below an
/// allowed one must be allowed too.
template <class Predicate>
Int largestAllowed(Int most, Predicate isAllowed) {
  return isAllowed(most) ? most : lastPassing(1, most, isAllowed);
}

double inMilliseconds(double seconds) {
  return seconds * kMillisecondsPerSecond;
}

bool meetsTarget(double milliseconds, const std::optional<double>& target) {
  return !target || milliseconds <= *target;
}

Int instancesOf(const Role& role) {
  return std::clamp<Int>(role.instances.valueOr(1), 1, kMaxNodes);
}

/// Clients that the deployment has no room for wait for their first token (Little's law).
void addWaitForRoom(SpeedEstimate& speed, double clients, const Load& load) {
  const double answerTokens = real(load.outputTokens);
  const double requestMs = inMilliseconds(clients * answerTokens / speed.outputTokensPerSecond);
  speed.ttftMs = std::max(speed.ttftMs, requestMs - answerTokens * speed.tpotMs);
}

// One instance.

InstanceSpeed prefillSpeed(const LoadedInstance& instance) {
  return {.ttftMs = inMilliseconds(instance.firstTokenSeconds(1)),
          .promptsPerSecond = instance.promptsPerSecond()};
}

InstanceSpeed decodeSpeed(const LoadedInstance& instance, Int requests) {
  const double tokenSeconds = instance.tokenSeconds(real(requests));
  return {.concurrency = requests,
          .tpotMs = inMilliseconds(tokenSeconds),
          .outputTokensPerSecond = real(requests) / tokenSeconds};
}

InstanceSpeed mixedSpeed(const LoadedInstance& instance, Int requests, const Load& load) {
  const double answerTokens = real(load.outputTokens);
  const double firstTokenSeconds = instance.firstTokenSeconds(real(requests));

  // While a client is served once, so is every other. Those of their prompts that come after its
  // first token pause its answer.
  const double allPromptsSeconds = real(requests) / instance.promptsPerSecond();
  const double pauseSeconds = std::max(allPromptsSeconds - firstTokenSeconds, 0.0);
  const double answerSeconds = answerTokens * instance.tokenSeconds(real(requests)) + pauseSeconds;

  return {
      .ttftMs = inMilliseconds(firstTokenSeconds),
      .promptsPerSecond = instance.promptsPerSecond(),
      .concurrency = requests,
      .tpotMs = inMilliseconds(answerSeconds / answerTokens),
      .outputTokensPerSecond = real(requests) * answerTokens / (firstTokenSeconds + answerSeconds)};
}

/// With as many requests as the targets allow. Not for a prefill instance.
InstanceSpeed fullSpeed(const LoadedInstance& instance, RoleKind kind, const Load& load) {
  const auto speedAt = [&](Int requests) {
    return kind == RoleKind::Mixed ? mixedSpeed(instance, requests, load)
                                   : decodeSpeed(instance, requests);
  };
  const auto meetsTargets = [&](Int requests) {
    const InstanceSpeed speed = speedAt(requests);
    return meetsTarget(speed.tpotMs, load.tpotTargetMs) &&
           meetsTarget(speed.ttftMs, load.ttftTargetMs);
  };

  const bool hasTarget = load.tpotTargetMs || load.ttftTargetMs;
  return speedAt(hasTarget ? largestAllowed(instance.capacity(), meetsTargets)
                           : instance.capacity());
}

// A deployment of mixed instances.

SpeedEstimate mixedDeploymentSpeed(const LoadedInstance& instance, Int instances,
                                   const Load& load) {
  Int clients = std::max<Int>(load.concurrency.value_or(1), 1);
  InstanceSpeed busiest;
  if (load.concurrency) {
    // This rounds up. `divideRoundingUp` would overflow for the largest concurrency.
    const Int requests = (clients - 1) / instances + 1;
    busiest = mixedSpeed(instance, std::min(requests, instance.capacity()), load);
  } else {
    busiest = fullSpeed(instance, RoleKind::Mixed, load);
    clients = busiest.concurrency * instances;
  }

  const double requests = real(busiest.concurrency);
  const double promptSeconds = requests / instance.promptsPerSecond();
  const double decodeSeconds = real(load.outputTokens) * instance.tokenSeconds(requests);

  const Int served = std::min(busiest.concurrency * instances, clients);
  SpeedEstimate speed{
      .ttftMs = busiest.ttftMs,
      .tpotMs = busiest.tpotMs,
      .outputTokensPerSecond = busiest.outputTokensPerSecond * (real(served) / requests),
      .concurrency = served,
      .limitedBy = promptSeconds > decodeSeconds ? Phase::Prefill : Phase::Decode};
  if (clients > served) {
    addWaitForRoom(speed, real(clients), load);
  }
  return speed;
}

// A prefill/decode deployment.

struct Side {
  const LoadedInstance& instance;
  Int instances = 1;
};

class SplitDeployment {
 public:
  SplitDeployment(const Side& prefill, const Side& decode, const Load& load)
      : prefill_(prefill),
        decode_(decode),
        load_(load),
        answerTokens_(real(load.outputTokens)),
        prefillLimit_(prefill.instance.promptsPerSecond() * real(prefill.instances) *
                      answerTokens_) {}

  SpeedEstimate speed() const {
    if (load_.concurrency) {
      const Int room = decode_.instance.capacity() * decode_.instances;
      return speedWith(std::max<Int>(*load_.concurrency, 1), room);
    }

    const InstanceSpeed decode = fullSpeed(decode_.instance, RoleKind::Decode, load_);
    const Int room = decode.concurrency * decode_.instances;
    const SpeedEstimate saturated = saturatedSpeed(room);
    if (meetsTarget(saturated.ttftMs, load_.ttftTargetMs)) {
      return saturated;
    }

    const auto meetsTtft = [&](Int clients) {
      return meetsTarget(inMilliseconds(firstTokenSeconds(real(clients))), load_.ttftTargetMs);
    };
    const Int saturatingClients =
        static_cast<Int>(std::clamp(clientsOf(saturated), 1.0, real(kLargestLimit)));
    return speedWith(largestAllowed(saturatingClients, meetsTtft), room);
  }

 private:
  double firstTokenSeconds(double clients) const {
    return prefill_.instance.firstTokenSeconds(clients / real(prefill_.instances)) +
           decode_.instance.receiveSeconds();
  }

  double tokenSeconds(double decoding) const {
    return decode_.instance.tokenSeconds(decoding / real(decode_.instances));
  }

  /// The clients that such figures keep busy.
  double clientsOf(const SpeedEstimate& speed) const {
    const double msPerToken = speed.ttftMs / answerTokens_ + speed.tpotMs;
    return speed.outputTokensPerSecond * msPerToken / kMillisecondsPerSecond;
  }

  /// Gives all but the TTFT, if at most `room` requests are decoded at once. `clientLimit` gives
  /// the most tokens a second that the clients ask for at a time for each token.
  template <class Limit>
  SpeedEstimate settle(Int room, Limit clientLimit) const {
    // Decode's batch shrinks if requests reach it too slowly, and a smaller batch is faster.
    constexpr double kSettledShare = 0.995;

    double decoding = real(room);
    double seconds = tokenSeconds(decoding);
    const double decodeLimit = decoding / seconds;
    const auto throughput = [&] {
      return std::min({prefillLimit_, clientLimit(seconds), decodeLimit});
    };

    for (int round = 0; round < kSettlingRounds; ++round) {
      const double arriving = throughput() * seconds;
      if (arriving > kSettledShare * decoding) {
        break;
      }
      decoding = arriving;
      seconds = tokenSeconds(decoding);
    }

    const double instanceRatio = real(prefill_.instances) / real(decode_.instances);
    return {.tpotMs = inMilliseconds(seconds),
            .outputTokensPerSecond = throughput(),
            .concurrency = room,
            .limitedBy = prefillLimit_ < decodeLimit ? Phase::Prefill : Phase::Decode,
            .prefillPerDecode = instanceRatio * decodeLimit / prefillLimit_};
  }

  SpeedEstimate speedWith(Int clients, Int room) const {
    // A client sends its next request only when the last is done.
    const double firstSeconds = firstTokenSeconds(real(clients));
    const auto clientLimit = [&](double secondsPerToken) {
      return real(clients) / (firstSeconds / answerTokens_ + secondsPerToken);
    };

    SpeedEstimate speed = settle(std::min(clients, room), clientLimit);
    speed.ttftMs = inMilliseconds(firstSeconds);
    if (speed.outputTokensPerSecond < clientLimit(speed.tpotMs / kMillisecondsPerSecond)) {
      addWaitForRoom(speed, real(clients), load_);
    }
    return speed;
  }

  /// With just enough clients to keep the slower role busy.
  SpeedEstimate saturatedSpeed(Int room) const {
    SpeedEstimate speed = settle(room, [&](double /*secondsPerToken*/) { return prefillLimit_; });
    for (int round = 0; round < kSettlingRounds; ++round) {
      speed.ttftMs = inMilliseconds(firstTokenSeconds(clientsOf(speed)));
    }

    const double clients = std::clamp(std::ceil(clientsOf(speed)), 1.0, real(room));
    speed.concurrency = static_cast<Int>(clients);
    return speed;
  }

  Side prefill_;
  Side decode_;
  const Load& load_;
  double answerTokens_;
  /// The output tokens a second that prefill alone would allow.
  double prefillLimit_;
};

}  // namespace

std::optional<InstanceSpeed> instanceSpeed(const Deployment& deployment, const Role& role,
                                           const Load& load) {
  const auto instance = LoadedInstance::create(deployment, role, load);
  if (!instance) {
    return std::nullopt;
  }
  if (role.kind == RoleKind::Prefill) {
    return prefillSpeed(*instance);
  }
  return fullSpeed(*instance, role.kind, load);
}

std::optional<SpeedEstimate> estimateSpeed(const Deployment& deployment, const Load& load) {
  if (const Role* mixed = deployment.role(RoleKind::Mixed)) {
    const auto instance = LoadedInstance::create(deployment, *mixed, load);
    if (!instance) {
      return std::nullopt;
    }
    return mixedDeploymentSpeed(*instance, instancesOf(*mixed), load);
  }

  const Role* prefill = deployment.role(RoleKind::Prefill);
  const Role* decode = deployment.role(RoleKind::Decode);
  if (prefill == nullptr || decode == nullptr) {
    return std::nullopt;
  }

  const auto prefiller = LoadedInstance::create(deployment, *prefill, load);
  const auto decoder = LoadedInstance::create(deployment, *decode, load);
  if (!prefiller || !decoder) {
    return std::nullopt;
  }
  return SplitDeployment({*prefiller, instancesOf(*prefill)}, {*decoder, instancesOf(*decode)},
                         load)
      .speed();
}

}  // namespace moeconf
