#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

struct PresetChoice {
  /// Null if the spec goes without a preset.
  const Preset* preset = nullptr;
  /// An error has been reported, and the spec cannot be resolved.
  bool failed = false;
};

/// Chooses the preset for a spec. `deployment` has its engine, hardware, model and roles. `nodes`
/// is the node count, if it is known.
PresetChoice choosePreset(const Node& spec, const Deployment& deployment, const Count& nodes,
                          const Presets& presets, Findings& findings);

}  // namespace moeconf
