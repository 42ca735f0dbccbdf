#include "resolve/choose_preset.hpp"

#include "resolve/choose_recipe.hpp"
#include "resolve/given.hpp"

namespace moeconf {
namespace {

using Candidates = std::vector<const Preset*>;

constexpr PresetChoice kWithoutPreset{};
constexpr PresetChoice kFailedChoice{.failed = true};

/// The role keys that decide how an instance lies on its devices.
constexpr std::array<std::string_view, 9> kLayoutKeys{
    "dp", "cp", "tp", "sp", "pp", "moe_ep", "moe_tp", "nodesPerInstance", "devicesPerNode"};

/// Whether the spec's mixed role has a layout key with another value than the preset's.
bool changesLayout(const Node& given, const RolePreset& preset, Int size, Int devicesPerNode) {
  Role defaults;
  defaults.cp.fill(1);
  defaults.sp.fill(1);
  defaults.pp.fill(1);
  defaults.nodesPerInstance.fill(size);
  defaults.devicesPerNode.fill(devicesPerNode);
  const Node values = fieldsOf(preset.valuesOver(defaults, size));

  const auto differs = [&](std::string_view key) {
    return given[key].present() && values[key].present() && !equal(given[key], values[key]);
  };
  return std::ranges::any_of(kLayoutKeys, differs);
}

/// Whether the spec's nodes are meant as instances of `size` nodes.
bool nodesMatchSize(const Node& given, const Count& nodes, Int size) {
  if (!nodes || given["nodesPerInstance"].present()) {
    return true;
  }
  // A spec that gives tp and no instances means one instance on all its nodes.
  if (given["instances"].present() || given["tp"].present()) {
    return *nodes == size * given["instances"].integer().value_or(1);
  }
  return *nodes % size == 0;
}

class PresetChooser {
 public:
  PresetChooser(const Node& spec, const Deployment& deployment, const Count& nodes,
                Findings& findings)
      : spec_(spec),
        deployment_(deployment),
        nodes_(nodes),
        name_(spec["preset"]),
        length_(spec["maxSeqLen"]),
        findings_(findings) {}

  PresetChoice choose(const Presets& presets) const {
    if (isInvalid(name_) || isInvalid(length_) || isInvalid(deployment_.model.id)) {
      return kFailedChoice;
    }
    if (name_ && lower(*name_) == kNoPresetName) {
      return kWithoutPreset;
    }

    Candidates all = presets.forTarget(deployment_.runtime().name, deployment_.hardware->family);
    const Candidates forModel = presetsForModel(all);
    if (name_) {
      // A name may pick the preset of another model, but the model's own come first.
      const auto isForModel = [&](const Preset* each) { return holds(forModel, each); };
      std::stable_partition(all.begin(), all.end(), isForModel);
      return byName(withSameRoles(all));
    }

    const Candidates candidates = withSameRoles(forModel);
    const Preset* preset = fittingPreset(candidates);
    const bool needsNoRecipe = preset != nullptr || givesOwnLayout();
    if (deployment_.takesNewerDefaults() || !needsNoRecipe) {
      const Recipe* recipe = fittingRecipe(spec_, deployment_, nodes_);
      if (recipe != nullptr && !isPreferred(preset, *recipe)) {
        return {&presetOf(*recipe)};
      }
    }

    if (preset != nullptr) {
      return {preset};
    }
    if (deployment_.isMixed() || candidates.empty()) {
      return noneApplies(forModel);
    }
    return length_ ? reportTooLong(candidates) : kWithoutPreset;
  }

 private:
  /// Null if none fits. Every prefill/decode preset has a length, and the shortest that is long
  /// enough fits.
  const Preset* fittingPreset(Candidates candidates) const {
    if (deployment_.isMixed()) {
      const auto fits = [&](const Preset* each) { return fitsMixedRole(*each); };
      const auto found = std::ranges::find_if(candidates, fits);
      return found != candidates.end() ? *found : nullptr;
    }

    std::erase_if(candidates,
                  [&](const Preset* each) { return !length_ || *each->length < *length_; });
    return candidates.empty() ? nullptr : std::ranges::min(candidates, {}, &Preset::length);
  }

