#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

struct PresetChoice {
  /// Null where the spec goes without one.
  const Preset* preset = nullptr;
  bool failed = false;
};

/// The preset for this spec. `deployment` has its engine, hardware and model; `nodes` is the node
/// count if known.
PresetChoice choosePreset(const Node& spec, const Deployment& deployment, const Count& nodes,
                          const Presets& presets, Findings& findings);

}  // namespace moeconf
