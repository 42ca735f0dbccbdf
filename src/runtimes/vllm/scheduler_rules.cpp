// The rules on a role's batches, and on the schedulers that form them.
#include "rules/advice.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_rules.hpp"
#include "runtimes/vllm/role_settings.hpp"

namespace moeconf::vllm {
namespace {

/// The Ascend scheduler of early releases takes prompts whole, unless it is told to chunk them.
bool ascendSchedulerTakesWholePrompts(const Deployment& deployment, const Role& role) {
  const Node& config = additional(role, "ascend_scheduler_config");
  return isOn(config["enabled"]) && !isOn(config["enable_chunked_prefill"]) &&
         !deployment.since(kAscendSchedulerRemoved);
}

const Node& balanceSwitch(const Role& role) {
  return firstPresent(additional(role, kBalanceKey), role.env[kBalanceVariable]);
}

void schedulerRoleBalance(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& balance = balanceSwitch(role);
  if (!isOn(balance) || role.kind == RoleKind::Mixed) {
    return;
  }

  findings
      .add(
          "scheduler-role", {balance},
          formatted("{} turns on balance scheduling, which only a mixed instance may", role.name()))
      .warningIf(!deployment.since(kSchedulerRoleChecked));
}

void schedulerRoleRecompute(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& recompute = additional(role, kRecomputeKey);
  if (!isOn(recompute)) {
    return;
  }

  if (role.kind == RoleKind::Mixed) {
    findings
        .add("scheduler-role", {recompute},
             formatted("{} turns on the recompute scheduler, which needs a prefill/decode split",
                       role.name()))
        .warningIf(!deployment.since(kSchedulerRoleChecked));
  } else if (role.kind == RoleKind::Prefill) {
    findings
        .add("scheduler-role", {recompute},
             formatted("{} turns on the recompute scheduler, which has lowered accuracy there and "
                       "which 0.23 ignores",
                       role.name()))
        .warningIf(true)
        .help("keep it on decode only");
  }
}

}  // namespace

void batchedTokens(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count& tokens = role.maxBatchedTokens;
  if (!tokens) {
    return;
  }

  const bool chunkingIsOff = role.options["enable-chunked-prefill"].boolean() == false;
  const bool takesWholePrompts =
      chunkingIsOff || ascendSchedulerTakesWholePrompts(deployment, role);
  const Int promptTokens = takesWholePrompts ? role.maxSeqLen.valueOr(1) : 1;
  const auto help = [&] {
    const Int enough = std::max(role.maxBatchSize.valueOr(1), promptTokens);
    return formatted("set {} or more", keySetTo(deployment, "maxBatchedTokens", enough));
  };

  if (role.maxBatchSize.above(*tokens)) {
    findings
        .add("batched-tokens", {tokens, role.maxBatchSize},
             formatted("{} batches {} tokens a step, fewer than its {} sequences", role.name(),
                       *tokens, *role.maxBatchSize))
        .help(help());
    return;
  }

  if (promptTokens <= *tokens) {
    return;
  }

  findings
      .add("batched-tokens", {tokens, role.maxSeqLen},
           formatted("{} has chunked prefill off, so its {} batched tokens must reach the model "
                     "length, {}",
                     role.name(), *tokens, *role.maxSeqLen))
      .warningIf(!chunkingIsOff && !deployment.version())
      .help(help() + ", or turn chunked prefill on");
}

void speculativeLimit(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kMostDraftTokens = 15;

  if (role.speculativeTokens.above(kMostDraftTokens)) {
    findings
        .add("speculative-limit", {role.speculativeTokens},
             formatted("{} drafts {} tokens, but attention takes at most {}", role.name(),
                       *role.speculativeTokens, kMostDraftTokens))
        .help(formatted("set {} or less",
                        keySetTo(deployment, "speculativeTokens", kMostDraftTokens)));
  }
}

void schedulerRole(const Deployment& deployment, const Role& role, Findings& findings) {
  schedulerRoleBalance(deployment, role, findings);
  schedulerRoleRecompute(deployment, role, findings);
}

void additionalConfigProfiling(const Role& role, Findings& findings) {
  const Node& enabled = additional(role, "profiling_chunk_config")["enabled"];
  if (!isOn(enabled)) {
    return;
  }

  if (role.pp.is(1) || isOn(balanceSwitch(role))) {
    findings.add("additional-config", {enabled},
                 formatted("{} turns on profiling_chunk_config, which needs pp above 1 and no "
                           "balance scheduling",
                           role.name()));
  }
}

}  // namespace moeconf::vllm
