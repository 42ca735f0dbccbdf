#include "pipeline/input_paths.hpp"

#include "document/path.hpp"
#include "launch/file.hpp"

namespace moeconf {
namespace {

constexpr int kDeepestFolder = 8;

bool hasInputName(std::string_view name) {
  const auto hasEnding = [&](std::string_view ending) { return name.ends_with(ending); };
  return name == "env" || std::ranges::any_of(Words{".json", ".yaml", ".yml", ".sh"}, hasEnding);
}

/// A rendered folder has these subfolders, and one below hosts/ for each host.
bool belongsToParent(std::string_view name, const std::string& parent) {
  return oneOf(name, {"hosts", "conf"}) || baseName(parent) == "hosts";
}

/// Passes over hidden files, and over links to folders.
void addFilesBelow(const std::string& folder, const std::string& group, int depth,
                   const Reader& reader, std::vector<InputPath>& found) {
  for (const std::string& name : reader.list(folder)) {
    if (name.starts_with('.')) {
      continue;
    }

    const std::string path = normalPath(joinPath(folder, name));
    const std::optional<FileStatus> status = reader.status(path);
    if (!status) {
      continue;
    }

    const bool isInput = !status->isFolder && hasInputName(name);
    const bool isSearched = status->isFolder && !status->isLink && depth < kDeepestFolder;
    if (isInput) {
      found.push_back({.path = path, .group = group});
    } else if (isSearched) {
      addFilesBelow(path, belongsToParent(name, folder) ? group : path, depth + 1, reader, found);
    }
  }
}

bool namesAFolder(const std::string& path, const Reader& reader) {
  const bool isStandardInput = path == "-";
  if (isStandardInput) {
    return false;
  }

  const std::optional<FileStatus> status = reader.status(path);
  return status && status->isFolder;
}

/// One host's folder is read with those of the other hosts, if they are named too.
std::string groupOfNamedFolder(const std::string& path) {
  const std::string folder = normalPath(path);
  return isHostFolder(folder) ? parentPath(folder) : path;
}

}  // namespace

std::vector<InputPath> expandFolders(const Strings& paths, const Reader& reader) {
  std::vector<InputPath> found;
  for (const std::string& path : paths) {
    if (namesAFolder(path, reader)) {
      addFilesBelow(path, groupOfNamedFolder(path), 0, reader, found);
    } else {
      found.push_back({.path = path, .named = true});
    }
  }
  return found;
}

}  // namespace moeconf
