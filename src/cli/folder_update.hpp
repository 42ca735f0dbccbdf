#pragma once

#include <map>
#include <optional>

#include "pipeline/manifest.hpp"

namespace moeconf::cli {

/// Everything that must change in a deployment's folder. All names are paths inside the folder.
struct FolderUpdate {
  struct NewFile {
    std::string name;
    std::string text;
    unsigned mode = 0;
  };

  std::vector<NewFile> newFiles;
  /// For the files that keep their content and their time, but have the wrong mode.
  std::map<std::string, unsigned> modes;
  /// The files that moeconf wrote earlier, and that this deployment does not have.
  Strings staleFiles;
  /// The staged files of a run that was killed.
  Strings leftovers;
  /// Links that stand where a folder must be.
  Strings linksInTheWay;
  /// Each is removed if it ends up empty. Inner folders come first.
  Strings unneededFolders;

  /// As it was when the folder was compared.
  std::optional<std::string> oldManifestText;
  /// It matches the folder at every moment of the update, since it holds the old and the new
  /// hashes.
  Manifest interimManifest;
  Manifest newManifest;
};

/// Creates the folder if need be. After a failure or a kill at any point, each file is whole, and
/// the next run needs no `--force`. Problems with the disk throw `Failure`.
void applyUpdate(const std::string& path, const FolderUpdate& update);

}  // namespace moeconf::cli
