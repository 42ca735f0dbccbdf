#pragma once

#include "logs/signatures.hpp"
#include "pipeline/compile.hpp"

namespace moeconf {

/// What a log tells of one failure.
struct LoggedFailure {
  const logs::Signature& signature;
  /// With the figures that the server had printed by then.
  logs::Values values;
  /// Nothing if the log does not tell.
  std::optional<RoleKind> role;
};

struct SpecRemedy {
  /// What to write in the spec. Nothing if no change was found.
  std::optional<std::string> help;
  Strings notes;
};

/// Finds a change for the failure, and tries it as `check` would. The spec must resolve.
SpecRemedy remedyInSpec(const LoggedFailure& failure, const SpecInput& spec,
                        const Workspace& workspace);

}  // namespace moeconf
