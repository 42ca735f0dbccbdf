#include "resolve/presets.hpp"

#include <span>

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "resolve/preset_files.hpp"

namespace moeconf {
namespace {

bool isReplacedByAny(const Preset& preset, std::span<const Preset> preferred) {
  return std::ranges::any_of(preferred, [&](const Preset& each) { return each.replaces(preset); });
}

}  // namespace

std::vector<Preset> Presets::addFile(const std::string& path, const Reader& reader,
                                     Findings& findings) {
  std::vector<Preset> added = readSitePresets(path, reader, findings);
  site_.insert(site_.begin(), added.begin(), added.end());
  return added;
}

std::vector<const Preset*> Presets::forTarget(std::string_view runtime,
                                              const std::string& family) const {
  std::vector<const Preset*> found;
  for (std::size_t i = 0; i < site_.size(); ++i) {
    const Preset& preset = site_[i];
    const bool isForTarget = preset.runtime == runtime && preset.hardware == family;
    if (isForTarget && !isReplacedByAny(preset, std::span(site_).first(i))) {
      found.push_back(&preset);
    }
  }

  for (const Preset& preset : builtInPresets(runtime, family)) {
    if (!isReplacedByAny(preset, site_)) {
      found.push_back(&preset);
    }
  }
  return found;
}

std::vector<const Preset*> Presets::all() const {
  std::vector<const Preset*> found;
  for (const std::string& runtime : runtimeNames()) {
    for (const Hardware* family : hardwareFamilies()) {
      std::ranges::copy(forTarget(runtime, family->name), std::back_inserter(found));
    }
  }
  return found;
}

}  // namespace moeconf
