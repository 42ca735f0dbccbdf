#pragma once

#include "deployment/deployment.hpp"

namespace moeconf::mindie {

/// A file of defaults as it applies to one deployment. The file has layers, and a layer has
/// sections. Three layers apply, each over those before it: `all`, the hardware's generation, and
/// the release.
class Defaults {
 public:
  /// `path` is below configs/. The deployment's hardware must be known.
  Defaults(std::string_view path, const Deployment& deployment);

  /// Whether the file has a layer for the hardware's generation.
  bool coversHardware() const;

  /// A section, merged from the layers.
  Node section(std::string_view name) const;
  /// The same, with the role's own section of that name over it.
  Node section(std::string_view name, RoleKind role) const;
  /// One scalar of a section, by JSON Pointer. Nothing is merged or copied for it.
  const Node& value(std::string_view sectionName, std::string_view pointer) const;

 private:
  const Node& file_;
  std::string_view generation_;
  std::string_view release_;
};

/// The name of a role's own section, such as `decode env`.
std::string roleSection(RoleKind role, std::string_view name);

/// configs/runtimes/mindie/defaults.json.
Defaults runtimeDefaults(const Deployment& deployment);

/// The config.json that the engine is installed with.
const Node& stockConfig(const Deployment& deployment);

}  // namespace moeconf::mindie
