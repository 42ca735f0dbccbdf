// The rules on lengths in tokens. From config_manager_impl.cpp (CheckAllParam), schedule_config.cpp
// and llm_manager_impl.cpp (UpdateEngineConfig).
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

bool exceeds(const Count& value, const Count& limit) {
  return limit && value.above(*limit);
}

bool writesAnswers(const Role& role) {
  return role.kind != RoleKind::Prefill;
}

/// No prompt is longer than maxSeqLen, so no batch needs more.
std::string prefillTokensHelp(const Role& role) {
  if (!exceeds(role.maxInputTokenLen, role.maxSeqLen)) {
    return formatted("set maxPrefillTokens: {}", *role.maxInputTokenLen);
  }
  if (exceeds(role.maxSeqLen, role.maxPrefillTokens)) {
    return formatted("set maxInputTokenLen: {0} and maxPrefillTokens: {0}", *role.maxSeqLen);
  }
  return formatted("set maxInputTokenLen: {}", *role.maxSeqLen);
}

void prefillTokens(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count& input = role.maxInputTokenLen;
  const Count& batch = role.maxPrefillTokens;
  const Node& schedule = configOf(deployment, role).at(kTemplateType);
  const bool maySplitPrompts = schedule.text() == "Mix" || schedule.isUnknown();
  if (!exceeds(input, batch) || maySplitPrompts) {
    return;
  }

  const bool inputIsSuspect = exceeds(input, role.maxSeqLen);
  // A 2.0 release is reported to have loaded such a config.
  const bool mayStart = deployment.before({2, 1});
  findings
      .add("prefill-tokens", inputIsSuspect ? Suspects{input, batch} : Suspects{batch, input},
           formatted("{} maxPrefillTokens {} is below maxInputTokenLen {}", role.name(), *batch,
                     *input))
      .warningIf(mayStart)
      .help(prefillTokensHelp(role));
}

void lengthCapped(const Role& role, std::string_view key, const Count& limit, Findings& findings) {
  const Count& length = role.maxSeqLen;
  if (!exceeds(limit, length)) {
    return;
  }

  // If every limit is above maxSeqLen, then maxSeqLen is the likelier mistake.
  const bool answerIsCapped = !writesAnswers(role) || exceeds(role.maxIterTimes, length);
  const bool lengthIsSuspect = exceeds(role.maxInputTokenLen, length) && answerIsCapped;
  findings
      .add("length-capped", lengthIsSuspect ? Suspects{length, limit} : Suspects{limit, length},
           formatted("{} {} {} is above maxSeqLen {}, which silently caps it", role.name(), key,
                     *limit, *length))
      .help(formatted("set {}: {}, or raise maxSeqLen", key, *length));
}

void shortAnswers(const Role& role, Findings& findings) {
  constexpr Int kStockAnswerTokens = 512;

  const Count& answer = role.maxIterTimes;
  if (!answer || *answer > kStockAnswerTokens) {
    return;
  }
  const bool hasRoomForMore = role.maxSeqLen.above(2 * *answer);
  if (!hasRoomForMore) {
    return;
  }

  findings
      .add("short-answers", {answer, role.origin.derived()},
           formatted(
               "maxIterTimes cuts every answer at {} tokens, which a reasoning model soon reaches",
               *answer))
      .help(formatted("set maxIterTimes: {}, which is maxSeqLen", *role.maxSeqLen));
}

bool truncates(const Node& truncation) {
  return truncation.isTrue() || truncation.integer() == 1 || truncation.integer() == -1;
}

void lengthCappedByTruncation(const Node& truncation, Findings& findings) {
  if (truncates(truncation)) {
    findings
        .add("length-capped", {truncation}, "truncation silently cuts prompts that are too long")
        .help("turn it off, so that they are refused");
  }
}

/// The key tables have no type for a value that may be a boolean or a number. The engine starts
/// with any value.
void keyRangeOfTruncation(const Node& truncation, Findings& findings) {
  if (!truncation.present() || truncation.isUnknown()) {
    return;
  }
  const bool isOff = truncation.boolean() == false || truncation.integer() == 0;
  if (isOff || truncates(truncation)) {
    return;
  }

  findings
      .add("key-range", {truncation},
           formatted("truncation must be true, false, -1, 0 or 1, not {}", shown(truncation)))
      .warningIf(true);
}

void valueRaised(const Role& role, Findings& findings) {
  const Count& length = role.maxSeqLen;
  const Count& input = role.maxInputTokenLen;
  const Count& batch = role.maxPrefillTokens;
  if (!input || !batch || !role.maxIterTimes || exceeds(input, batch)) {
    return;
  }

  const Int longestRequest = std::min(*length, *input + *role.maxIterTimes);
  if (longestRequest > *batch && role.kind != RoleKind::Decode) {
    findings.add(
        "value-raised", {batch},
        formatted("{} will have its maxPrefillTokens raised from {} to {}, which takes more memory",
                  role.name(), *batch, longestRequest));
    return;
  }

  if (!role.cp.above(1)) {
    return;
  }
  const Int multiple = 2 * *role.cp;
  if (*length % multiple != 0) {
    findings.add("value-raised", {length},
                 formatted("{} will have its maxSeqLen rounded up to a multiple of {}", role.name(),
                           multiple));
  }
}

/// Returns whether it reported the key.
bool roleLengths(std::string_view key, const Count& prefill, const Count& decode,
                 Findings& findings) {
  if (!prefill || !decode || *prefill == *decode) {
    return false;
  }

  // A length that was chosen on purpose wins. Of two such, the shorter is sure to fit in memory.
  const auto preference = [](const Count& length) {
    return std::pair(length.origin.fromUser(), -*length);
  };
  const Count& preferred = std::ranges::max(prefill, decode, {}, preference);
  findings
      .add("role-lengths", {decode, prefill},
           formatted("{} is {} on prefill and {} on decode, so requests between the two fail", key,
                     *prefill, *decode))
      .help(formatted("in both roles, set {}: {}", key, *preferred));
  return true;
}

void checkRoleLengths(const Deployment& deployment, const Role& role, Findings& findings) {
  prefillTokens(deployment, role, findings);

  const Node& truncation =
      configOf(deployment, role).at("/BackendConfig/ModelDeployConfig/truncation");
  lengthCappedByTruncation(truncation, findings);
  keyRangeOfTruncation(truncation, findings);
  if (!role.maxSeqLen) {
    return;
  }

  lengthCapped(role, "maxInputTokenLen", role.maxInputTokenLen, findings);
  if (writesAnswers(role)) {
    lengthCapped(role, "maxIterTimes", role.maxIterTimes, findings);
    shortAnswers(role, findings);
  }
  valueRaised(role, findings);
}

}  // namespace

void checkLengths(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    checkRoleLengths(deployment, role, findings);
    checkBatches(role, configOf(deployment, role), findings);
  }

  // The input's limit follows maxSeqLen, so one finding is enough.
  const Role& prefill = deployment.roles.front();
  const Role& decode = deployment.roles.back();
  if (!roleLengths("maxSeqLen", prefill.maxSeqLen, decode.maxSeqLen, findings)) {
    roleLengths("maxInputTokenLen", prefill.maxInputTokenLen, decode.maxInputTokenLen, findings);
  }
}

}  // namespace moeconf::mindie
