#include "pipeline/nearest_preset.hpp"

namespace moeconf {
namespace {

/// The preset's values for `role`, written over `defaults`. `preset` may be null.
Node presetValues(const Preset* preset, const Role& role, const Role& defaults = {}) {
  const RolePreset* values = preset != nullptr ? preset->findRole(role.kind) : nullptr;
  if (values == nullptr) {
    return fieldsOf(defaults);
  }
  return fieldsOf(values->valuesOver(defaults, role.nodesPerInstance.value));
}

std::vector<const Preset*> presetsOnHardware(const Deployment& deployment, const Presets& presets) {
  if (deployment.hardware == nullptr) {
    return presets.all();
  }
  return presets.forTarget(deployment.runtime().name, deployment.hardware->family);
}

/// The model counts as one value.
Int countCommonValues(const Deployment& deployment, const Preset& preset) {
  Int count = 0;
  if (deployment.model.id && holds(preset.models, *deployment.model.id)) {
    ++count;
  }

  for (const Role& role : deployment.roles) {
    const Node values = presetValues(&preset, role);
    count += std::ranges::count_if(fieldsOf(role), [&](const Node& field) {
      return field.isScalar() && equal(field, values[field.key()]);
    });
  }
  return count;
}

/// The values that are usual where a preset has none.
Role usualDefaults(const Hardware* hardware) {
  Role defaults;
  defaults.cp.fill(1);
  defaults.sp.fill(1);
  defaults.pp.fill(1);
  if (hardware != nullptr) {
    defaults.devicesPerNode.fill(hardware->devicesPerNode);
  }
  return defaults;
}

}  // namespace

const Preset* nearestPreset(const Deployment& deployment, const Presets& presets) {
  const Preset* nearest = nullptr;
  Int mostInCommon = 0;

  for (const Preset* preset : presetsOnHardware(deployment, presets)) {
    const bool sameRuntime = preset->runtime == deployment.runtime().name;
    const bool sameRoles = preset->isMixed() == deployment.isMixed();
    if (!sameRuntime || !sameRoles) {
      continue;
    }

    const Int inCommon = countCommonValues(deployment, *preset);
    if (inCommon > mostInCommon) {
      nearest = preset;
      mostInCommon = inCommon;
    }
  }
  return nearest;
}

void markUsualValues(Deployment& deployment, const Presets& presets) {
  const Preset* preset = nearestPreset(deployment, presets);
  const Role defaults = usualDefaults(deployment.hardware);

  for (Role& role : deployment.roles) {
    const Node usual = presetValues(preset, role, defaults);
    forEachField(role, [&](std::string_view key, auto& fact) {
      const bool isWritten = fact && fact.origin.standing == Standing::Written;
      if (isWritten && equal(fact.node(), usual[key])) {
        fact.origin.standing = Standing::Usual;
      }
    });
  }
}

}  // namespace moeconf
