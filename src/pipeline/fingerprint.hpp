#pragma once

#include <optional>
#include <string>

namespace moeconf {

/// What a manifest needs to know about a file's content.
struct Fingerprint {
  /// It detects accidental edits, and is not a security check. Line ends and the state of a running
  /// service do not change it.
  std::string hash;
  /// The id of the running service whose state the file holds, as `KEY ID`.
  std::optional<std::string> service;
};

/// `name` is the file's path inside the deployment's folder.
Fingerprint fingerprintOf(const std::string& name, const std::string& text);

}  // namespace moeconf
