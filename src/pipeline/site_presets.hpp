#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// Adds a site's preset file, and runs the rules on each of its presets in each of their sizes.
void addSitePresets(Presets& presets, const std::string& path, const Reader& reader,
                    Findings& findings);

/// For a preset file that is itself the subject of a check. Its warnings are reported too.
void checkPresetFile(const SourcePtr& source, Findings& findings);

}  // namespace moeconf
