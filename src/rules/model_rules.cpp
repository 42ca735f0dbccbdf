// Rules that compare a deployment with the model's shape and its weight files.
#include "catalog/hardware_catalog.hpp"
#include "rules/advice.hpp"
#include "rules/layout_judge.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

// fp8-weights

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

bool convertsOnLoad(const Deployment& deployment, Quantization format) {
  const std::optional<Version>& firstRelease = deployment.runtime().convertsFp8Since;
  return format == Quantization::Fp8 && firstRelease && deployment.since(*firstRelease);
}

void reportFp8Quantization(const Deployment& deployment, Findings& findings) {
  const Fact<Quantization>& quantization = deployment.model.quantization;
  findings
      .add("fp8-weights", {quantization},
           formatted("{} devices cannot compute in {}", generationsWithoutFp8(),
                     quantization.is(Quantization::Fp8) ? "FP8" : "the MX formats"))
      .warningIf(convertsOnLoad(deployment, *quantization))
      .help("convert the weights to BF16, W8A8 or W4A8");
}

void reportFp8InConfig(const Deployment& deployment, Findings& findings) {
  const WeightFacts& weights = deployment.model.weights;

  // A config.json from outside the weight folder is often that of the unconverted weights.
  const bool mayBeAnotherConfig = !weights.inWeightFolder;
  const bool descriptionOverrides =
      deployment.runtime().prefersQuantizationDescription && weights.quantization;

  findings
      .add("fp8-weights", {weights.fp8Format},
           formatted("the model's config.json declares {} weights, which {} devices cannot load",
                     nameOf(*weights.fp8Format), generationsWithoutFp8()))
      .warningIf(mayBeAnotherConfig || descriptionOverrides ||
                 convertsOnLoad(deployment, *weights.fp8Format))
      .help("convert the weights, and remove quantization_config from the config.json beside them");
}

void fp8Weights(const Deployment& deployment, Findings& findings) {
  if (deployment.hardwareHas(&Hardware::fp8)) {
    return;
  }

  if (deployment.model.quantization && needsFp8(*deployment.model.quantization)) {
    reportFp8Quantization(deployment, findings);
  } else if (deployment.model.weights.fp8Format) {
    reportFp8InConfig(deployment, findings);
  }
}

// quantization-mismatch

Quantization withoutInt8Cache(Quantization quantization) {
  switch (quantization) {
    case Quantization::W8A8C8:
      return Quantization::W8A8;
    case Quantization::W4A8C8:
      return Quantization::W4A8;
    default:
      return quantization;
  }
}

void quantizationMismatch(const Model& model, Findings& findings) {
  const Fact<Quantization>& given = model.quantization;
  const Fact<Quantization>& inFiles = model.weights.quantization;
  // The files name an MX format by its widths too, as in W8A8_MXFP8.
  const bool comparable = given && inFiles && !given.is(Quantization::Other) && !needsFp8(*given);
  if (!comparable || withoutInt8Cache(*given) == withoutInt8Cache(*inFiles)) {
    return;
  }

  findings
      .add("quantization-mismatch", {given},
           formatted("the quantization is given as {}, but the model's files say {}",
                     nameOf(*given), nameOf(*inFiles)))
      .warningIf(true);
}

// attention-heads

std::string attentionHeadsHelp(const Deployment& deployment, const Role& role,
                               const ModelShape& shape) {
  if (layoutOf(deployment, role)) {
    return layoutHelp(deployment, role);
  }

  std::vector<Int> values = divisors(shape.heads);
  std::erase_if(values, [&](Int tp) { return !suitsHeads(shape, tp); });
  return formatted("set {} to {}", keyInInput(deployment, "tp"), listed(asText(values)));
}

/// All that can be said of a model whose shape is not known.
void attentionHeadsOfOutline(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto& outline = deployment.model.outline;
  if (!outline || !outline->heads || !role.tp || deployment.runtime().padsHeads ||
      *outline->heads % *role.tp == 0) {
    return;
  }

  findings
      .add("attention-heads", {role.tp},
           formatted("{} has tp {}, which does not divide the model's {} attention heads",
                     role.name(), *role.tp, *outline->heads))
      .help(formatted("set {} to a divisor of {}", keyInInput(deployment, "tp"), *outline->heads));
}

