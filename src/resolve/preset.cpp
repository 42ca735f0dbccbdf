#include "resolve/preset.hpp"

#include <stdexcept>

namespace moeconf {

bool Preset::lists(const Model& model) const {
  const ModelProfile* profile = model.profile;
  const bool isFromConfig =
      profile != nullptr && !model.id.origin.fromUser() && model.id.is(profile->ids.front());
  return holds(models, *model.id) ||
         (isFromConfig && profile->formerId && holds(models, *profile->formerId));
}

const RolePreset* Preset::findRole(RoleKind kind) const {
  const auto found = std::ranges::find(roles, kind, &RolePreset::kind);
  return found == roles.end() ? nullptr : &*found;
}

const RolePreset& Preset::role(RoleKind kind) const {
  const RolePreset* found = findRole(kind);
  if (found == nullptr) {
    throw std::logic_error(formatted("preset {} has no {} role", name(), nameOf(kind)));
  }
  return *found;
}

std::vector<Int> Preset::sizesOf(RoleKind kind, Int devicesPerNode) const {
  return role(kind).sizes(devicesPerNode);
}

bool Preset::replaces(const Preset& other) const {
  const bool sameTarget = runtime == other.runtime && hardware == other.hardware;
  if (!sameTarget || lower(bucket) != lower(other.bucket)) {
    return false;
  }
  return std::ranges::all_of(other.models,
                             [&](const std::string& id) { return holds(models, id); });
}

}  // namespace moeconf
