#pragma once

#include "document/reader.hpp"
#include "pipeline/passed_over.hpp"

namespace moeconf {

/// How sure it is that a file is meant for moeconf.
enum class Provenance {
  /// It lies in a folder, and may belong to another tool.
  Found,
  /// A manifest lists it.
  Rendered,
  /// The user named it, so it is an error if it is of no known kind.
  Named,
};

/// A file that was named on a command line, or found in a folder that was.
struct InputPath {
  std::string path;
  /// Files of one group are read together: those named directly, or those of one folder and its
  /// hosts/.
  std::string group;
  Provenance provenance = Provenance::Found;
};

/// A manifest, and the folder whose files are to be compared with it.
struct ManifestPath {
  std::string path;
  std::string scope;
};

/// Each entry of a folder is in one of these lists, or is a folder that was entered.
struct FoundPaths {
  /// Those that have a wanted name.
  std::vector<InputPath> files;
  std::vector<ManifestPath> manifests;
  std::vector<PassedOver> passedOver;
};

/// Which of a folder's files are taken.
enum class WantedNames { OfDeployments, Any };

/// Replaces each folder by what is below it. It opens no file.
FoundPaths findPaths(const Strings& paths, const Reader& reader,
                     WantedNames wanted = WantedNames::OfDeployments);

/// Whether a folder's name says that it holds one node's files: `node-1`, `n0`, or an address.
bool isNamedLikeNode(const std::string& folder);

}  // namespace moeconf
