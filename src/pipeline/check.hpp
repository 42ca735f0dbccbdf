#pragma once

#include "pipeline/compile.hpp"
#include "pipeline/inputs.hpp"

namespace moeconf {

/// Files and folders, with what the command line adds to them.
struct Request {
  Strings paths;
  Strings overlays;
  std::vector<Setting> settings;
  ShellVariables variables;
};

struct CheckReport {
  std::vector<Diagnostic> diagnostics;
  /// The number of specs and engine files that were found.
  std::size_t files = 0;
};

/// Checks each spec on its own, and the engine files of each group together. With no paths, the
/// flags are the spec.
CheckReport check(const Request& request, const Workspace& workspace);

/// One deployment, for the commands that take either a spec or an engine's files.
struct Subject {
  /// As the engine will see it, with its hosts.
  Deployment deployment;
  /// The engine's files as they were read; empty for a spec.
  Files files;
};

/// Reports an error and returns nothing unless the request names exactly one deployment.
std::optional<Subject> loadSubject(const Request& request, const Workspace& workspace,
                                   Findings& findings);

}  // namespace moeconf