void attentionHeads(const Deployment& deployment, const Role& role, const ModelShape& shape,
                    Findings& findings) {
  if (!role.tp) {
    return;
  }

  const std::optional<HeadCount> heads = unevenHeads(shape, *role.tp);
  if (!heads) {
    return;
  }

  findings
      .add("attention-heads", {role.tp},
           formatted("{} tp {} does not divide the model's {} {}", role.name(), *role.tp,
                     heads->count, heads->name))
      .warningIf(deployment.runtime().padsHeads)
      .help(attentionHeadsHelp(deployment, role, shape));
}

// expert-split

std::string expertSplitHelp(const Deployment& deployment, const Role& role,
                            const ModelShape& shape) {
  const Tuning& tuning = role.tuning;
  const Int ranks = *role.moeEp - tuning.sharedExpertDevices;
  if (tuning.redundantExperts == 0 || ranks <= 0) {
    return layoutHelp(deployment, role);
  }

  const Int experts = divideRoundingUp(shape.experts + tuning.redundantExperts, ranks) * ranks;
  return formatted("use {} redundant experts", experts - shape.experts);
}

void expertSplit(const Deployment& deployment, const Role& role, const ModelShape& shape,
                 Findings& findings) {
  const Tuning& tuning = role.tuning;
  const bool needsEvenSplit = role.moeEp.above(1) && !tuning.expertsPlacedByMap;
  if (!needsEvenSplit || !layoutHolds(deployment, role)) {
    return;
  }

  const Suspects suspects{role.moeEp, tuning.redundantExpertsOrigin, role.dp, role.tp};
  if (!shape.isMoe()) {
    findings
        .add("expert-split", suspects,
             formatted("{} uses expert parallelism, but the model has no experts", role.name()))
        .warningIf(deployment.runtime().toleratesEpWithoutExperts)
        .help(layoutHelp(deployment, role));
    return;
  }

  if (splitsExpertsEvenly(shape, tuning, *role.moeEp)) {
    return;
  }

  const Int experts = shape.experts + tuning.redundantExperts;
  const Int ranks = *role.moeEp - tuning.sharedExpertDevices;
  std::string expertsText = formatted("{} experts", experts);
  if (tuning.redundantExperts > 0) {
    expertsText += formatted(" ({} of them redundant)", tuning.redundantExperts);
  }
  findings
      .add("expert-split", suspects,
           formatted("{} spreads {} over {} ranks, which does not divide", role.name(), expertsText,
                     ranks))
      .help(expertSplitHelp(deployment, role, shape));
}

void expertSplitOfOutline(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto& outline = deployment.model.outline;
  if (outline && outline->experts) {
    expertSplit(deployment, role, {.experts = *outline->experts}, findings);
  }
}

// model-context

bool extendsContext(const RuntimeTraits& runtime, const Role& role) {
  // Such an option may also override keys that have nothing to do with the context.
  const auto concernsContext = [](const Node& member) {
    return containsAny(member.key(), {"rope", "factor", "position", "text_config", "length"});
  };
  const auto hasOption = [&](const std::string& name) {
    const Node& option = role.options[name];
    return option.isObject() ? std::ranges::any_of(option, concernsContext) : option.present();
  };
  const auto hasVariable = [&](const std::string& name) {
    const Node& value = role.env[name];
    return value.present() &&
           (!value.isScalar() || oneOf(lower(trim(value.text())), {"1", "true"}));
  };
  return std::ranges::any_of(runtime.contextOptions, hasOption) ||
         std::ranges::any_of(runtime.contextVariables, hasVariable);
}

std::string ropeScalingAdvice(const Deployment& deployment) {
  const Node& yarn = deployment.modelNeeds()["yarn"];
  if (!yarn.present()) {
    return "RoPE scaling";
  }
  return formatted("YaRN, which a spec of version 2 turns on for up to {} tokens",
                   yarnContext(yarn));
}