  /// A site's own preset comes before a recipe, and so does a bucket for a shorter length.
  static bool isPreferred(const Preset* preset, const Recipe& recipe) {
    if (preset == nullptr) {
      return false;
    }
    const bool isOfSite = preset->origin.standing != Standing::Preset;
    return isOfSite || (preset->length && *preset->length < recipe.length);
  }

  bool givesOwnLayout() const {
    const auto hasTp = [&](const Role& role) { return spec_[role.name()]["tp"].present(); };
    return std::ranges::all_of(deployment_.roles, hasTp);
  }

  /// A spec that names no model means the first model of the first preset.
  Candidates presetsForModel(Candidates presets) const {
    if (presets.empty()) {
      return presets;
    }
    const Model& model = deployment_.model;
    const std::string usual = presets.front()->models.front();
    std::erase_if(presets, [&](const Preset* each) {
      return model.id ? !each->lists(model) : !holds(each->models, usual);
    });
    return presets;
  }

  Candidates withSameRoles(Candidates presets) const {
    std::erase_if(presets,
                  [&](const Preset* each) { return each->isMixed() != deployment_.isMixed(); });
    return presets;
  }

  std::string_view rolesInWords() const {
    return deployment_.isMixed() ? "mixed" : "prefill/decode";
  }

  Int mixedSizeOf(const Preset& preset) const {
    return preset.sizesOf(RoleKind::Mixed, deployment_.hardware->devicesPerNode).front();
  }

  /// A mixed preset is only a published example, so it applies only if the spec agrees with it.
  bool fitsMixedRole(const Preset& preset) const {
    const bool weightsAreLarger = deployment_.model.quantization.is(Quantization::Bf16) &&
                                  preset.quantization != Quantization::Bf16;
    if (weightsAreLarger) {
      return false;
    }

    const Node& given = spec_["mixed"];
    const Int size = mixedSizeOf(preset);
    const Int devicesPerNode = deployment_.hardware->devicesPerNode;
    return !changesLayout(given, preset.role(RoleKind::Mixed), size, devicesPerNode) &&
           nodesMatchSize(given, nodes_, size);
  }

  PresetChoice byName(const Candidates& candidates) const {
    const auto hasName = [&](const Preset* each) { return lower(each->bucket) == lower(*name_); };
    const auto found = std::ranges::find_if(candidates, hasName);
    if (found == candidates.end()) {
      const Recipe* recipe = recipeNamed(*name_, deployment_);
      if (recipe == nullptr) {
        reportUnknownName(candidates);
        return kFailedChoice;
      }
      if (recipe->isMixed() != deployment_.isMixed()) {
        reportOtherRoles(*recipe);
        return kFailedChoice;
      }
      return {&presetOf(*recipe)};
    }

    const Preset& preset = **found;
    if (preset.length && length_.above(*preset.length)) {
      findings_
          .add("no-preset", {name_, length_},
               formatted("preset {} serves up to {} tokens, but maxSeqLen is {}", *name_,
                         *preset.length, *length_))
          .help("remove preset, so that maxSeqLen picks the bucket");
      return kFailedChoice;
    }
    return {&preset};
  }

  void reportUnknownName(const Candidates& candidates) const {
    Strings names{std::string(kNoPresetName)};
    for (const Preset* each : candidates) {
      if (!holds(names, each->bucket)) {
        names.push_back(each->bucket);
      }
    }
    for (const Recipe* recipe : recipesFor(deployment_)) {
      if (recipe->isMixed() == deployment_.isMixed()) {
        names.push_back(recipe->name);
      }
    }

    findings_
        .add("no-preset", {name_},
             formatted("there is no {} preset {} for {} with {}", rolesInWords(), inQuotes(*name_),
                       deployment_.hardware->family, deployment_.engine.name))
        .help("use " + listed(names));
  }

