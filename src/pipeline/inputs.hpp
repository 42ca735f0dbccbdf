#pragma once

#include "launch/file.hpp"
#include "shell/shell.hpp"

namespace moeconf {

/// A file that was named on a command line, or found in a folder that was.
struct InputPath {
  std::string path;
  /// Files of one group are read together: those named directly, or those of one folder and its
  /// hosts/.
  std::string group;
  bool named = false;
};

/// With each folder replaced by the files below it that could be ours.
std::vector<InputPath> expandFolders(const Strings& paths, const Reader& reader);

/// What a file is, told by its content. Neither is set for a file in a folder that is none of ours,
/// or after an error.
struct Input {
  SourcePtr spec;
  std::optional<File> engineFile;
};

Input identify(const InputPath& input, const ShellVariables& variables, const Reader& reader,
               Findings& findings);

}  // namespace moeconf
