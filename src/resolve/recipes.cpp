#include "resolve/recipes.hpp"

#include <stdexcept>

#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/load_once.hpp"
#include "catalog/model_catalog.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kSharedParts = "recipes/shared.json";
/// The section that holds for each role of a recipe.
constexpr std::string_view kAllRoles = "all";

std::string recipesFile(std::string_view family) {
  return formatted("recipes/{}.json", family);
}

/// One recipe of a file. It takes what it does not say from the recipe that it is `like`.
class RecipeEntry {
 public:
  RecipeEntry(const Node& file, std::string_view name) : file_(file), own_(file["recipes"][name]) {
    if (!own_.present()) {
      throw std::logic_error(formatted("there is no recipe {}", name));
    }
  }

  /// The top of the file gives what no recipe in the chain does.
  const Node& at(std::string_view pointer) const {
    if (const Node& value = own_.at(pointer); value.present()) {
      return value;
    }
    return hasParent() ? parent().at(pointer) : file_.at(pointer);
  }

  /// A role's keys. Its nulls stay, so that they can remove what the model's family needs.
  Node section(RoleKind kind) const {
    Node values = hasParent() ? parent().section(kind) : Node::object();
    for (const std::string_view name : {kAllRoles, nameOf(kind)}) {
      addSection(values, own_[name]);
    }
    return values;
  }

  Node differences() const {
    Node reasons = hasParent() ? parent().differences() : Node::object();
    for (const Node& reason : own_["differs"]) {
      reasons.set(reason.key(), reason);
    }
    reasons.eraseIf([](const Node& reason) { return reason.isNull(); });
    return reasons;
  }

 private:
  bool hasParent() const { return own_["like"].present(); }
  RecipeEntry parent() const { return {file_, own_["like"].text()}; }

  const Node& part(const std::string& name) const {
    const Node& own = file_["parts"][name];
    const Node& found = own.present() ? own : builtIn(kSharedParts)[name];
    if (!found.present()) {
      throw std::logic_error(formatted("recipe {} uses the unknown part {}", own_.key(), name));
    }
    return found;
  }

  /// The parts that a section uses come before its own values.
  void addSection(Node& values, const Node& section) const {
    if (!section.present()) {
      return;
    }
    for (const Node& name : section["use"]) {
      addSection(values, part(name.text()));
    }
    merge(values, section, Nulls::Keep);
    values.take("use");
  }

  const Node& file_;
  const Node& own_;
};

RecipeRole readRecipeRole(const RecipeEntry& entry, RoleKind kind, const Hardware& hardware) {
  const auto number = [&](std::string_view key, Int usual) {
    return entry.at(formatted("/{}/{}", nameOf(kind), key)).integer().value_or(usual);
  };

  const Int dp = number("dp", 1);
  const Int tp = number("tp", 1);
  const Int devices = dp * tp;
  return {.kind = kind,
          .size = {number("instances", 1), divideRoundingUp(devices, hardware.devicesPerNode)},
          .devicesPerNode = std::min(devices, hardware.devicesPerNode),
          .dp = dp,
          .tp = tp,
          .sp = number("sp", 1),
          .moeEp = number("moe_ep", devices)};
}

Recipe readRecipe(const RecipeEntry& entry, const Hardware& hardware) {
  Recipe recipe{.runtime = entry.at("/runtime").text(),
                .hardware = &hardware,
                .quantization = Fact<Quantization>(entry.at("/quantization")).value.value(),
                .length = entry.at("/length").integer().value(),
                .source = entry.at("/source").text()};

  for (const Node& model : entry.at("/models")) {
    recipe.models.push_back(model.text());
  }
  if (const Node& releases = entry.at("/releases"); releases.isString()) {
    recipe.releases.emplace(releases.text());
  }
  for (const RoleKind kind : kRoleKinds) {
    if (entry.at(pointerToken(nameOf(kind))).isObject()) {
      recipe.roles.push_back(readRecipeRole(entry, kind, hardware));
    }
  }
  return recipe;
}

std::vector<Recipe> loadRecipes(std::string_view family) {
  const std::string path = recipesFile(family);
  if (!isBuiltIn(path)) {
    return {};
  }

  std::vector<Recipe> recipes;
  const Node& file = builtIn(path);
  for (const std::string& name : file["recipes"].keys()) {
    const RecipeEntry entry(file, name);
    for (const Node& hardware : entry.at("/hardware")) {
      Recipe& recipe = recipes.emplace_back(readRecipe(entry, *findHardware(hardware.text())));
      recipe.family = family;
      recipe.name = name;
    }
  }
  return recipes;
}

RecipeEntry entryOf(const Recipe& recipe) {
  return {builtIn(recipesFile(recipe.family)), recipe.name};
}

/// A recipe gives its size and leaves dp to be derived, so that a spec can change tp alone.
Node presetSection(const Recipe& recipe, const RecipeRole& role) {
  Node section = entryOf(recipe).section(role.kind);
  section.take("instances");
  section.take("dp");
  section.set("tp", role.tp);
  section.set("nodesPerInstance", role.size.nodes);
  if (role.devicesPerNode < recipe.hardware->devicesPerNode) {
    section.set("devicesPerNode", role.devicesPerNode);
  }
  return section;
}

Preset loadPreset(const Recipe& recipe) {
  Preset preset{.runtime = recipe.runtime,
                .hardware = recipe.hardware->family,
                .bucket = recipe.name,
                .length = recipe.length,
                .models = recipe.models,
                .quantization = recipe.quantization,
                .source = recipe.source,
                .origin = Origin::named("recipe " + recipe.name, Standing::Preset),
                .isRecipe = true,
                .connector = Text(entryOf(recipe).at("/kvConnector")).value};

  if (!recipe.isMixed()) {
    preset.layouts.push_back({recipe.roles.front().size, recipe.roles.back().size});
  }
  for (const RecipeRole& role : recipe.roles) {
    preset.roles.emplace_back(role.kind, presetSection(recipe, role)).stamp(preset.origin);
  }
  return preset;
}

}  // namespace

Int Recipe::nodes() const {
  Int total = 0;
  for (const RecipeRole& role : roles) {
    total += role.size.total();
  }
  return total;
}

std::string Recipe::summary() const {
  std::string text =
      formatted("{}, {} on {}, up to {} tokens", nameOf(quantization),
                isMixed() ? "mixed" : "prefill/decode", counted(nodes(), "node"), length);
  if (releases) {
    text += ", with release " + releaseName(releases->first());
  }
  return text;
}

const std::vector<Recipe>& recipesOfFamily(std::string_view family) {
  static LoadOnce<std::vector<Recipe>> files;
  return files.get(family, [&] { return loadRecipes(family); });
}

std::vector<const Recipe*> recipesOfModel(std::string_view id) {
  const ModelProfile* profile = builtInProfile(id);
  if (profile == nullptr) {
    return {};
  }

  std::vector<const Recipe*> found;
  for (const Recipe& recipe : recipesOfFamily(profile->family)) {
    if (holds(recipe.models, id)) {
      found.push_back(&recipe);
    }
  }
  return found;
}

const Preset& presetOf(const Recipe& recipe) {
  static LoadOnce<Preset> presets;
  const std::string key = formatted("{} {} {}", recipe.family, recipe.name, recipe.hardware->name);
  return presets.get(key, [&] { return loadPreset(recipe); });
}

Node differencesOf(const Recipe& recipe) {
  return entryOf(recipe).differences();
}

}  // namespace moeconf
