#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"
#include "resolve/role_preset.hpp"

namespace moeconf {

/// Instances × nodes of one role.
struct RoleSize {
  Int instances = 0;
  Int nodes = 0;
  Int total() const { return instances * nodes; }
  bool operator==(const RoleSize&) const = default;
};

struct Split {
  RoleSize prefill;
  RoleSize decode;
  bool operator==(const Split&) const = default;
};

struct Preset {
  /// The name of a runtime.
  std::string runtime;
  /// A hardware family.
  std::string hardware;
  std::string bucket;
  /// The longest request that it serves. A mixed preset has no bound of its own.
  std::optional<Int> length;
  Strings models;
  Quantization quantization = Quantization::W8A8;
  std::string source;
  std::vector<Split> layouts;
  /// Prefill then decode, or mixed alone.
  std::vector<RolePreset> roles;
  Origin origin;

  std::string name() const { return formatted("{}/{}", hardware, bucket); }
  bool isMixed() const { return findRole(RoleKind::Mixed) != nullptr; }

  /// Null if the preset has no such role.
  const RolePreset* findRole(RoleKind kind) const;
  /// For a role that the preset is known to have.
  const RolePreset& role(RoleKind kind) const;
  /// The instance sizes that it has values for, with this many devices on a node.
  std::vector<Int> sizesOf(RoleKind kind, Int devicesPerNode) const {
    return role(kind).sizes(devicesPerNode);
  }
};

/// The presets under configs/presets/ for a runtime and a hardware family, in the file's order.
const std::vector<Preset>& builtInPresets(std::string_view runtime, const std::string& hardware);

/// The built-in presets, and a site's own in front of them.
class Presets {
 public:
  /// A preset replaces the built-in one of the same engine, hardware and bucket for the models that
  /// it lists. Returns those that the file adds.
  std::vector<Preset> addFile(const std::string& path, const Reader& reader, Findings& findings);
  /// In order of preference.
  std::vector<const Preset*> forTarget(std::string_view runtime, const std::string& hardware) const;
  std::vector<const Preset*> all() const;

 private:
  std::vector<Preset> site_;
};

}  // namespace moeconf
