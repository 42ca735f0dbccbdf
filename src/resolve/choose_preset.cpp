#include "resolve/choose_preset.hpp"

namespace moeconf {
namespace {

using Candidates = std::vector<const Preset*>;

constexpr std::string_view kWithoutPreset =
    "set preset: none, and give each role its tp and nodesPerInstance";

/// A mixed preset is a published example and no more, so it applies only where the spec says
/// nothing else.
bool agrees(const Preset& preset, const Node& given, const Deployment& deployment,
            const Count& nodes) {
  if (deployment.model.quantization.is(Quantization::Bf16) &&
      preset.quantization != Quantization::Bf16) {
    return false;
  }
  const Int devicesPerNode = deployment.hardware->devicesPerNode;
  const Int size = preset.sizesOf(RoleKind::Mixed, devicesPerNode).front();
  Role defaults;
  defaults.cp.fill(1);
  defaults.sp.fill(1);
  defaults.pp.fill(1);
  defaults.nodesPerInstance.fill(size);
  defaults.devicesPerNode.fill(devicesPerNode);
  const Node values = fieldsOf(preset.role(RoleKind::Mixed).valuesOver(defaults, size));
  for (const std::string_view key :
       {"dp", "cp", "tp", "sp", "pp", "moe_ep", "moe_tp", "nodesPerInstance", "devicesPerNode"}) {
    if (given[key].present() && values[key].present() && !equal(given[key], values[key])) {
      return false;
    }
  }
  if (!nodes || given["nodesPerInstance"].present()) {
    return true;
  }
  if (given["instances"].present() || given["tp"].present()) {
    return *nodes == size * given["instances"].integer().value_or(1);
  }
  return *nodes % size == 0;
}

std::string target(const Deployment& deployment) {
  return formatted("{} on {} with {}", deployment.model.id.valueOr("DeepSeek"),
                   deployment.hardware->family, deployment.engine.name);
}

PresetChoice byName(const Text& name, const Count& length, const Candidates& candidates,
                    const Deployment& deployment, Findings& findings) {
  const auto found = std::ranges::find(candidates, lower(*name),
                                       [](const Preset* each) { return lower(each->bucket); });
  if (found == candidates.end()) {
    Strings names{"none"};
    for (const Preset* each : candidates) {
      if (!holds(names, each->bucket)) {
        names.push_back(each->bucket);
      }
    }
    findings
        .add("no-preset", {name},
             formatted("there is no {} preset {} for {} with {}",
                       deployment.isMixed() ? "mixed" : "prefill/decode", inQuotes(*name),
                       deployment.hardware->family, deployment.engine.name))
        .help("use " + listed(names));
    return {nullptr, true};
  }
  if ((*found)->length && length.above(*(*found)->length)) {
    findings
        .add("no-preset", {name, length},
             formatted("preset {} serves up to {} tokens, but maxSeqLen is {}", *name,
                       *(*found)->length, *length))
        .help("remove preset, so that maxSeqLen picks the bucket");
    return {nullptr, true};
  }
  return {*found};
}

PresetChoice byLength(const Count& length, const Candidates& candidates, Findings& findings) {
  const Preset* best = nullptr;
  for (const Preset* each : candidates) {
    if (each->length >= *length && (best == nullptr || each->length < best->length)) {
      best = each;
    }
  }
  if (best != nullptr) {
    return {best};
  }
  const Preset& last =
      *std::ranges::max(candidates, {}, [](const Preset* each) { return each->length; });
  findings
      .add("no-preset", {length},
           formatted("maxSeqLen {} is above the last bucket, {} ({} tokens)", *length, last.bucket,
                     *last.length))
      .help(formatted("ask for {} or less, or {}", *last.length, kWithoutPreset));
  return {nullptr, true};
}

PresetChoice noneApplies(const Node& spec, const Deployment& deployment, const Candidates& forModel,
                         Findings& findings) {
  const auto hasTp = [&](const Role& role) { return spec[role.name()]["tp"].present(); };
  if (std::ranges::all_of(deployment.roles, hasTp)) {
    return {};
  }
  Finding& finding =
      findings.add("no-preset",
                   {deployment.isMixed() ? spec["mixed"].origin.key() : Origin(),
                    deployment.model.id, spec["hardware"]},
                   formatted("there is no published {} recipe for {}{}",
                             deployment.isMixed() ? "mixed" : "prefill/decode", target(deployment),
                             deployment.isMixed() ? " in this size and quantization" : ""));
  finding.help("give the layout: tp and nodesPerInstance in each role; moeconf plan suggests some");
  for (const Preset* each : forModel) {
    if (!each->isMixed()) {
      continue;
    }
    finding.note(formatted(
        "'mixed: {{}}' has a preset for {} weights on {}", nameOf(each->quantization),
        counted(each->sizesOf(RoleKind::Mixed, deployment.hardware->devicesPerNode).front(),
                "node")));
    break;
  }
  return {nullptr, true};
}

}  // namespace

PresetChoice choosePreset(const Node& spec, const Deployment& deployment, const Count& nodes,
                          const Presets& presets, Findings& findings) {
  const Text name(spec["preset"]);
  const Count length(spec["maxSeqLen"]);
  const Text& model = deployment.model.id;
  if ((name.given() && !name) || (length.given() && !length) || (model.given() && !model)) {
    return {nullptr, true};
  }
  if (name && lower(*name) == "none") {
    return {};
  }

  Candidates all = presets.forTarget(deployment.runtime().name, deployment.hardware->family);
  const std::string wanted = model.valueOr(all.front()->models.front());
  const auto servesModel = [&](const Preset* each) { return holds(each->models, wanted); };
  const auto others = std::stable_partition(all.begin(), all.end(), servesModel);
  const Candidates forModel(all.begin(), others);
  Candidates candidates = name ? all : forModel;
  std::erase_if(candidates,
                [&](const Preset* each) { return each->isMixed() != deployment.isMixed(); });
  if (name) {
    return byName(name, length, candidates, deployment, findings);
  }
  if (deployment.isMixed()) {
    const auto found = std::ranges::find_if(candidates, [&](const Preset* each) {
      return agrees(*each, spec["mixed"], deployment, nodes);
    });
    return found != candidates.end() ? PresetChoice{*found}
                                     : noneApplies(spec, deployment, forModel, findings);
  }
  if (candidates.empty()) {
    return noneApplies(spec, deployment, forModel, findings);
  }
  return length ? byLength(length, candidates, findings) : PresetChoice{};
}

}  // namespace moeconf
