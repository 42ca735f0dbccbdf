#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

/// Reads engine files that belong together, and runs the rules on what they describe. `flags` is a
/// normalised spec of what the command line adds: hardware, model, version and nodes. Files that
/// these name are added to `files`.
std::vector<Deployment> readEngineFiles(Files& files, const Node& flags, const Workspace& workspace,
                                        Findings& findings);

/// The preset that has most values in common with a deployment; null if none has this engine,
/// hardware and roles.
const Preset* nearestPreset(const Deployment& deployment, const Presets& presets);

}  // namespace moeconf
