#pragma once

#include <string>
#include <string_view>

namespace moeconf::cli {

/// Writes a new file, or replaces an SVG or an empty file. Throws `Failure` for anything else at
/// `path`, since one mistyped name would otherwise destroy a spec.
void writeSvgFile(const std::string& path, std::string_view picture);

}  // namespace moeconf::cli
