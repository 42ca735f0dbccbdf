#pragma once

#include "deployment/hardware.hpp"
#include "deployment/releases.hpp"
#include "resolve/preset.hpp"

// The vendor's published deployments, from configs/recipes/. That folder has one file for each
// family of models, and docs/architecture.md describes it.
namespace moeconf {

/// How a recipe lays out one role.
struct RecipeRole {
  RoleKind kind = RoleKind::Mixed;
  RoleSize size;
  /// The devices that an instance uses on each of its nodes.
  Int devicesPerNode = 0;
  Int dp = 1;
  Int tp = 1;
  Int sp = 1;
  Int moeEp = 1;
};

/// What selects a recipe, on one family of hardware. Its values are loaded by `presetOf`.
struct Recipe {
  /// The name of its file.
  std::string family;
  /// What a spec's `preset` calls it.
  std::string name;
  std::string runtime;
  const Hardware* hardware = nullptr;
  Strings models;
  Quantization quantization = Quantization::W8A8;
  /// The length that it was published for.
  Int length = 0;
  /// Set if it needs later releases than its models do.
  std::optional<Releases> releases;
  std::string source;
  /// Prefill then decode, or mixed alone.
  std::vector<RecipeRole> roles;

  bool isMixed() const { return roles.size() == 1; }
  Int nodes() const;
  bool suitsRelease(Version release) const { return !releases || releases->surelyHas(release); }
  /// "w8a8, mixed on 2 nodes, up to 16384 tokens".
  std::string summary() const;
};

/// In the file's order, which is the order of preference. They are never unloaded.
const std::vector<Recipe>& recipesOfFamily(std::string_view family);
/// Those that list this model, on any hardware.
std::vector<const Recipe*> recipesOfModel(std::string_view id);

const Preset& presetOf(const Recipe& recipe);
/// Where its values differ from its source, and why: a map from an option or a variable to a text.
Node differencesOf(const Recipe& recipe);

}  // namespace moeconf
