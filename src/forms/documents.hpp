#pragma once

#include "forms/forms.hpp"

// The forms that describe containers in YAML.
namespace moeconf::forms {

/// A scalar's text, with its places in the file.
shell::Value valueOfScalar(const Node& scalar);

struct ComposeReading {
  Invocations services;
  /// The variables that were taken as not set.
  Strings assumed;
};

ComposeReading readCompose(const Node& file, const ReadSetup& setup);

struct ManifestReading {
  Invocations containers;
  /// The scripts in its ConfigMaps.
  std::vector<SourcePtr> scripts;
};

/// Finds each pod template, in objects of any kind.
ManifestReading readManifest(const Node& documents);

}  // namespace moeconf::forms
