#pragma once

#include <compare>
#include <limits>
#include <optional>
#include <string_view>

namespace moeconf {

/// An engine's release, as far as it changes behaviour.
struct Version {
  int majorNumber = 0;
  int minorNumber = 0;
  auto operator<=>(const Version&) const = default;
};

/// It is later than every release.
inline constexpr Version kMainBranch{std::numeric_limits<int>::max(), 0};

/// `3.0.0`, `2.1.RC1`, `v0.23.0rc1`, `3` or `main`.
std::optional<Version> parseVersion(std::string_view text);
/// The release that an image's tag names, as in `engine:dev-2.1.RC1-py311`.
std::optional<Version> versionInImage(std::string_view image);
/// What follows the colon; empty if the image has no tag.
std::string_view imageTag(std::string_view image);

}  // namespace moeconf
