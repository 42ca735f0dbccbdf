// The order of the rules on one role, and the rules on it that depend on the model.
#include "runtimes/vllm/role_rules.hpp"

#include "rules/advice.hpp"
#include "runtimes/vllm/graph_sizes.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "runtimes/vllm/table_rules.hpp"

namespace moeconf::vllm {
namespace {

/// If the release is not known, only TorchAir's switch points to the early graph mode.
bool usesEarlyGraphMode(const Deployment& deployment, const Role& role) {
  if (deployment.since(kGraphsTakeAnyHeadCount)) {
    return false;
  }

  const bool usesTorchAir = isOn(additional(role, "torchair_graph_config")["enabled"]);
  return usesTorchAir || (deployment.before(kGraphsTakeAnyHeadCount) && usesGraphs(role));
}

void graphModeHeads(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr std::array<Int, 3> kSupportedHeads{32, 64, 128};

  if (!role.tp || !hasAttention(deployment, Attention::Mla) ||
      !usesEarlyGraphMode(deployment, role)) {
    return;
  }
  const Int heads = deployment.model.shape->heads / *role.tp;
  if (holds(kSupportedHeads, heads)) {
    return;
  }

  const auto hasSupportedHeads = [&](const InstanceLayout& layout) {
    return holds(kSupportedHeads, deployment.model.shape->heads / layout.tp);
  };
  findings
      .add("graph-mode", {role.tp},
           formatted("{} has {} heads a rank; MLA in the graph mode of 0.9 needs 32, 64 or 128",
                     role.name(), heads))
      .warningIf(!deployment.version())
      .help(layoutHelp(deployment, role, {hasSupportedHeads}) + ", or run eager");
}

/// Reported for 0.11 only (vllm-project/vllm, pull request 27556).
void modelContextUnlimited(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kLongestSeenToStart = 65536;

  const auto& shape = deployment.model.shape;
  const bool isLong = shape && shape->longestContext > kLongestSeenToStart;
  if (!isLong || role.maxSeqLen.given() || deployment.version() != kFirstInTable) {
    return;
  }

  findings
      .add("model-context", {role},
           formatted("{} has no length, so it takes the model's {} tokens; this release has hung "
                     "at its start above {}",
                     role.name(), *shape->longestContext, kLongestSeenToStart))
      .warningIf(true)
      .help("set " + keySetTo(deployment, "maxSeqLen", kLongestSeenToStart));
}

void quantizationMismatchUndescribed(const Settings& settings, Findings& findings) {
  if (!settings.deployment().model.weights.lacksDescription) {
    return;
  }

  if (const Setting method = settings["--quantization"];
      method.source != nullptr && method.text == "ascend") {
    findings
        .add("quantization-mismatch", {*method.source},
             "--quantization ascend needs quant_model_description.json, which the weight folder "
             "does not have")
        .help("use converted weights, or load these without that quantization");
  }
}

/// The shared rule allows for a config.json from before the weights were converted. Here neither
/// the user nor the command names another quantization.
void fp8WeightsUnconverted(const Settings& settings, Findings& findings) {
  const Deployment& deployment = settings.deployment();
  const Model& model = deployment.model;
  const Fact<Quantization>& format = model.weights.fp8Format;

  const bool mayConvert = format.is(Quantization::Fp8) &&
                          !deployment.before(deployment.runtime().convertsFp8Since.value());
  const bool cannotLoad = deployment.hardwareLacks(&Hardware::fp8) && !mayConvert;
  if (!format || model.quantization.given() || !cannotLoad || !settings["--quantization"].isOff()) {
    return;
  }

  findings
      .add("fp8-weights", {format},
           formatted("the model's config.json declares {} weights, which these devices cannot load",
                     nameOf(*format)))
      .help("convert the weights; if they are converted, name their quantization");
}

}  // namespace

bool hasAttention(const Deployment& deployment, Attention attention) {
  const auto& shape = deployment.model.shape;
  return shape && shape->attention == attention;
}

// If two findings blame one value, the user sees the earlier one, so the order matters.
void checkRole(const Settings& settings, Findings& findings) {
  const Deployment& deployment = settings.deployment();
  const Role& role = settings.role();

  checkFlags(settings.flags(), settings, findings);
  checkVariableNames(settings, findings);

  prefillCp(deployment, role, findings);
  decodeCp(deployment, role, findings);
  decodeCpAdvice(deployment, role, findings);
  dpRankPacking(deployment, role, findings);
  batchedTokens(deployment, role, findings);

  checkRelations(roleRelations(), settings, findings);

  eplbAdvice(settings, findings);
  graphModeHeads(deployment, role, findings);
  graphModeSizes(settings, findings);
  hcclBuffer(deployment, role, findings);

  modelContextUnlimited(deployment, role, findings);
  quantizationMismatchUndescribed(settings, findings);
  fp8WeightsUnconverted(settings, findings);
}

}  // namespace moeconf::vllm
