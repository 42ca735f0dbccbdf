// The rules on how a role sends tokens to its experts, and on expert load balancing (EPLB).
#include "rules/rules.hpp"
#include "runtimes/vllm/hccl_buffer.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_rules.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

// Expert load balancing.

/// What becomes of a role's `dynamic_eplb`.
enum class DynamicEplb {
  Off,
  /// It is outside `eplb_config`, where the release ignores it.
  Ignored,
  LacksVariable,
  LacksExpertParallelism,
  Works,
};

bool hasDynamicEplbInConfig(const Role& role) {
  return additional(role, "eplb_config")["dynamic_eplb"].present();
}

const Node& dynamicEplbSwitch(const Role& role) {
  return firstPresent(additional(role, "eplb_config")["dynamic_eplb"],
                      additional(role, "dynamic_eplb"));
}

DynamicEplb dynamicEplbOf(const Deployment& deployment, const Role& role) {
  if (!isOn(dynamicEplbSwitch(role))) {
    return DynamicEplb::Off;
  }
  if (!hasDynamicEplbInConfig(role) && deployment.since(kEplbConfigAdded)) {
    return DynamicEplb::Ignored;
  }
  if (lacksSwitch(role, "DYNAMIC_EPLB") && lacksSwitch(role, "EXPERT_MAP_RECORD")) {
    return DynamicEplb::LacksVariable;
  }
  if (role.moeEp.is(1)) {
    return DynamicEplb::LacksExpertParallelism;
  }
  return DynamicEplb::Works;
}

void eplbConfigKeys(const Node& config, const Role& role, Findings& findings) {
  const auto knownKeys = split(builtInDefaults()["eplb keys"].text(), " ");
  for (const Node& entry : config) {
    if (holds(knownKeys, entry.key())) {
      continue;
    }
    findings
        .add("eplb-config", {entry.origin.key()},
             formatted("{} has the unknown key {} in eplb_config", role.name(),
                       inQuotes(entry.key())))
        .help(suggestion(entry.key(), Strings(knownKeys.begin(), knownKeys.end())));
  }
}

void eplbConfigRelease(const Node& config, const Deployment& deployment, const Role& role,
                       Findings& findings) {
  if (!deployment.before(kEplbConfigAdded)) {
    return;
  }

  findings
      .add("eplb-config", {config},
           formatted("{} has eplb_config, which release 0.13 ignores", role.name()))
      .warningIf(true)
      .help("use the top-level dynamic_eplb and init_redundancy_expert");
}

void eplbConfigDynamic(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto report = [&](std::string_view problem) -> Finding& {
    return findings.add("eplb-config", {dynamicEplbSwitch(role)},
                        formatted("{} {}", role.name(), problem));
  };

  switch (dynamicEplbOf(deployment, role)) {
    case DynamicEplb::Ignored:
      report("has dynamic_eplb outside eplb_config, where this release ignores it")
          .warningIf(true)
          .help("move it into eplb_config");
      break;
    case DynamicEplb::LacksVariable:
      report("has dynamic_eplb without the variable DYNAMIC_EPLB=true")
          .warningIf(!hasDynamicEplbInConfig(role) || deployment.before(kEplbVariableChecked));
      break;
    case DynamicEplb::LacksExpertParallelism:
      report("balances experts without expert parallelism");
      break;
    case DynamicEplb::Off:
    case DynamicEplb::Works:
      break;
  }
}

// HCCL's buffer.

/// With so few expert ranks, a buffer below the default size is not reported.
constexpr Int kFewExpertRanks = 8;

void reportBufferBelowNeed(const Count& size, Int neededMiB, const Deployment& deployment,
                           const Role& role, Findings& findings) {
  // Without fixed graph sizes, the release decides how many of a step's draft tokens go through the
  // operator. One of the vendor's recipes would be refused if all of them did.
  const bool fitsWithoutDrafts = hcclBufferNeeded(deployment, role, 0) <= *size;
  const Int advisedMiB =
      role.moeEp.above(kFewExpertRanks) ? std::max(neededMiB, kStockBufferMiB) : neededMiB;

  findings
      .add("hccl-buffer", {size},
           formatted(
               "{} has HCCL_BUFFSIZE {}, but dispatching a full batch to its experts needs {} MiB",
               role.name(), *size, neededMiB))
      .warningIf(fitsWithoutDrafts || !role.maxBatchSize.origin.fromUser())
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

void additionalConfigFusedMc2(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& fused = firstPresent(additional(role, kFusedMc2Key), role.env[kFusedMc2Variable]);
  if (countIn(fused).above(1)) {
    findings
        .add("additional-config", {fused},
             formatted("{} has enable_fused_mc2 {}; current releases take 0 or 1", role.name(),
                       fused.text()))
        .warningIf(!deployment.since(kFusedMc2IsSwitch));
    return;
  }
  if (!isOn(fused)) {
    return;
  }

  if (const Node& hierarchy = additional(role, "enable_mc2_hierarchy_comm"); isOn(hierarchy)) {
    findings.add(
        "additional-config", {fused, hierarchy},
        formatted("{} has both enable_fused_mc2 and enable_mc2_hierarchy_comm", role.name()));
    return;
  }

  if (const Node& overlap = additional(role, "multistream_overlap_shared_expert"); isOn(overlap)) {
    findings
        .add("additional-config", {overlap, fused},
             formatted("{} has fused MC2, which switches multistream_overlap_shared_expert off",
                       role.name()))
        .warningIf(true);
  }
}

void eplbConfig(const Deployment& deployment, const Role& role, Findings& findings) {
  if (const Node& config = additional(role, "eplb_config"); config.present()) {
    eplbConfigKeys(config, role, findings);
    eplbConfigRelease(config, deployment, role, findings);
  }
  eplbConfigDynamic(deployment, role, findings);
}

void eplbAdvice(const Deployment& deployment, const Role& role, Findings& findings) {
  // vLLM-Ascend's manual gives both bounds.
  constexpr Int kFewExperts = 8;
  constexpr Int kShortPrompt = 1024;

  if (dynamicEplbOf(deployment, role) != DynamicEplb::Works) {
    return;
  }

  const auto& shape = deployment.model.shape;
  const bool hasFewExperts = shape && role.moeEp && shape->experts / *role.moeEp <= kFewExperts;
  const bool hasShortPrompts = role.maxSeqLen && *role.maxSeqLen < kShortPrompt;
  const bool gainsNothing = (role.kind == RoleKind::Decode && hasFewExperts) ||
                            (role.kind == RoleKind::Prefill && hasShortPrompts);
  if (gainsNothing) {
    findings.add("eplb-advice", {dynamicEplbSwitch(role)},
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
