#pragma once

#include "resolve/presets.hpp"
#include "resolve/stated.hpp"

namespace moeconf {

/// Turns a normalised spec into a deployment with its preset, layout, degrees and hosts. The engine
/// adds its own defaults afterwards. Returns nothing if an error leaves no layout to go on with.
std::optional<Deployment> resolveSpec(const Node& spec, const Presets& presets,
                                      const Reader& reader, Findings& findings);

/// Gives the deployment what the preset says beside its roles.
void adoptPreset(const Preset& preset, Deployment& deployment);

}  // namespace moeconf
