#pragma once

#include "document/reader.hpp"
#include "resolve/preset.hpp"

namespace moeconf {

/// The presets under configs/presets/ for a runtime and a hardware family, in the file's order.
/// They stay loaded until the program ends.
const std::vector<Preset>& builtInPresets(std::string_view runtime, std::string_view family);

/// The presets in a site's file, without those that it reports as incomplete or repeated.
std::vector<Preset> readSitePresets(const std::string& path, const Reader& reader,
                                    Findings& findings);

}  // namespace moeconf
