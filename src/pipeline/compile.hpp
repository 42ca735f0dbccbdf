#pragma once

#include "launch/launch_plan.hpp"
#include "resolve/presets.hpp"
#include "spec/load.hpp"

namespace moeconf {

/// What a run has besides its input.
struct Workspace {
  const Reader& reader;
  const Presets& presets;
};

enum class Purpose {
  /// Names, image, weights and hosts may be missing.
  Describe,
  /// The files must be complete.
  Deploy,
};

struct Compiled {
  /// As the spec, its preset and its patch state it.
  Deployment stated;
  /// As the engine will see it: read back from the files, with the engine's own defaults. It has no
  /// hosts.
  Deployment effective;
  /// What the runtime asked for, before the patch.
  LaunchPlan plan;
  Files files;
};

/// Resolves a normalised spec, writes and patches its files, reads them back and runs the rules on
/// that. Nothing if the spec does not resolve; otherwise see `findings` for whether the result may
/// be used.
std::optional<Compiled> compile(const Node& spec, Purpose purpose, const Workspace& workspace,
                                Findings& findings);
std::optional<Compiled> compile(const SpecInput& input, Purpose purpose, const Workspace& workspace,
                                Findings& findings);

/// Loads a spec, and makes its file the home of findings that have no place of their own.
Node loadSpecFor(const SpecInput& input, const Reader& reader, Findings& findings);

/// The one place from which rules run: the shared ones, the runtime's and the launcher's.
void runRules(Deployment& deployment, const Reader& reader, Findings& findings);

}  // namespace moeconf
