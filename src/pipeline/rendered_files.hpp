#pragma once

#include <map>

#include "pipeline/input_paths.hpp"

namespace moeconf {

/// The files that manifests list. Each must still be there, and start or configure an engine.
class RenderedFiles {
 public:
  /// Reports a damaged manifest, and the files in its scope that are gone.
  void addManifest(const ManifestPath& manifest, const Reader& reader, Findings& findings);

  bool lists(const std::string& path) const { return hashesByPath_.contains(path); }

  /// For a listed file that would be passed over. Returns whether it is reported as lost instead.
  bool reportIfLost(const PassedOver& passed, const Reader& reader, Findings& findings) const;

 private:
  bool isAsRendered(const std::string& path, const Reader& reader) const;

  std::map<std::string, Strings> hashesByPath_;
};

}  // namespace moeconf
