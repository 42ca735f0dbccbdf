#pragma once

#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace moeconf {

/// What a path names. For a symbolic link, `isFolder` and `mode` describe the link's target.
struct FileInfo {
  bool isFolder = false;
  bool isLink = false;
  /// The permission bits, such as 0640. Without them, the rules on file modes do not run.
  std::optional<unsigned> mode = {};
};

/// The files and folders that a call may see. `DiskFileSystem` in moeconf/disk.hpp gives the real ones.
/// Derive from this class to check an archive, a commit or an editor's unsaved text.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// A file's bytes. On failure it returns null and sets `error`, whose message goes into the diagnostic.
  virtual std::unique_ptr<std::istream> open(const std::string& path, std::error_code& error) const = 0;

  /// Nothing unless the path names a plain file or a folder.
  virtual std::optional<FileInfo> info(const std::string& path) const = 0;

  /// The names in a folder, without the folder's path and in any order. Empty if there is no such folder.
  virtual std::vector<std::string> list(const std::string& folder) const = 0;

  /// Why `info` or `list` gives nothing for a path, such as "Permission denied". It goes into the report.
  virtual std::optional<std::string> obstacle(const std::string& /*path*/) const { return std::nullopt; }
};

}  // namespace moeconf
