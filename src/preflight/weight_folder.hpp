#pragma once

#include "preflight/inspection.hpp"

namespace moeconf::preflight {

/// What a weight folder holds.
struct FolderContents {
  /// Its path on the host.
  std::string path;
  /// Absent if it could not be read.
  Node config;
  /// Nothing unless all shards were read, and are whole.
  std::optional<bool> hasMtpLayer;
};

/// Checks that the folder's config and shards are there and whole. `what` names the folder in
/// messages, and `path` is the one that the servers are given.
FolderContents checkWeightFolder(const Text& path, std::string_view what, bool needsMtpLayer,
                                 Inspection& host);

}  // namespace moeconf::preflight