  void reportOtherRoles(const Recipe& recipe) const {
    findings_
        .add("no-preset", {name_},
             formatted("the spec is {}, but {}", rolesInWords(), describe(recipe)))
        .help(recipe.isMixed() ? "add 'mixed: {}', in place of any prefill and decode"
                               : "remove mixed");
  }

  PresetChoice reportTooLong(const Candidates& candidates) const {
    const Preset& longest = *std::ranges::max(candidates, {}, &Preset::length);
    findings_
        .add("no-preset", {length_},
             formatted("maxSeqLen {} is above the last bucket, {} ({} tokens)", *length_,
                       longest.bucket, *longest.length))
        .help(formatted("ask for {} or less, or set preset: none, and give each role its tp and "
                        "nodesPerInstance",
                        *longest.length));
    return kFailedChoice;
  }

  /// This is an error unless the spec gives its own layout.
  PresetChoice noneApplies(const Candidates& forModel) const {
    if (givesOwnLayout()) {
      return kWithoutPreset;
    }
    if (const Recipe* later = fittingRecipe(spec_, deployment_, nodes_, ReleaseMatch::Ignored)) {
      reportRelease(*later);
      return kFailedChoice;
    }

    Finding& finding = reportNoRecipe();
    const std::vector<const Recipe*> recipes = recipesFor(deployment_);
    for (const Recipe* recipe : recipes) {
      finding.note(describe(*recipe));
    }
    if (!recipes.empty()) {
      finding.help(
          "ask for what one of them has, with 'mixed: {}' for a mixed one; or name it as preset, "
          "to change its length or degrees; or let moeconf plan choose a layout");
    }

    const auto mixed = std::ranges::find_if(forModel, &Preset::isMixed);
    if (recipes.empty() && mixed != forModel.end()) {
      const Preset& preset = **mixed;
      finding.note(formatted("'mixed: {{}}' has a preset for {} weights on {}",
                             nameOf(preset.quantization), counted(mixedSizeOf(preset), "node")));
    }
    return kFailedChoice;
  }

  static std::string describe(const Recipe& recipe) {
    return formatted("recipe {} is for {}", recipe.name, recipe.summary());
  }

  void reportRelease(const Recipe& recipe) const {
    const std::string asked =
        deployment_.engineVersion.valueOr(deployment_.runtime().defaultVersion);
    const std::string working =
        releaseName(recipe.releases->nearestTo(parseVersion(asked).value()));
    findings_
        .add("no-preset", {deployment_.engineVersion, deployment_.model.id},
             formatted("recipe {} fits, but it does not work with release {}", recipe.name, asked))
        .help(formatted("run {0}, and set engineVersion: \"{0}\"", working));
  }

  Finding& reportNoRecipe() const {
    const Text& model = deployment_.model.id;
    std::string message =
        formatted("there is no published {} recipe for {} on {} with {}", rolesInWords(),
                  model.valueOr("DeepSeek"), deployment_.hardware->family, deployment_.engine.name);

    if (!recipesFor(deployment_).empty()) {
      message += " in this size, length and quantization";
    } else if (deployment_.isMixed()) {
      message += " in this size and quantization";
    }

    const Origin mixedKey = deployment_.isMixed() ? spec_["mixed"].origin.key() : Origin();
    return findings_.add("no-preset", {mixedKey, model, spec_["hardware"]}, std::move(message))
        .help(
            "give the layout, which is tp and nodesPerInstance in each role; moeconf init and "
            "moeconf plan choose them");
  }

  const Node& spec_;
  const Deployment& deployment_;
  const Count& nodes_;
  Text name_;
  Count length_;
  Findings& findings_;
};

}  // namespace

PresetChoice choosePreset(const Node& spec, const Deployment& deployment, const Count& nodes,
                          const Presets& presets, Findings& findings) {
  return PresetChooser(spec, deployment, nodes, findings).choose(presets);
}

}  // namespace moeconf
