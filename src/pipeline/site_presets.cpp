#include "pipeline/site_presets.hpp"

#include "catalog/hardware_catalog.hpp"
#include "pipeline/compile.hpp"

namespace moeconf {
namespace {

/// The role whose values depend on the size of an instance.
RoleKind sizedRoleOf(const Preset& preset) {
  return preset.isMixed() ? RoleKind::Mixed : RoleKind::Decode;
}

/// The numbers of nodes in an instance that the preset has values for.
std::vector<Int> instanceSizesOf(const Preset& preset) {
  const RoleKind kind = sizedRoleOf(preset);
  const Count ownDevices = preset.role(kind).valuesFor(std::nullopt).devicesPerNode;
  const Int devicesPerNode = ownDevices.valueOr(findHardware(preset.hardware)->devicesPerNode);
  return preset.sizesOf(kind, devicesPerNode);
}

/// The smallest spec that uses the preset. Findings about it point at the preset.
Node specUsing(const Preset& preset, Int nodesPerInstance) {
  // For a preset that has no length of its own. It is short, so that the length causes no error.
  constexpr Int kShortLength = 4096;

  return Node::object({{"engine", preset.runtime},
                       {"hardware", preset.hardware},
                       {"preset", preset.bucket},
                       {"maxSeqLen", preset.length.value_or(kShortLength)},
                       {"model", Node::object({{"id", preset.models.front()}})},
                       {nameOf(sizedRoleOf(preset)),
                        Node::object({{"nodesPerInstance", nodesPerInstance}})}})
      .stamped(preset.origin.derived());
}

}  // namespace

void addSitePresets(Presets& presets, const std::string& path, const Reader& reader,
                    Findings& findings) {
  for (const Preset& preset : presets.addFile(path, reader, findings)) {
    for (const Int nodes : instanceSizesOf(preset)) {
      Findings trial;
      compile(specUsing(preset, nodes), Purpose::Describe, {reader, presets}, trial);

      // Warnings alone are not reported here. They show when a spec uses the preset.
      if (trial.failed()) {
        findings.adopt(std::move(trial));
      }
    }
  }
}

}  // namespace moeconf
