#pragma once

#include <map>

#include "document/text.hpp"

namespace moeconf {

/// The list of the files that moeconf wrote into a folder. It is kept in that folder.
struct Manifest {
  static constexpr std::string_view kFileName = ".moeconf-manifest.json";

  /// The hashes of each file, by its path inside the folder. A file that is being replaced has two:
  /// those of its new and its old content.
  std::map<std::string, Strings> hashes;

  std::string text() const;

  bool lists(const std::string& name) const { return hashes.contains(name); }
  /// Whether moeconf wrote this content into the file.
  bool matches(const std::string& name, const std::string& hash) const;
};

enum class ManifestState { Whole, Damaged, FromLaterRelease };

struct ParsedManifest {
  /// Of a damaged manifest, the entries that can still be read.
  Manifest manifest;
  ManifestState state = ManifestState::Whole;
  /// For a manifest that is not whole: the words that follow its path in a message.
  std::string problem;
};

ParsedManifest parseManifest(const std::string& text);

}  // namespace moeconf
