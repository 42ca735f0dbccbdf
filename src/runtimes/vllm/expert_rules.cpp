// The rules on how a role sends tokens to its experts, and on expert load balancing (EPLB).
#include "rules/rules.hpp"
#include "runtimes/vllm/hccl_buffer.hpp"
#include "runtimes/vllm/role_rules.hpp"

namespace moeconf::vllm {
namespace {

/// With so few expert ranks, a buffer below the default size is not reported.
constexpr Int kFewExpertRanks = 8;

void reportBufferBelowNeed(const Count& size, Int neededMiB, const Deployment& deployment,
                           const Role& role, Findings& findings) {
  // Without fixed graph sizes, the release decides how many of a step's draft tokens go through the
  // operator. One of the vendor's recipes would be refused if all of them did.
  const bool fitsWithoutDrafts = hcclBufferNeeded(deployment, role, 0) <= *size;
  // vLLM drops the graph sizes that are larger than a step.
  const auto isDropped = [&](const Node& tokens) {
    return role.maxBatchedTokens && tokens.integer() > *role.maxBatchedTokens;
  };
  const bool countsDroppedSize =
      std::ranges::any_of(role.options["compilation-config"]["cudagraph_capture_sizes"], isDropped);
  const Int advisedMiB =
      role.moeEp.above(kFewExpertRanks) ? std::max(neededMiB, kStockBufferMiB) : neededMiB;

  findings
      .add("hccl-buffer", {size},
           formatted(
               "{} has HCCL_BUFFSIZE {}, but dispatching a full batch to its experts needs {} MiB",
               role.name(), *size, neededMiB))
      .warningIf(fitsWithoutDrafts || countsDroppedSize || !role.maxBatchSize.origin.fromUser())
      .help(formatted("set HCCL_BUFFSIZE={} or more, or lower the batch size", advisedMiB));
}

void reportBufferBelowDefault(const Count& size, const Role& role, Findings& findings) {
  findings
      .add("hccl-buffer", {size},
           formatted("{} has HCCL_BUFFSIZE {}, below the default, with {} expert ranks; a buffer "
                     "that is too small shows as a device address out of range",
                     role.name(), *size, *role.moeEp))
      .warningIf(true)
      .help(formatted("set HCCL_BUFFSIZE={} or more, as all of the vendor's recipes do",
                      kStockBufferMiB));
}

}  // namespace

void eplbAdvice(const Settings& settings, Findings& findings) {
  // vLLM-Ascend's manual gives both bounds.
  constexpr Int kFewExperts = 8;
  constexpr Int kShortPrompt = 1024;

  const Role& role = settings.role();
  const Setting balancing = settings["dynamic-eplb"];
  if (!balancing.isOn() || balancing.source == nullptr) {
    return;
  }

  const auto& shape = settings.deployment().model.shape;
  const bool hasFewExperts = shape && role.moeEp && shape->experts / *role.moeEp <= kFewExperts;
  const bool hasShortPrompts = role.maxSeqLen && *role.maxSeqLen < kShortPrompt;
  const bool gainsNothing = (role.kind == RoleKind::Decode && hasFewExperts) ||
                            (role.kind == RoleKind::Prefill && hasShortPrompts);
  if (gainsNothing) {
    findings.add("eplb-advice", {*balancing.source},
                 formatted("{} balances experts where the manual expects no gain: with {} or fewer "
                           "a device, or with prompts under {} tokens",
                           role.name(), kFewExperts, kShortPrompt));
  }
}

void hcclBuffer(const Deployment& deployment, const Role& role, Findings& findings) {
  Count size = countIn(role.env[kBufferVariable]);
  if (role.env.present()) {
    size.fill(kStockBufferMiB, role.origin.derived());
  }
  if (!size) {
    return;
  }

  if (layoutHolds(deployment, role)) {
    const auto neededMiB = hcclBufferNeeded(deployment, role, role.draftTokens());
    if (neededMiB > *size) {
      reportBufferBelowNeed(size, *neededMiB, deployment, role, findings);
      return;
    }
  }

  if (*size < kStockBufferMiB && role.moeEp.above(kFewExpertRanks)) {
    reportBufferBelowDefault(size, role, findings);
  }
}

}  // namespace moeconf::vllm
