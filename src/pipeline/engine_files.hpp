#pragma once

#include "pipeline/compile.hpp"

namespace moeconf {

struct EngineReading {
  Purpose purpose = Purpose::Describe;
  /// What the flags do not give is taken from an image's tag and from the weight folder's name.
  bool mayGuess = true;
};

/// Reads engine files that belong together, and runs the rules on what they describe. `flags` is a
/// normalised spec of what the command line adds: hardware, model, version and nodes. If these
/// files name other files, those are added to `files`.
std::vector<Deployment> readEngineFiles(Files& files, const Node& flags, const Workspace& workspace,
                                        Findings& findings, const EngineReading& how = {});

}  // namespace moeconf
