#pragma once

#include <map>

#include "document/text.hpp"

namespace moeconf::cli {

/// The list of the files that moeconf wrote into a folder. It is kept in that folder.
struct Manifest {
  static constexpr std::string_view kFileName = ".moeconf-manifest.json";

  /// The hashes of each file, by its path inside the folder. A file that is being replaced has two:
  /// those of its new and its old content.
  std::map<std::string, Strings> hashes;

  /// A damaged manifest counts as an empty one. Throws `Failure`, with `path` in the message, for
  /// one in the format of a later release.
  static Manifest parse(const std::string& text, const std::string& path);
  std::string text() const;

  bool lists(const std::string& name) const { return hashes.contains(name); }
  /// Whether moeconf wrote this content into the file.
  bool matches(const std::string& name, const std::string& hash) const;
};

}  // namespace moeconf::cli
