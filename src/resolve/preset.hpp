#pragma once

#include "deployment/model.hpp"
#include "resolve/role_preset.hpp"

namespace moeconf {

/// The `preset` of a spec that goes without one. No preset may have this name.
inline constexpr std::string_view kNoPresetName = "none";

/// The instances of one role, and the nodes in each.
struct RoleSize {
  Int instances = 0;
  Int nodes = 0;

  Int total() const { return instances * nodes; }
  bool operator==(const RoleSize&) const = default;
};

/// How the nodes are divided between prefill and decode.
struct Split {
  RoleSize prefill;
  RoleSize decode;

  Int total() const { return prefill.total() + decode.total(); }
  bool operator==(const Split&) const = default;
};

/// Role values that are known to work together, for some models on one family of hardware.
struct Preset {
  /// The name of a runtime.
  std::string runtime;
  /// The name of a hardware family.
  std::string hardware;
  std::string bucket;
  /// The longest request that it serves. A mixed preset may have no such limit.
  std::optional<Int> length;
  /// The first one applies if a spec names no model.
  Strings models;
  Quantization quantization = Quantization::W8A8;
  /// Where the values were published.
  std::string source;
  /// The layouts that a node count alone picks.
  std::vector<Split> layouts;
  /// Prefill then decode, or mixed alone.
  std::vector<RolePreset> roles;
  Origin origin;
  /// It comes from configs/recipes/. Its roles then have no dp, and their length is no limit.
  bool isRecipe = false;
  /// Only a recipe may have one.
  std::optional<std::string> connector;

  std::string name() const { return formatted("{}/{}", hardware, bucket); }
  bool isMixed() const { return findRole(RoleKind::Mixed) != nullptr; }

  /// A config.json keeps the presets of the model that release 1.0 took it for. The model must have
  /// an id.
  bool lists(const Model& model) const;

  /// Null if the preset has no such role.
  const RolePreset* findRole(RoleKind kind) const;
  /// For a role that the preset is known to have.
  const RolePreset& role(RoleKind kind) const;
  /// The instance sizes that it has values for, with this many devices on a node.
  std::vector<Int> sizesOf(RoleKind kind, Int devicesPerNode) const;

  /// Whether this preset takes the place of `other`: it has the same runtime, hardware and bucket,
  /// and lists all of its models.
  bool replaces(const Preset& other) const;
};

}  // namespace moeconf
