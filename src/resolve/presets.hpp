#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"
#include "resolve/preset.hpp"

namespace moeconf {

/// The built-in presets, and a site's own in front of them.
class Presets {
 public:
  /// Adds a site's presets, and returns them. They come before those of earlier files, and hide
  /// the presets that they replace.
  std::vector<Preset> addFile(const std::string& path, const Reader& reader, Findings& findings);

  /// The presets for a runtime and a hardware family, in order of preference.
  std::vector<const Preset*> forTarget(std::string_view runtime, const std::string& family) const;

  std::vector<const Preset*> all() const;

 private:
  std::vector<Preset> site_;
};

}  // namespace moeconf
