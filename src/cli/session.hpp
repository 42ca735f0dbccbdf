#pragma once

#include "cli/commands.hpp"
#include "cli/disk.hpp"
#include "cli/shared_flags.hpp"

namespace moeconf::cli {

/// What every command starts from: its arguments, the disk, the presets, and the findings so far.
class Session {
 public:
  explicit Session(Arguments given) : arguments(std::move(given)) {}

  const Arguments arguments;
  Findings findings;

  /// Loads the files of `--presets`. Returns false if they have errors.
  bool loadSitePresets();
  Workspace workspace() const { return {reader_, presets_}; }

  /// The spec at `path` with the flags applied. Without a path, the flags alone are the spec. The
  /// result is absent after an error.
  Node loadSpec(const std::optional<std::string>& path, Findings& into) const;
  /// The same for a command that takes one optional spec.
  Node loadSpec() { return loadSpec(arguments.firstOperand(), findings); }

  /// As `reportFindings`, for the findings so far.
  Exit report() const;

 private:
  DiskReader reader_;
  Presets presets_;
};

Exit exitStatusOf(const std::vector<Diagnostic>& diagnostics);
/// Prints the findings to standard error, and returns their exit status.
Exit reportFindings(const std::vector<Diagnostic>& diagnostics);

[[noreturn]] void failOnUnknownHost(const std::string& name, const Strings& known);
/// The position of the host with this name or address. Throws `Failure` if there is none.
std::size_t hostIndex(const Deployment& deployment, const std::string& name);

}  // namespace moeconf::cli
