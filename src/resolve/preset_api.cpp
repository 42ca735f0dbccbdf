// Implements include/moeconf/presets.hpp.
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "moeconf/presets.hpp"
#include "resolve/preset_files.hpp"

namespace moeconf {
namespace {

/// A role of one of the default runtime's built-in presets, or null. Those are never unloaded.
const RolePreset* builtInRole(std::string_view hardwareName, std::string_view bucket,
                              RoleKind kind) {
  const Hardware* hardware = findHardware(hardwareName);
  if (hardware == nullptr) {
    return nullptr;
  }
  for (const Preset& preset : builtInPresets(defaultEngine().runtime->name, hardware->family)) {
    if (preset.bucket == lower(bucket)) {
      return preset.findRole(kind);
    }
  }
  return nullptr;
}

}  // namespace

std::optional<PrefillConfig> prefillPreset(std::string_view hardware, std::string_view bucket) {
  if (const RolePreset* role = builtInRole(hardware, bucket, RoleKind::Prefill)) {
    return role->prefillConfig();
  }
  return std::nullopt;
}

std::optional<DecodeConfig> decodePreset(std::string_view hardware, std::string_view bucket) {
  if (const RolePreset* role = builtInRole(hardware, bucket, RoleKind::Decode)) {
    return role->decodeConfig();
  }
  return std::nullopt;
}

}  // namespace moeconf
