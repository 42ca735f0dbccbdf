#include "deployment/version.hpp"

#include <charconv>

#include "document/text.hpp"

namespace moeconf {

std::optional<Version> parseVersion(std::string_view text) {
  if (oneOf(lower(text), {"main", "master", "latest"})) {
    return kMainBranch;
  }
  if (text.starts_with('v') || text.starts_with('V')) {
    text.remove_prefix(1);
  }
  if (!madeOf(text, ".+-_") || !isDigit(text[0])) {
    return std::nullopt;
  }
  Version version;
  const char* end = text.data() + text.size();
  const auto [dot, error] = std::from_chars(text.data(), end, version.majorNumber);
  if (error != std::errc()) {
    return std::nullopt;
  }
  if (dot == end) {
    return version;
  }
  const bool hasMinor =
      *dot == '.' && std::from_chars(dot + 1, end, version.minorNumber).ec == std::errc();
  return hasMinor && version.minorNumber >= 0 ? std::optional(version) : std::nullopt;
}

std::string_view imageTag(std::string_view image) {
  const std::string_view name = image.substr(image.rfind('/') + 1);
  const std::size_t colon = name.find(':');
  return colon == std::string_view::npos ? "" : name.substr(colon + 1);
}

std::optional<Version> versionInImage(std::string_view image) {
  for (const std::string_view part : split(imageTag(image), "-_")) {
    // Three numbers, since `v1.0` is more often a site's own count of its builds.
    if (std::ranges::count(part, '.') >= 2) {
      return parseVersion(part);
    }
  }
  return std::nullopt;
}

}  // namespace moeconf
