#pragma once

#include "launch/file.hpp"
#include "pipeline/input_paths.hpp"
#include "shell/shell.hpp"

namespace moeconf {

/// At most one member is set. Neither is set after an error, or for a file in a folder that is of
/// no known kind.
struct Input {
  SourcePtr spec;
  std::optional<File> engineFile;
};

/// Reads a file, and detects its kind from its content.
Input identify(const InputPath& input, const ShellVariables& variables, const Reader& reader,
               Findings& findings);

}  // namespace moeconf
