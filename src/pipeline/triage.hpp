#pragma once

#include "pipeline/check.hpp"
#include "pipeline/log_files.hpp"

namespace moeconf {

struct TriageRequest {
  /// The paths are those of the logs. The overlays and settings add to the spec.
  Request logs;
  std::optional<std::string> spec;
  /// The role of the logs that do not tell theirs.
  std::optional<RoleKind> role;
};

struct TriageReport {
  /// The first cause comes first.
  std::vector<Diagnostic> diagnostics;
  LogAccount account;
  /// For JSON: `outcome`, `cause`, `figures` and `calibration`.
  Node fields;
};

TriageReport triage(const TriageRequest& request, const Workspace& workspace);

}  // namespace moeconf