void modelContext(const Deployment& deployment, const Role& role, Findings& findings) {
  const std::optional<Int> longest = deployment.model.longestContext();
  const bool exceedsContext = longest && role.maxSeqLen.above(*longest);
  if (!exceedsContext || extendsContext(deployment.runtime(), role)) {
    return;
  }

  // The limit is certain only if it comes from a config.json without RoPE scaling. A later
  // checkpoint of a built-in model may have a longer context.
  const bool certain =
      deployment.runtime().refusesLongerContext && deployment.model.weights.fixedContext;

  // Only the role's own key overrides a preset's length.
  std::string length = keySetTo(deployment, "maxSeqLen", *longest);
  if (role.maxSeqLen.origin.standing == Standing::Preset) {
    length = formatted("{}.{}", role.name(), length);
  }
  findings
      .add("model-context", {role.maxSeqLen, deployment.requestedSeqLen.origin.derived()},
           formatted("{} tokens are more than the model's longest context, {}", *role.maxSeqLen,
                     *longest))
      .warningIf(!certain)
      .help(formatted("set {} or less, or extend the context with {}", length,
                      ropeScalingAdvice(deployment)));
}

// mtp-weights

void mtpWeights(const Deployment& deployment, const Role& role, const ModelShape& shape,
                Findings& findings) {
  const Model& model = deployment.model;
  if (!role.needsMtpLayer()) {
    return;
  }

  if (shape.mtpLayers == 0) {
    findings
        .add("mtp-weights", {role.mtp, model.id.origin.derived()},
             "MTP is on, but the model has no MTP layer")
        .help(mtpWeightsHelp(deployment));
  } else if (model.weights.hasMtpLayer.is(false)) {
    findings
        .add("mtp-weights", {role.mtp, model.path.origin.derived()},
             formatted("MTP is on, but the quantization description lacks layer {}", shape.layers))
        .help(mtpWeightsHelp(deployment));
  }
}

// trust-remote-code

void trustRemoteCode(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!deployment.model.is(ModelCode::Kimi)) {
    return;
  }

  const Node& trust = role.options[deployment.runtime().remoteCodeOption];
  if (trust.isTrue() || trust.isUnknown()) {
    return;
  }

  findings
      .add("trust-remote-code", {trust.present() ? trust.origin : role.origin},
           "Kimi's tokenizer is code in the weight folder, and will not load untrusted")
      .help("set " + optionSetTo(deployment, deployment.runtime().remoteCodeOption, true));
}

std::string missingShapeRemedy(const Model& model) {
  if (model.unknownBecause.empty()) {
    return "name the model with --model or --model-config";
  }
  return "the model's shape is not understood: " + model.unknownBecause;
}

}  // namespace

std::string mtpWeightsHelp(const Deployment& deployment) {
  // In a spec, draft tokens alone would turn MTP on.
  const std::string_view change = deployment.engine.writtenAs == WrittenAs::Spec
                                      ? "set MTP: false and speculativeTokens: 0"
                                      : "turn MTP off";
  const Text method(deployment.modelNeeds()["draftMethod"]);
  if (method && !isMtpMethod(*method)) {
    return formatted("{}, or give the method {} and the folder of its draft model", change,
                     *method);
  }
  return formatted("{}, or use weights that include the layer", change);
}

void checkModel(const Deployment& deployment, Findings& findings) {
  if (deployment.roles.empty()) {
    return;
  }

  const Model& model = deployment.model;
  fp8Weights(deployment, findings);
  quantizationMismatch(model, findings);

  checkModelRelease(deployment, findings);

  if (!model.shape) {
    for (const Role& role : deployment.roles) {
      attentionHeadsOfOutline(deployment, role, findings);
      expertSplitOfOutline(deployment, role, findings);
      modelContext(deployment, role, findings);
    }
    findings.skipped(model.outline ? "the model's KV heads, draft layers and memory"
                                   : "the model's heads, experts, context and memory",
                     missingShapeRemedy(model));
    return;
  }

  for (const Role& role : deployment.roles) {
    attentionHeads(deployment, role, *model.shape, findings);
    expertSplit(deployment, role, *model.shape, findings);
    modelContext(deployment, role, findings);
    mtpWeights(deployment, role, *model.shape, findings);
    trustRemoteCode(deployment, role, findings);
  }
}

}  // namespace moeconf
