#pragma once

#include "cli/commands.hpp"
#include "cli/disk.hpp"
#include "pipeline/check.hpp"
#include "pipeline/estimate.hpp"

namespace moeconf::cli {

/// What every command starts from: its arguments, the disk, the presets, and the findings so far.
class Session {
 public:
  explicit Session(Arguments given) : arguments(std::move(given)) {}

  const Arguments arguments;
  Findings findings;

  /// Loads the site's presets. False after an error in them.
  bool start();
  Workspace workspace() const { return {reader_, presets_}; }
  /// The operands, with the flags that add to a spec.
  Request request() const;
  /// The spec at `path`, or the flags alone if that is empty. Absent after an error.
  Node loadSpec(const std::string& path, Findings& into) const;
  /// The same for the command's one optional operand.
  Node loadSpec() {
    return loadSpec(arguments.operands.empty() ? "" : arguments.operands.front(), findings);
  }
  Volume volume() const;

  /// Prints findings to standard error, and gives the exit status that they call for.
  static Exit report(const std::vector<Diagnostic>& diagnostics);
  Exit report() const { return report(findings.diagnostics()); }
  static Exit statusOf(const std::vector<Diagnostic>& diagnostics);

 private:
  DiskReader reader_;
  Presets presets_;
};

/// By name or address. Throws `Failure` if there is none.
const Host& hostNamed(const Deployment& deployment, const std::string& name);

}  // namespace moeconf::cli
