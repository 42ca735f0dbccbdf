#include "pipeline/input_paths.hpp"

#include <set>

#include "document/path.hpp"
#include "launch/file.hpp"
#include "pipeline/manifest.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

constexpr int kDeepestFolder = 8;

bool hasInputName(std::string_view name) {
  const std::string lowerCase = lower(name);
  const auto hasEnding = [&](std::string_view ending) { return lowerCase.ends_with(ending); };
  return name == "env" || std::ranges::any_of(Words{".json", ".yaml", ".yml", ".sh", ".conf",
                                                    ".service", ".sh.j2", ".service.j2"},
                                              hasEnding);
}

/// A rendered folder has these subfolders, and one below hosts/ for each host.
bool belongsToParent(const std::string& folder) {
  return oneOf(baseName(folder), {"hosts", "conf"}) || isHostFolder(folder);
}

/// One host's folder is read with those of the other hosts, if they are named too.
std::string groupOfNamedFolder(const std::string& folder) {
  return isHostFolder(folder) ? parentPath(folder) : folder;
}

class FolderWalker {
 public:
  FolderWalker(const Reader& reader, WantedNames wanted) : reader_(reader), wanted_(wanted) {}

  void addOperand(const std::string& path) {
    if (!namesAFolder(path)) {
      addOnce({.path = path, .provenance = Provenance::Named});
      return;
    }

    const std::string folder = normalPath(path);
    addManifestAbove(folder);
    addFolder(folder, groupOfNamedFolder(folder), 0);
  }

  FoundPaths take() && { return std::move(found_); }

 private:
  bool namesAFolder(const std::string& path) const {
    const bool isStandardInput = path == "-";
    if (isStandardInput) {
      return false;
    }

    const std::optional<FileStatus> status = reader_.status(path);
    return status && status->isFolder;
  }

  /// For hosts/, or one host's folder, of a rendered folder.
  void addManifestAbove(const std::string& folder) {
    const std::string hosts = isHostFolder(folder) ? parentPath(folder) : folder;
    if (baseName(hosts) != "hosts") {
      return;
    }

    const std::string path = joinPath(parentPath(hosts), Manifest::kFileName);
    if (reader_.status(path)) {
      found_.manifests.push_back({.path = path, .scope = folder});
    }
  }

  void addFolder(const std::string& folder, const std::string& group, int depth) {
    const Strings names = reader_.list(folder);
    if (names.empty()) {
      addFolderWithoutNames(folder, depth);
    }

    for (const std::string& name : names) {
      const std::string path = normalPath(joinPath(folder, name));
      if (name == Manifest::kFileName) {
        found_.manifests.push_back({.path = path, .scope = folder});
      } else if (name.starts_with('.')) {
        passOver(path, PassReason::Hidden);
      } else {
        addEntry(path, group, depth);
      }
    }
  }

  /// An empty folder hides nothing, so it is worth a note only if the user named it.
  void addFolderWithoutNames(const std::string& folder, int depth) {
    if (auto obstacle = reader_.obstacle(folder)) {
      found_.passedOver.push_back({folder, PassReason::Unreadable, std::move(obstacle)});
    } else if (depth == 0) {
      passOver(folder, PassReason::EmptyFolder);
    }
  }

  void addEntry(const std::string& path, const std::string& group, int depth) {
    const std::optional<FileStatus> status = reader_.status(path);
    if (!status) {
      found_.passedOver.push_back({path, PassReason::Unreadable, reader_.obstacle(path)});
    } else if (!status->isFolder) {
      addFile(path, group);
    } else if (status->isLink) {
      passOver(path, PassReason::LinkedFolder);
    } else if (depth >= kDeepestFolder) {
      passOver(path, PassReason::DeepFolder);
    } else {
      addFolder(path, belongsToParent(path) ? group : path, depth + 1);
    }
  }

  void addFile(const std::string& path, const std::string& group) {
    if (wanted_ == WantedNames::Any || hasInputName(baseName(path))) {
      addOnce({.path = path, .group = group});
    } else {
      passOver(path, PassReason::OtherName);
    }
  }

  /// Operands may overlap, and a second copy of a script would look like a second server.
  void addOnce(InputPath file) {
    if (added_.emplace(file.group, normalPath(file.path)).second) {
      found_.files.push_back(std::move(file));
    }
  }

  void passOver(const std::string& path, PassReason reason) {
    found_.passedOver.push_back({path, reason});
  }

  const Reader& reader_;
  WantedNames wanted_;
  FoundPaths found_;
  /// The group and the path of each file.
  std::set<std::pair<std::string, std::string>> added_;
};

}  // namespace

FoundPaths findPaths(const Strings& paths, const Reader& reader, WantedNames wanted) {
  FolderWalker walker(reader, wanted);
  for (const std::string& path : paths) {
    walker.addOperand(path);
  }
  return std::move(walker).take();
}

bool isNamedLikeNode(const std::string& folder) {
  const std::string name = baseName(folder);
  if (canonicalAddress(name)) {
    return true;
  }

  std::string stem = folded(name);
  std::erase_if(stem, isDigit);
  for (const std::string_view role : {"prefill", "decode", "p", "d"}) {
    if (stem == role || stem == formatted("{}node", role)) {
      return true;
    }
  }
  return oneOf(stem, {"n", "node", "host", "npu", "server", "rank", "master", "head", "leader",
                      "worker", "slave", "follower"});
}

}  // namespace moeconf
