#pragma once

#include <map>
#include <variant>

#include "deployment/role.hpp"
#include "moeconf/presets.hpp"

namespace moeconf {

/// A degree for each number of nodes in an instance.
using DegreeByNodes = std::map<int, int>;

/// A prefill or mixed role: the public struct, and what only `DecodeConfig` has members for.
struct PrefillValues {
  PrefillConfig config;
  DegreeByNodes dpByNodes;
  DegreeByNodes moeEpByNodes;
  std::optional<int> maxIterTimes;
};

/// A decode role: the public struct, and what only `PrefillConfig` has members for.
struct DecodeValues {
  DecodeConfig config;
  std::optional<int> dpForAnySize;
  std::optional<int> moeEpForAnySize;
  std::optional<bool> routingCutoff;
  std::optional<double> topkScaling;
};

/// The role keys that neither public struct has a member for.
struct ExtraRoleValues {
  std::optional<int> instances;
  std::optional<int> nodesPerInstance;
  std::optional<int> devicesPerNode;
  std::optional<int> speculativeTokens;
  std::optional<int> maxBatchSize;
  std::optional<double> memoryFraction;
  std::optional<int> maxBatchedTokens;
  std::optional<Launch> launch;
  std::optional<std::string> speculativeMethod;
};

/// A key that a preset's file has in a role, and where it stands.
struct PresetKey {
  /// An entry of a table by nodes.
  struct Row {
    int nodes = 0;
    Origin origin;
  };

  std::string name;
  Origin origin;
  bool isNull = false;
  /// In the file's order. Only a table has rows.
  std::vector<Row> rows;
};

/// What a preset says about one role.
///
/// The public structs have a plain `int` for most keys, so they cannot tell that a preset leaves a
/// key out. The list of keys tells it: a member is read only if its key is in that list.
class RolePreset {
 public:
  /// `section` is a normalised role of a preset file.
  RolePreset(RoleKind kind, const Node& section);

  RoleKind kind() const { return kind_; }
  const PrefillConfig& prefillConfig() const { return std::get<PrefillValues>(values_).config; }
  const DecodeConfig& decodeConfig() const { return std::get<DecodeValues>(values_).config; }
  /// Their keys are the engine's own, so they stay trees, as in `Role`.
  const Node& env() const { return env_; }
  const Node& options() const { return options_; }

  /// The keys that the file has, with a value or with null, in the file's order.
  const std::vector<PresetKey>& keys() const { return keys_; }

  /// The typed values for instances of this many nodes. A degree is given but unknown if its table
  /// has no row for that size.
  Role valuesFor(std::optional<Int> nodes) const;
  /// As `valuesFor`, written over `defaults`. A null key removes the default.
  Role valuesOver(Role defaults, std::optional<Int> nodes) const;
  /// Gives `role` the values that it lacks, except those of `keysToLeave`.
  void fillIn(Role& role, const Strings& keysToLeave) const;

  /// The instance sizes that it has values for, in rising order.
  std::vector<Int> sizes(Int devicesPerNode) const;

  /// The role as a preset file has it, with the keys in the file's order.
  Node toSection() const;

  /// Gives every value this origin.
  void stamp(const Origin& origin);

 private:
  const PresetKey* findKey(std::string_view name) const;

  template <class Self, class Action>
  static void forEachValue(Self& self, Action action);

  RoleKind kind_;
  std::variant<PrefillValues, DecodeValues> values_;
  ExtraRoleValues extra_;
  Node env_;
  Node options_;
  std::vector<PresetKey> keys_;
};

}  // namespace moeconf
