#include "resolve/role_values.hpp"

namespace moeconf {
namespace {

void applyPreset(Role& role, const Node& given, const Preset& preset, Findings& findings) {
  Strings unsetKeys;
  for (const Node& value : given) {
    // Nothing could be derived without tp, so it cannot be unset.
    if (value.isNull() && value.key() != "tp") {
      unsetKeys.push_back(value.key());
    }
  }
  const RolePreset& values = preset.role(role.kind);
  values.fillIn(role, unsetKeys);
  role.env = values.env();
  role.options = values.options();
  if (values.valuesFor(role.nodesPerInstance.value).dp) {
    return;
  }
  if (!role.dp && !given["dp"].present()) {
    findings
        .add("no-preset", {role.nodesPerInstance},
             formatted("preset {} has no {} instance of {}", preset.name(), role.name(),
                       counted(*role.nodesPerInstance, "node")))
        .help(formatted("use {} nodes, or set {}.dp for a layout of your own",
                        listed(asText(preset.sizesOf(role.kind, *role.devicesPerNode))),
                        role.name()));
  } else if (!given["moe_ep"].present()) {
    role.moeEp = {};
  }
}

/// Rounded down, so that a remainder shows as one product error that can explain itself.
Count quotient(const Count& whole, const Count& part) {
  const Origin origin =
      (part.origin.standing >= whole.origin.standing ? part.origin : whole.origin).derived();
  return {whole && part ? std::optional(std::max<Int>(*whole / *part, 1)) : std::nullopt, origin};
}

void deriveDegrees(Role& role, const Deployment& deployment) {
  const Origin derived = role.origin.derived();
  role.cp.fill(1, derived);
  role.pp.fill(1, derived);
  const bool spFollowsTp = deployment.runtime().tiesSpToTp && role.cp.above(1) &&
                           !deployment.model.is(ModelFamily::DeepSeekSparse);
  role.sp.fill(spFollowsTp ? role.tp.value : 1, derived);
  role.dp.fill(quotient(role.devices(), role.groupDevices()));
  const Count stageDevices =
      deployment.runtime().appliesPp ? quotient(role.devices(), role.pp) : role.devices();
  const bool dense = deployment.model.shape && !deployment.model.shape->isMoe();
  if (dense && !role.moeTp.given()) {
    role.moeEp.fill(1, derived);
  }
  if (!role.moeEp.given()) {
    role.moeTp.fill(1, derived);
  }
  role.moeEp.fill(quotient(stageDevices, role.moeTp));
  role.moeTp.fill(quotient(stageDevices, role.moeEp));
}

void settleSpeculation(Role& role, const Node& given, Findings& findings) {
  const Count tokens(given["speculativeTokens"]);
  const Switch mtp(given["MTP"]);
  if (tokens && mtp && *mtp != (*tokens > 0)) {
    findings
        .add("invalid-value", {tokens, mtp},
             formatted("{} has MTP: {} and speculativeTokens: {}", role.name(), *mtp, *tokens))
        .help("remove one of them");
  }
  if (!mtp.given() && (tokens || Text(given["speculativeMethod"]))) {
    role.mtp = {tokens.valueOr(1) > 0, tokens ? tokens.origin : given["speculativeMethod"].origin};
  }
  role.mtp.fill(role.speculativeTokens.above(0), role.origin.derived());
  if (role.mtp.is(true)) {
    role.speculativeTokens.fill(1);
  } else {
    role.speculativeTokens = {};
  }
}

}  // namespace

Role roleFromSpec(const Node& spec, RoleKind kind) {
  const Node& given = spec[nameOf(kind)];
  Role role{.kind = kind, .origin = given.origin.key()};
  forEachField(role,
               [&]<class T>(std::string_view key, Fact<T>& fact) { fact = Fact<T>(given[key]); });
  return role;
}

void resolveValues(Role& role, const Node& spec, const Deployment& deployment, const Preset* preset,
                   Findings& findings) {
  const Node& given = spec[role.name()];
  if (preset != nullptr) {
    applyPreset(role, given, *preset, findings);
  }
  for (const Node* env : {&spec["env"], &given["env"]}) {
    if (env->isObject()) {
      merge(role.env, *env, Nulls::Keep);
    }
  }
  if (given["options"].isObject()) {
    merge(role.options, given["options"], Nulls::Keep);
  }
  role.maxSeqLen.fill(deployment.requestedSeqLen);
  deriveDegrees(role, deployment);
  settleSpeculation(role, given, findings);
}

}  // namespace moeconf
