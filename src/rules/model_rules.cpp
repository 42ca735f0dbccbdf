#include "catalog/hardware_catalog.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

void checkHeads(const Deployment& deployment, const Role& role, const ModelShape& shape,
                Findings& findings) {
  const auto fits = [&](Int tp) {
    return shape.heads % tp == 0 &&
           (shape.kvHeads == 0 || shape.kvHeads % tp == 0 || tp % shape.kvHeads == 0);
  };
  if (!role.tp || fits(*role.tp)) {
    return;
  }
  std::vector<Int> good = divisors(shape.heads);
  std::erase_if(good, [&](Int tp) { return !fits(tp); });
  const bool queryHeads = shape.heads % *role.tp != 0;
  findings
      .add("attention-heads", {role.tp},
           formatted("{} tp {} does not divide the model's {} {} heads", role.name(), *role.tp,
                     queryHeads ? shape.heads : shape.kvHeads, queryHeads ? "attention" : "KV"))
      .warningIf(deployment.runtime().padsHeads)
      .help("use tp " + listed(asText(good)));
}

void checkExpertSplit(const Deployment& deployment, const Role& role, const ModelShape& shape,
                      Findings& findings) {
  if (!role.moeEp.above(1) || role.tuning.expertsPlacedByMap || !layoutHolds(deployment, role)) {
    return;
  }
  const Suspects suspects{role.moeEp, role.tuning.redundantExpertsOrigin, role.dp, role.tp};
  if (!shape.isMoe()) {
    findings
        .add("expert-split", suspects,
             formatted("{} uses expert parallelism, but the model has no experts", role.name()))
        .warningIf(deployment.runtime().toleratesEpWithoutExperts)
        .help("set moe_ep: 1");
    return;
  }
  const Int experts = shape.experts + role.tuning.redundantExperts;
  const Int ranks = *role.moeEp - role.tuning.sharedExpertDevices;
  if (ranks > 0 && experts % ranks == 0) {
    return;
  }
  findings
      .add("expert-split", suspects,
           formatted("{} spreads {} experts{} over {} ranks, which does not divide", role.name(),
                     experts,
                     role.tuning.redundantExperts > 0
                         ? formatted(" ({} of them redundant)", role.tuning.redundantExperts)
                         : "",
                     ranks))
      .help(formatted("use {} expert ranks", listed(asText(divisors(experts)))));
}

bool stretchesContext(const RuntimeTraits& runtime, const Role& role) {
  const auto hasOption = [&](const std::string& name) { return role.options[name].present(); };
  const auto hasVariable = [&](const std::string& name) { return role.env[name].present(); };
  return std::ranges::any_of(runtime.contextOptions, hasOption) ||
         std::ranges::any_of(runtime.contextVariables, hasVariable);
}

void checkContext(const Deployment& deployment, const Role& role, const ModelShape& shape,
                  Findings& findings) {
  if (shape.longestContext == 0 || !role.maxSeqLen.above(shape.longestContext) ||
      stretchesContext(deployment.runtime(), role)) {
    return;
  }
  // Later checkpoints of a built-in model may go further, and a config's own rope_scaling stretches
  // the limit.
  const bool certain =
      deployment.runtime().refusesLongerContext && deployment.model.weights.fixedContext;
  findings
      .add("model-context", {role.maxSeqLen, deployment.requestedSeqLen.origin.derived()},
           formatted("{} tokens are more than the model's longest context, {}", *role.maxSeqLen,
                     shape.longestContext))
      .warningIf(!certain)
      .help(formatted("use {} or less, or extend the context with RoPE scaling",
                      shape.longestContext));
}

