#include "document/path.hpp"

#include <algorithm>
#include <filesystem>

namespace moeconf {
namespace {

using Path = std::filesystem::path;

/// std::filesystem reads a trailing slash as an empty last component.
std::string_view withoutTrailingSlashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) {
    path.remove_suffix(1);
  }
  return path;
}

}  // namespace

std::string normalPath(std::string_view path) {
  // The root is set aside, so that a `..` above it is kept for the rules to see.
  const Path normal = Path(path).relative_path().lexically_normal();
  const std::string_view relative = withoutTrailingSlashes(normal.native());
  const bool isCurrentFolder = relative.empty() || relative == ".";

  if (path.starts_with('/')) {
    return isCurrentFolder ? "/" : joinPath("/", relative);
  }
  return isCurrentFolder ? "." : std::string(relative);
}

std::string parentPath(std::string_view path) {
  // Unlike parent_path(), this keeps doubled slashes as the user wrote them.
  std::string parent = Path(withoutTrailingSlashes(path)).remove_filename();
  if (parent.size() > 1) {
    parent.pop_back();
  }
  return parent;
}

std::string baseName(std::string_view path) {
  // Every word of a script is tried as a program's name, and few have a slash. Parsing them all as
  // paths would add a tenth to the cost of reading a script.
  if (path.find('/') == std::string_view::npos) {
    return std::string(path);
  }
  return Path(withoutTrailingSlashes(path)).filename();
}

std::string joinPath(std::string_view folder, std::string_view path) {
  return Path(folder) / path;
}

bool isUnder(std::string_view path, std::string_view folder) {
  const Path inner = normalPath(path);
  const Path outer = normalPath(folder);
  const auto difference = std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end());
  return difference.first == outer.end();
}

}  // namespace moeconf
