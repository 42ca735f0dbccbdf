// `check` on files in memory, for the tests of every engine.
#pragma once

#include "pipeline/check.hpp"
#include "support.hpp"

namespace moeconf::test {

/// By path.
using Texts = std::map<std::string, std::string>;

/// Checks the files together. Those under an absolute path are there to be found, and are not
/// named.
inline std::vector<Diagnostic> checkInMemory(const Texts& texts, std::vector<Setting> settings,
                                             ShellVariables variables = {}) {
  Strings paths;
  for (const auto& entry : texts) {
    if (!entry.first.starts_with('/')) {
      paths.push_back(entry.first);
    }
  }
  const MemoryFiles files(texts);
  const Presets presets;
  return check({paths, {}, std::move(settings), std::move(variables)}, {files, presets})
      .diagnostics;
}

/// Errors and warnings, as `rule` and `rule?`.
inline Strings complaints(const std::vector<Diagnostic>& diagnostics) {
  Strings found = rulesOf(diagnostics);
  for (const std::string& rule : rulesOf(diagnostics, Severity::Warning)) {
    found.push_back(rule + "?");
  }
  return found;
}

}  // namespace moeconf::test
