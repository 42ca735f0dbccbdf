#include "document/path.hpp"

#include "document/text.hpp"

namespace moeconf {

std::string normalPath(std::string_view path) {
  Strings parts;
  for (const std::string_view part : split(path, "/")) {
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (part != ".") {
      parts.emplace_back(part);
    }
  }
  if (path.starts_with('/')) {
    return "/" + join(parts, "/");
  }
  return parts.empty() ? "." : join(parts, "/");
}

namespace {

std::string_view withoutTrailingSlashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) {
    path.remove_suffix(1);
  }
  return path;
}

}  // namespace

std::string parentPath(std::string_view path) {
  path = withoutTrailingSlashes(path);
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos
             ? ""
             : std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string baseName(std::string_view path) {
  path = withoutTrailingSlashes(path);
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string joinPath(std::string_view folder, std::string_view path) {
  if (folder.empty() || path.starts_with('/')) {
    return std::string(path);
  }
  return formatted("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

bool isUnder(std::string_view path, std::string_view folder) {
  return joinPath(normalPath(path), "").starts_with(joinPath(normalPath(folder), ""));
}

}  // namespace moeconf
