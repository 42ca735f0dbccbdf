// The rules on the coordinator, which takes the clients' requests and passes them to the servers.
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/rules.hpp"
#include "rules/keys.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

/// Both timeouts have this stock value, which is also the least that the vendor advises.
constexpr Int kStockTimeoutSeconds = 600;

/// What the coordinator runs with: the file's values, or else its stock values.
struct CoordinatorLimits {
  Count requests;
  Count requestsPerNode;
  Count bodyMiB;
  /// A timeout of 0 means no limit.
  Count answerSeconds;
  Count firstTokenSeconds;
};

CoordinatorLimits limitsOf(const Node& coordinator) {
  constexpr Int kStockRequests = 10000;
  constexpr Int kStockRequestsPerNode = 1000;
  constexpr Int kStockBodyMiB = 1;

  const auto valueOr = [&](std::string_view pointer, Int stock) {
    Count value(lookUp(coordinator, pointer));
    value.fill(stock);
    return value;
  };
  return {
      .requests = valueOr(kMaxRequests, kStockRequests),
      .requestsPerNode = valueOr("/request_limit/single_node_max_requests", kStockRequestsPerNode),
      .bodyMiB = valueOr("/request_limit/body_limit", kStockBodyMiB),
      .answerSeconds = valueOr(kInferTimeout, kStockTimeoutSeconds),
      .firstTokenSeconds = valueOr("/exception_config/first_token_timeout", kStockTimeoutSeconds)};
}

void coordinatorMemory(const CoordinatorLimits& limits, Findings& findings) {
  const Count& requests = limits.requests;
  const Count& body = limits.bodyMiB;
  if (!product({requests, body}).above(kMostRequests)) {
    return;
  }

  findings
      .add("coordinator-memory", body.above(1) ? Suspects{body, requests} : Suspects{requests},
           formatted("max_requests {} × body_limit {} MiB × 1.2 is more than the coordinator's "
                     "stock 12 GiB",
                     *requests, *body))
      .help(formatted("set max_requests to {} or less, unless you have raised the coordinator's "
                      "memory request",
                      kMostRequests / *body));
}

void requestLimit(const CoordinatorLimits& limits, const Role& prefill, Findings& findings) {
  constexpr Int kSpareRequests = 1000;

  if (!limits.requests || !limits.requestsPerNode || !limits.bodyMiB || !prefill.instances) {
    return;
  }

  // From three instances on, the vendor's advice is more than the coordinator's memory allows.
  const Int vendorsAdvice = *limits.requestsPerNode * *prefill.instances + kSpareRequests;
  const Int advised = std::min(vendorsAdvice, kMostRequests / *limits.bodyMiB);
  if (*limits.requests >= advised) {
    return;
  }

  findings
      .add("request-limit", {limits.requests},
           formatted("max_requests {} is low for {} of {} requests each", *limits.requests,
                     counted(*prefill.instances, "prefill instance"), *limits.requestsPerNode))
      .help(formatted("set it to {}", advised));
}

void timeoutsOfAnswer(const Count& timeout, const Role& decode, Findings& findings) {
  const Count& length = decode.maxSeqLen;
  if (!length || !timeout.above(0)) {
    return;
  }
  const Int needed = mindie::secondsFor(*length);
  if (*timeout >= needed) {
    return;
  }

  findings
      .add("timeouts", {timeout, length},
           formatted("infer_timeout is {} s, but an answer of {} tokens may take {} s", *timeout,
                     *length, needed))
      .help(formatted("set it to {}", needed));
}

void timeoutsOfFirstToken(const Count& timeout, Findings& findings) {
  if (!timeout.above(0) || *timeout >= kStockTimeoutSeconds) {
    return;
  }

  findings.add("timeouts", {timeout},
               formatted("first_token_timeout is {} s; the vendor advises {} or more", *timeout,
                         kStockTimeoutSeconds));
}

}  // namespace

void checkCoordinator(const Deployment& deployment, Findings& findings) {
  const Node& coordinator = deployment.settings[kCoordinatorSection];
  if (!coordinator.at(kHttpConfig).isObject()) {
    return;
  }

  const CoordinatorLimits limits = limitsOf(coordinator);
  coordinatorMemory(limits, findings);
  requestLimit(limits, deployment.roles.front(), findings);
  timeoutsOfAnswer(limits.answerSeconds, deployment.roles.back(), findings);
  timeoutsOfFirstToken(limits.firstTokenSeconds, findings);
}

}  // namespace moeconf::mindie_deploy
