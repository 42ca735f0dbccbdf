#include "pipeline/plan_basis.hpp"

#include "catalog/model_catalog.hpp"
#include "catalog/model_files.hpp"
#include "pipeline/model_target.hpp"
#include "resolve/choose_recipe.hpp"
#include "resolve/resolve.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

/// Sets a value that the spec lacks, and says so.
void assume(Node& spec, std::string_view pointer, const Node& value, Findings& findings) {
  const Node& given = spec.at(pointer);
  if (given.present() && !given.isNull()) {
    return;
  }

  spec.setAt(pointer, value);
  const std::string key = join(pointerKeys(pointer), ".");
  findings.add("adjusted-default", {},
               formatted("{} is not given; planning for {}", key, value.text()));
}

void assumeModel(Node& spec, Findings& findings) {
  if (!spec.at("/model/config").isString()) {
    assume(spec, "/model/id", kUsualModelId, findings);
  }

  const Node target = targetOfModel(spec);
  for (const std::string_view pointer : kTargetKeys) {
    if (target.at(pointer).present()) {
      assume(spec, pointer, target.at(pointer), findings);
    }
  }
}

/// Assumes a usual request, which is scaled down if `maxSeqLen` is too short for it.
void assumeRequestLengths(Node& spec, Findings& findings) {
  constexpr Int kUsualInputTokens = 3500;
  constexpr Int kUsualOutputTokens = 1500;
  constexpr Int kUsualTokens = kUsualInputTokens + kUsualOutputTokens;

  if (spec.at("/workload/trace").isString()) {
    return;
  }

  const Int maxSeqLen = spec["maxSeqLen"].integer().value_or(kUsualTokens);
  const auto scaledDown = [&](Int tokens) {
    return std::clamp<Int>(maxSeqLen * tokens / kUsualTokens, 1, tokens);
  };
  assume(spec, "/workload/inputTokens", scaledDown(kUsualInputTokens), findings);
  assume(spec, "/workload/outputTokens", scaledDown(kUsualOutputTokens), findings);
}

Int meanRequestTokens(const Demand& demand) {
  return demand.load->inputTokens + demand.load->outputTokens;
}

/// Assumes room for the mean request, and for 99% of a trace's requests.
void assumeMaxSeqLen(Node& spec, const Demand& demand, Findings& findings) {
  constexpr Int kLengthStep = 1024;

  Int tokens = meanRequestTokens(demand);
  if (demand.trace) {
    tokens = std::max(tokens, demand.trace->total.p99);
  }
  assume(spec, "/maxSeqLen", divideRoundingUp(tokens, kLengthStep) * kLengthStep, findings);
}

/// Reports an error if the hardware or the model's shape is not known.
Deployment deploymentWithoutRoles(const Node& spec, const Reader& reader, Findings& findings) {
  Deployment deployment = statedFacts(spec);
  deployment.engine.writtenAs = WrittenAs::Spec;
  deployment.engineVersion.fill(deployment.runtime().defaultVersion);
  checkRelease(deployment, findings);
  describeModel(deployment.model, Text(spec.at("/model/config")), reader, findings);

  if (deployment.hardware == nullptr) {
    findings.add("missing-value", {}, "hardware is not given").help("set hardware (--hardware)");
  }
  if (deployment.hardware != nullptr && !deployment.hardware->canBeSized()) {
    findings
        .add("unsupported-value", {deployment.hardwareOrigin},
             formatted("a plan needs the memory and the rates of {}, which have not been published",
                       deployment.hardware->name))
        .help("use one of the recipes that moeconf models lists");
  }
  if (!deployment.model.shape && !findings.failed()) {
    findings.add("missing-value", {deployment.model.id}, "a plan needs the model's shape")
        .note(deployment.model.unknownBecause)
        .help("use --model or --model-config");
  }
  return deployment;
}

/// The one that the spec names, if it is of this kind; or else the closest.
const Preset* recipeToStartFrom(const Node& spec, const Deployment& deployment, RoleKind kind,
                                const Count& nodes) {
  const std::string name = lower(spec["preset"].text());
  if (!deployment.takesNewerDefaults() || name == kNoPresetName) {
    return nullptr;
  }

  const Recipe* recipe = recipeNamed(name, deployment);
  if (recipe == nullptr || recipe->isMixed() != (kind == RoleKind::Mixed)) {
    recipe = closestRecipe(deployment, kind, nodes);
  }
  return recipe != nullptr ? &presetOf(*recipe) : nullptr;
}

}  // namespace

std::optional<PlanBasis> planBasis(Node spec, const Count& nodes, const Workspace& workspace,
                                   Findings& findings) {
  assumeModel(spec, findings);
  assumeRequestLengths(spec, findings);

  Deployment deployment = deploymentWithoutRoles(spec, workspace.reader, findings);
  if (findings.failed()) {
    return std::nullopt;
  }

  Demand demand = demandOf(deployment, workspace, findings);
  if (findings.failed()) {
    return std::nullopt;
  }

  assumeMaxSeqLen(spec, demand, findings);
  deployment.requestedSeqLen = Count(spec["maxSeqLen"]);

  const Int requestTokens = meanRequestTokens(demand);
  if (requestTokens > *deployment.requestedSeqLen) {
    findings.add(
        "invalid-value", {deployment.requestedSeqLen},
        formatted("the workload's requests of {} tokens are longer than maxSeqLen", requestTokens));
    return std::nullopt;
  }

  const Preset* mixed = recipeToStartFrom(spec, deployment, RoleKind::Mixed, nodes);
  const Preset* split = recipeToStartFrom(spec, deployment, RoleKind::Decode, nodes);
  return PlanBasis{std::move(spec), std::move(deployment), std::move(demand), mixed, split};
}

}  // namespace moeconf
