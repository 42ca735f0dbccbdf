#include "resolve/role_values.hpp"

#include "document/launch_value.hpp"

namespace moeconf {
namespace {

// In these functions, `given` is the role's section in the spec.

/// The keys whose preset value the spec removes with null.
Strings unsetKeys(const Node& given) {
  Strings keys;
  for (const Node& value : given) {
    // Nothing could be derived without tp, so it cannot be unset.
    if (value.isNull() && value.key() != "tp") {
      keys.push_back(value.key());
    }
  }
  return keys;
}

void reportSizeNotInPreset(const Role& role, const Preset& preset, Findings& findings) {
  const std::vector<Int> sizes = preset.sizesOf(role.kind, *role.devicesPerNode);
  findings
      .add("no-preset", {role.nodesPerInstance},
           formatted("preset {} has no {} instance of {}", preset.name(), role.name(),
                     counted(*role.nodesPerInstance, "node")))
      .help(formatted("set {0}.nodesPerInstance: {1}, or {0}.dp for a layout of your own",
                      role.name(), listed(asText(sizes))));
}

/// A recipe states a role's length only if that role has no room for the recipe's own.
void capAtRecipeLength(Role& role, const Count& requested, Findings& findings) {
  if (!role.maxSeqLen || !requested) {
    return;
  }
  if (*requested <= *role.maxSeqLen) {
    role.maxSeqLen = requested;
    return;
  }

  findings
      .add("adjusted-default", {requested},
           formatted("{} takes up to {} tokens and not {}, as in the vendor's recipe", role.name(),
                     *role.maxSeqLen, *requested))
      .help(formatted("{}.maxSeqLen sets another length", role.name()));
}

void applyPreset(Role& role, const Node& given, const Preset& preset, Findings& findings) {
  const RolePreset& values = preset.role(role.kind);
  values.fillIn(role, unsetKeys(given));
  role.env = values.env();
  role.options = values.options();

  const bool presetHasSize = values.valuesFor(*role.nodesPerInstance).dp.value.has_value();
  if (presetHasSize || preset.isRecipe) {
    return;
  }
  if (!given["dp"].present()) {
    reportSizeNotInPreset(role, preset, findings);
    return;
  }
  // The spec has a layout of its own, so moe_ep is derived from that.
  if (!given["moe_ep"].present()) {
    role.moeEp = {};
  }
}

/// A null stays in the tree, so that it can remove one of the engine's defaults later.
void mergeIfMap(Node& tree, const Node& over) {
  if (over.isObject()) {
    merge(tree, over, Nulls::Keep);
  }
}

void deriveAttentionDegrees(Role& role, const Deployment& deployment) {
  const Origin derived = role.origin.derived();
  role.cp.fill(1, derived);
  role.pp.fill(1, derived);

  const bool spFollowsTp = deployment.runtime().tiesSpToTp && role.cp.above(1) &&
                           !deployment.model.is(ModelCode::DeepSeekSparse);
  role.sp.fill(spFollowsTp ? role.tp.value : 1, derived);

  const Count groupDevices = product({role.tp, role.cp, deployment.runtime().stagesOf(role)});
  role.dp.fill(quotient(role.devices(), groupDevices));
}

void deriveExpertDegrees(Role& role, const Deployment& deployment) {
  const Origin derived = role.origin.derived();
  const bool isDense = deployment.model.shape && !deployment.model.shape->isMoe();
  if (isDense && !role.moeTp.given()) {
    role.moeEp.fill(1, derived);
  }
  if (!role.moeEp.given()) {
    role.moeTp.fill(1, derived);
  }

  // One of the two is settled. The other takes the rest of a pipeline stage.
  Count stageDevices = role.devices();
  if (deployment.runtime().appliesPp) {
    stageDevices = quotient(stageDevices, role.pp);
  }
  role.moeEp.fill(quotient(stageDevices, role.moeTp));
  role.moeTp.fill(quotient(stageDevices, role.moeEp));
}

void checkMtpMatchesTokens(const Role& role, const Node& given, Findings& findings) {
  const Count tokens(given["speculativeTokens"]);
  const Switch mtp(given["MTP"]);
  if (!tokens || !mtp || *mtp == tokens.above(0)) {
    return;
  }

  findings
      .add("invalid-value", {tokens, mtp},
           formatted("{} has MTP: {} and speculativeTokens: {}", role.name(), *mtp, *tokens))
      .help("remove one of them");
}

/// Draft tokens or a draft method in the spec count for more than the preset's MTP.
void settleSpeculation(Role& role, const Node& given) {
  if (!Switch(given["MTP"]).given()) {
    if (const Count tokens(given["speculativeTokens"]); tokens) {
      role.mtp = {tokens.above(0), tokens.origin};
    } else if (const Text method(given["speculativeMethod"]); method) {
      role.mtp = {true, method.origin};
    }
  }
  role.mtp.fill(role.speculativeTokens.above(0), role.origin.derived());

  if (role.mtp.is(true)) {
    role.speculativeTokens.fill(1);
  } else {
    role.speculativeTokens = {};
  }
}

/// An extension without a separator takes that of the one it adds to.
void fitToWiderForm(Node& variable, const Node& wider, Findings& findings) {
  const std::optional<Extension> extension = launchValueAs<Extension>(variable);
  const std::optional<LaunchValue> widerForm = launchValueOf(wider);
  if (!extension || !widerForm) {
    return;
  }

  const auto* widerExtension = std::get_if<Extension>(&*widerForm);
  if (widerExtension != nullptr && !variable[kSeparatorKey].present()) {
    variable.set(kSeparatorKey, widerExtension->separator);
  } else if (widerExtension == nullptr || widerExtension->separator != extension->separator) {
    findings
        .add("invalid-value", {variable},
             formatted("{} is already {}, and {} cannot be added to that", variable.key(),
                       spelling(*widerForm), spelling(*extension)))
        .help(widerExtension != nullptr ? "use the same separator in both places"
                                        : "keep one of the two");
  }
}

void addVariables(Role& role, Node variables, Findings& findings) {
  for (Node& variable : variables) {
    fitToWiderForm(variable, role.env[variable.key()], findings);
  }
  mergeVariables(role.env, variables);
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
    if (preset->isRecipe && !given["maxSeqLen"].present()) {
      capAtRecipeLength(role, deployment.requestedSeqLen, findings);
    }
  }

  addVariables(role, spec["env"], findings);
  addVariables(role, given["env"], findings);
  mergeIfMap(role.options, given["options"]);
  role.maxSeqLen.fill(deployment.requestedSeqLen);

  deriveAttentionDegrees(role, deployment);
  deriveExpertDegrees(role, deployment);

  checkMtpMatchesTokens(role, given, findings);
  settleSpeculation(role, given);
}

}  // namespace moeconf
