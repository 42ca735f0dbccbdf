#pragma once

#include <string>
#include <string_view>

// std::filesystem::path for paths that are kept as text, with trailing slashes ignored. Most paths
// name places on other hosts, so nothing here looks at a disk.
namespace moeconf {

/// Removes `.`, each `..` that can be resolved, and doubled or trailing slashes.
std::string normalPath(std::string_view path);

/// Empty for a bare file name.
std::string parentPath(std::string_view path);

std::string baseName(std::string_view path);

/// Returns `path` itself if it is absolute.
std::string joinPath(std::string_view folder, std::string_view path);

/// Compares whole components: `/data/w2` is not under `/data/w`.
bool isUnder(std::string_view path, std::string_view folder);

}  // namespace moeconf
