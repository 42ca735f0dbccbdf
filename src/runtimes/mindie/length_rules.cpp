// From config_manager_impl.cpp (CheckAllParam), schedule_config.cpp and llm_manager_impl.cpp
// (UpdateEngineConfig).
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

void checkTokens(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kStockAnswer = 512;
  const Node& backend = deployment.settings[role.name()]["BackendConfig"];
  const Node& kind = backend.at("/ScheduleConfig/templateType");
  const Count& input = role.maxInputTokenLen;
  const Count& length = role.maxSeqLen;
  const Count& batch = role.maxPrefillTokens;
  if (batch && input.above(*batch) && kind.text() != "Mix" && !kind.isUnknown()) {
    findings
        .add("prefill-tokens",
             length && input.above(*length) ? Suspects{input, batch} : Suspects{batch, input},
             formatted("{} maxPrefillTokens {} is below maxInputTokenLen {}", role.name(), *batch,
                       *input))
        .warningIf(deployment.before({2, 1}))  // A 2.0 release is reported to have loaded this.
        .help(formatted("set maxPrefillTokens: {}", *input));
  }
  if (!length) {
    return;
  }
  const bool answers = role.kind != RoleKind::Prefill;
  const bool lengthIsOdd = input.above(*length) && (!answers || role.maxIterTimes.above(*length));
  for (const auto& [name, limit] :
       {std::pair("maxInputTokenLen", input),
        std::pair("maxIterTimes", answers ? role.maxIterTimes : Count())}) {
    if (!limit.above(*length)) {
      continue;
    }
    findings
        .add("length-capped", lengthIsOdd ? Suspects{length, limit} : Suspects{limit, length},
             formatted("{} {} {} is above maxSeqLen {}, which silently caps it", role.name(), name,
                       *limit, *length))
        .help(formatted("set {}: {}, or raise maxSeqLen", name, *length));
  }
  if (answers && role.maxIterTimes && *role.maxIterTimes <= kStockAnswer &&
      *length > 2 * *role.maxIterTimes) {
    findings
        .add(
            "short-answers", {role.maxIterTimes, role.origin.derived()},
            formatted(
                "maxIterTimes cuts every answer at {} tokens, which a reasoning model soon reaches",
                *role.maxIterTimes))
        .help(formatted("raise it toward maxSeqLen, {}", *length));
  }
  const Node& truncation = backend.at("/ModelDeployConfig/truncation");
  if (truncation.isTrue() || truncation.integer() == 1 || truncation.integer() == -1) {
    findings
        .add("length-capped", {truncation}, "truncation silently cuts prompts that are too long")
        .help("turn it off, so that they are refused");
  } else if (truncation.present() && !truncation.isUnknown() && !truncation.boolean() &&
             truncation.integer() != 0) {
    findings.add(
        "key-range", {truncation},
        formatted("truncation must be true, false, -1, 0 or 1, not {}", shown(truncation)));
  }
  if (!input || !batch || !role.maxIterTimes || input.above(*batch)) {
    return;
  }
  if (const Int raised = std::min(*length, *input + *role.maxIterTimes);
      raised > *batch && role.kind != RoleKind::Decode) {
    findings.add(
        "value-raised", {batch},
        formatted("{} will have its maxPrefillTokens raised from {} to {}, which takes more memory",
                  role.name(), *batch, raised));
  } else if (role.cp.above(1) && *length % (2 * *role.cp) != 0) {
    findings.add("value-raised", {length},
                 formatted("{} will have its maxSeqLen rounded up to a multiple of {}", role.name(),
                           2 * *role.cp));
  }
}

void checkBatches(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kBlockMultiple = 16;
  const Node& schedule = deployment.settings[role.name()].at("/BackendConfig/ScheduleConfig");
  for (const std::string_view key : {"maxPrefillBatchSize", "maxPreemptCount", "maxN"}) {
    const Count value(schedule[key]);
    if (!role.maxBatchSize || !value.above(*role.maxBatchSize)) {
      continue;
    }
    findings
        .add("batch-limits", {value, role.maxBatchSize},
             formatted("{} {} {} is above maxBatchSize {}", role.name(), key, *value,
                       *role.maxBatchSize))
        .help(formatted("set {} to {} or less", key, *role.maxBatchSize));
  }
  if (role.maxPrefillTokens && role.maxSeqLen &&
      role.maxBatchSize.above(std::max(*role.maxPrefillTokens, *role.maxSeqLen))) {
    findings
        .add("length-capped", {role.maxBatchSize},
             formatted("{} maxBatchSize {} is above maxPrefillTokens {}, which silently caps it",
                       role.name(), *role.maxBatchSize, *role.maxPrefillTokens))
        .help("lower it, since each request takes a token of the batch");
  }
  if (const Count preempted(schedule["maxPreemptCount"]);
      preempted.above(0) && role.options["cpuMemSize"].integer() == 0) {
    findings.add("batch-limits", {preempted, role.options["cpuMemSize"]},
                 "maxPreemptCount above 0 needs cpuMemSize above 0");
  }
  if (const Count block(schedule["cacheBlockSize"]); block && *block % kBlockMultiple != 0) {
    findings
        .add("batch-limits", {block},
             formatted("cacheBlockSize {} is not a multiple of 16, as the manual wants", *block))
        .warningIf(true)
        .help("use 128");
  }
}

}  // namespace

void checkLengths(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    checkTokens(deployment, role, findings);
    checkBatches(deployment, role, findings);
  }
  for (const auto& [name, member] : {std::pair("maxSeqLen", &Role::maxSeqLen),
                                     std::pair("maxInputTokenLen", &Role::maxInputTokenLen)}) {
    const Count& prefill = deployment.roles.front().*member;
    const Count& decode = deployment.roles.back().*member;
    if (!prefill || !decode || *prefill == *decode) {
      continue;
    }
    findings
        .add("role-lengths", {decode, prefill},
             formatted("{} is {} on prefill and {} on decode, so requests between the two fail",
                       name, *prefill, *decode))
        .help("make them equal");
    return;
  }
}

}  // namespace moeconf::mindie
