#pragma once

#include "pipeline/check.hpp"
#include "preflight/inspection.hpp"

namespace moeconf {

struct PreflightRequest {
  /// A spec, or the files of one deployment.
  Request target;
  /// A host's name or address. Without it, the host is found by the machine's addresses.
  std::optional<std::string> host;
  preflight::StillRunning stillRunning;
};

struct PreflightReport {
  /// The gravest come first, and among those the ones that would stop a launch first.
  std::vector<Diagnostic> diagnostics;
  /// The hosts that this machine was checked as. A node that the files do not name is left out.
  Strings hosts;
  std::optional<std::string> driverVersion;
  /// Set if `host` is none of the deployment's: the names that it has.
  std::optional<Strings> knownHosts;
};

/// Checks the deployment as `check` does, with the machine's weights, and then the machine itself.
/// The workspace's reader gives the target.
PreflightReport runPreflight(const PreflightRequest& request, const preflight::Machine& machine,
                             const Workspace& workspace);

}  // namespace moeconf
