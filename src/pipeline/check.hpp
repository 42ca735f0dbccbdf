#pragma once

#include "pipeline/compile.hpp"
#include "pipeline/intake.hpp"

namespace moeconf {

/// Files and folders, with what the command line adds to them.
struct Request {
  Strings paths;
  Strings overlays;
  std::vector<Setting> settings;
  ShellVariables variables;
  /// As in `EngineReading`.
  bool mayGuess = true;
};

struct CheckReport {
  std::vector<Diagnostic> diagnostics;
  FileAccount account;
};

/// Checks each spec on its own, and the engine files of each group together. With no paths, the
/// flags are the spec. The report starts with `earlier`, the findings about the site's presets.
CheckReport check(const Request& request, const Workspace& workspace, const Findings& earlier = {});

void reportNothingFound(const Request& request, Findings& findings);

/// One deployment, for the commands that take either a spec or an engine's files.
struct Subject {
  /// As the engine will see it, with its hosts.
  Deployment deployment;
  /// The engine's files as they were read; empty for a spec.
  Files files;
  /// What a spec renders; empty for an engine's files.
  Files written;
  /// What lies in the named folders and was not read. The findings have notes on it too.
  std::vector<PassedOver> passedOver;
};

/// Reports an error and returns nothing unless the request names exactly one deployment.
std::optional<Subject> loadSubject(const Request& request, const Workspace& workspace,
                                   Findings& findings);

}  // namespace moeconf
