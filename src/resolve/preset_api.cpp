// include/moeconf/presets.hpp.
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "moeconf/presets.hpp"
#include "resolve/presets.hpp"

namespace moeconf {
namespace {

int asInt(const Node& value) {
  return static_cast<int>(value.integer().value_or(0));
}

Node presetRole(std::string_view hardware, std::string_view bucket, RoleKind role) {
  const auto found = findHardware(hardware);
  if (!found) {
    return {};
  }
  for (const Preset* preset : Presets().forTarget(defaultEngine().runtime->name, found->family)) {
    if (preset->bucket == lower(bucket)) {
      return preset->roles[nameOf(role)];
    }
  }
  return {};
}

RoleConfig roleConfig(const Node& role) {
  return {asInt(role["maxSeqLen"]),
          asInt(role["maxInputTokenLen"]),
          asInt(role["maxPrefillTokens"]),
          asInt(role["cp"]),
          asInt(role["tp"]),
          asInt(role["sp"]),
          asInt(role["pp"]),
          asInt(role["moe_tp"]),
          asInt(role["ep_level"]),
          role["MTP"].isTrue()};
}

std::map<int, int> byNodes(const Node& table) {
  std::map<int, int> values;
  for (const Node& entry : table) {
    values[static_cast<int>(parseInteger(entry.key()).value())] = asInt(entry);
  }
  return values;
}

}  // namespace

std::optional<PrefillConfig> prefillPreset(std::string_view hardware, std::string_view bucket) {
  const Node role = presetRole(hardware, bucket, RoleKind::Prefill);
  if (!role.present()) {
    return std::nullopt;
  }
  return PrefillConfig{roleConfig(role), asInt(role["dp"]), asInt(role["moe_ep"]),
                       role["enable_init_routing_cutoff"].boolean(),
                       role["topk_scaling_factor"].number()};
}

std::optional<DecodeConfig> decodePreset(std::string_view hardware, std::string_view bucket) {
  const Node role = presetRole(hardware, bucket, RoleKind::Decode);
  if (!role.present()) {
    return std::nullopt;
  }
  return DecodeConfig{roleConfig(role), byNodes(role["dp"]), byNodes(role["moe_ep"]),
                      asInt(role["maxIterTimes"])};
}

}  // namespace moeconf