void checkMtp(const Deployment& deployment, const Role& role, const ModelShape& shape,
              Findings& findings) {
  if (!role.mtp.is(true) ||
      (role.speculativeMethod.given() && !contains(role.speculativeMethod.valueOr(""), "mtp"))) {
    return;
  }
  const bool lacksWeights = deployment.model.weights.hasMtpLayer.is(false);
  if (shape.mtpLayers > 0 && !lacksWeights) {
    return;
  }
  findings
      .add("mtp-weights",
           {role.mtp,
            (shape.mtpLayers == 0 ? deployment.model.id : deployment.model.path).origin.derived()},
           shape.mtpLayers == 0
               ? "MTP is on, but the model has no MTP layer"
               : formatted("MTP is on, but the quantization description lacks layer {}",
                           shape.layers))
      .help("turn MTP off, or use weights that include the layer");
}

Quantization weightsOnly(Quantization kind) {
  if (kind == Quantization::W8A8C8) {
    return Quantization::W8A8;
  }
  return kind == Quantization::W4A8C8 ? Quantization::W4A8 : kind;
}

std::string generationsWithoutFp8() {
  Strings generations;
  for (const Hardware* family : hardwareFamilies()) {
    if (!family->fp8) {
      generations.push_back(family->generation);
    }
  }
  std::ranges::sort(generations);
  return listed(generations, "and");
}

void checkWeights(const Deployment& deployment, Findings& findings) {
  const Model& model = deployment.model;
  const WeightFacts& weights = model.weights;
  const auto& convertsSince = deployment.runtime().convertsFp8Since;
  const bool convertsAtLoad = convertsSince && deployment.since(*convertsSince);
  const bool computesFp8 = deployment.hardwareHas(&Hardware::fp8);
  if (!computesFp8 && model.quantization.is(Quantization::Fp8)) {
    findings
        .add("fp8-weights", {model.quantization},
             formatted("{} devices cannot compute in FP8", generationsWithoutFp8()))
        .warningIf(convertsAtLoad)
        .help("convert the weights to BF16, W8A8 or W4A8");
  } else if (!computesFp8 && weights.fp8.source) {
    // A config from elsewhere is often the upstream one.
    const bool certain =
        weights.inWeightFolder && !convertsAtLoad &&
        !(deployment.runtime().prefersQuantizationDescription && weights.quantization);
    findings
        .add("fp8-weights", {weights.fp8},
             formatted("the model's config.json declares FP8 weights, which {} devices cannot load",
                       generationsWithoutFp8()))
        .warningIf(!certain)
        .help(
            "convert the weights, and remove quantization_config from the config.json beside them");
  }
  if (weights.quantization && model.quantization && !model.quantization.is(Quantization::Other) &&
      weightsOnly(*weights.quantization) != weightsOnly(*model.quantization)) {
    findings.add("quantization-mismatch", {model.quantization},
                 formatted("the quantization is given as {}, but the model's files say {}",
                           nameOf(*model.quantization), nameOf(*weights.quantization)));
  }
}

void checkRemoteCode(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& trust = role.options[deployment.runtime().remoteCodeOption];
  if (!deployment.model.is(ModelFamily::Kimi) || trust.isTrue() || trust.isUnknown()) {
    return;
  }
  findings
      .add("trust-remote-code", {trust.present() ? trust.origin : role.origin},
           "Kimi's tokenizer is code in the weight folder, and will not load untrusted")
      .help(deployment.runtime().remoteCodeHelp);
}

}  // namespace

void checkModel(const Deployment& deployment, Findings& findings) {
  if (deployment.roles.empty()) {
    return;
  }
  checkWeights(deployment, findings);
  const Model& model = deployment.model;
  if (!model.shape) {
    findings.skipped("the model's heads, experts, context and memory",
                     model.unknownBecause.empty()
                         ? "name the model with --model or --model-config"
                         : "the model's shape is not understood: " + model.unknownBecause);
    return;
  }
  for (const Role& role : deployment.roles) {
    checkHeads(deployment, role, *model.shape, findings);
    checkExpertSplit(deployment, role, *model.shape, findings);
    checkContext(deployment, role, *model.shape, findings);
    checkMtp(deployment, role, *model.shape, findings);
    checkRemoteCode(deployment, role, findings);
  }
}

}  // namespace moeconf
