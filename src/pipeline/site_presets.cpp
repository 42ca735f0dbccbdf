#include "pipeline/site_presets.hpp"

#include "catalog/hardware_catalog.hpp"
#include "pipeline/compile.hpp"

namespace moeconf {

void addSitePresets(Presets& presets, const std::string& path, const Reader& reader,
                    Findings& findings) {
  constexpr Int kShortLength = 4096;
  for (const Preset& preset : presets.addFile(path, reader, findings)) {
    const RoleKind last = preset.isMixed() ? RoleKind::Mixed : RoleKind::Decode;
    const Count ownDevices = preset.role(last).valuesFor(std::nullopt).devicesPerNode;
    for (const Int nodes :
         preset.sizesOf(last, ownDevices.valueOr(findHardware(preset.hardware)->devicesPerNode))) {
      const Node spec = Node::object({{"engine", preset.runtime},
                                      {"hardware", preset.hardware},
                                      {"preset", preset.bucket},
                                      {"maxSeqLen", preset.length.value_or(kShortLength)},
                                      {"model", Node::object({{"id", preset.models.front()}})},
                                      {nameOf(last), Node::object({{"nodesPerInstance", nodes}})}});
      // Only errors: warnings show when a spec uses the preset.
      Findings trial;
      compile(spec.stamped(preset.origin.derived()), Purpose::Describe, {reader, presets}, trial);
      if (trial.failed()) {
        findings.adopt(std::move(trial));
      }
    }
  }
}

}  // namespace moeconf
