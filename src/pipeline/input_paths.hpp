#pragma once

#include "document/reader.hpp"

namespace moeconf {

/// A file that was named on a command line, or found in a folder that was.
struct InputPath {
  std::string path;
  /// Files of one group are read together: those named directly, or those of one folder and its
  /// hosts/.
  std::string group;
  /// The user named this file itself, so it is an error if it is of no known kind.
  bool named = false;
};

/// Replaces each folder by the files below it that could be a spec or an engine's file.
std::vector<InputPath> expandFolders(const Strings& paths, const Reader& reader);

}  // namespace moeconf
