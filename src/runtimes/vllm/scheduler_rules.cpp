// The rule on a role's batches.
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

}  // namespace moeconf::vllm
