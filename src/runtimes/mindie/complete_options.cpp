// Lays a role's options over MindIE's defaults.
#include "document/json.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/defaults.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

/// For a model that has no key below `models`, where these values would go.
void refuseExpertKeys(const Role& role, Findings& findings) {
  for (const Origin& origin :
       {role.epLevel.origin, role.routingCutoff.origin, role.topkScaling.origin}) {
    refuse(origin, "this key", "MindIE's code for this model, as far as moeconf knows it",
           "name the model's section under options.models", findings);
  }
}

/// Level 2 sends tokens to the experts all-to-all, and needs moe_tp 1.
void completeEpLevel(const Deployment& deployment, Role& role) {
  if (!role.moeEp.above(1)) {
    return;
  }

  const bool prefersAllToAll = role.kind == RoleKind::Decode ||
                               deployment.hardwareHas(&Hardware::fastAllToAll) ||
                               !mayBeDeepSeek(deployment.model);
  const Int level = prefersAllToAll && role.moeTp.is(1) ? 2 : 1;
  role.epLevel.fill(level, role.moeTp.origin.derived());
}

/// The engine would silently ignore a model's option at the top of ModelConfig[0]. This moves such
/// options to `pointer`, where the engine reads them.
void nestModelOptions(Node& options, const std::string& pointer) {
  Node nested;
  for (const Key& row : modelOptionKeys()) {
    nested.set(row.names, options.take(row.names));
  }

  Node moved;
  moved.setAt(pointer, std::move(nested));
  merge(options, std::move(moved), Nulls::Keep);
}

/// The vendor tuned its options for DeepSeek. A preset that is chosen by name also brings them to
/// an unknown model.
bool takesDeepSeekOptions(const Deployment& deployment, const Role& role) {
  if (role.kind == RoleKind::Mixed) {
    return false;
  }
  if (!deployment.model.shape) {
    return deployment.bucket.given() && mayBeDeepSeek(deployment.model);
  }
  return deployment.model.is(ModelCode::DeepSeek);
}

void dropLocalTpDefaults(Node& options, const Role& role, Findings& findings) {
  Strings dropped;
  const auto drop = [&](std::string_view pointer) {
    if (const Node option = options.takeAt(pointer); option.present()) {
      dropped.push_back(option.key());
    }
  };
  drop(formatted("{}/{}", kParallelOptions, kHeadTp));
  drop(formatted("{}/{}", kParallelOptions, kOutputTp));
  drop(kOutputPrefetch);
  if (dropped.empty()) {
    return;
  }

  findings.add(
      "adjusted-default", {},
      formatted("{} goes without the vendor's {}, which need tp 1, ep_level 2 and several pods",
                role.name(), listed(dropped, "and")));
}

Node deepSeekOptions(const Role& role, const Defaults& defaults, Findings& findings) {
  Node options = defaults.section("deepseek", role.kind);

  const bool allowsLocalTp = isDistributed(role) && !role.tp.above(1) && !role.epLevel.is(1);
  if (!allowsLocalTp) {
    dropLocalTpDefaults(options, role, findings);
  }
  return options;
}

/// `key` is the model's key below `models`.
Node defaultOptions(const Deployment& deployment, const Role& role,
                    const std::optional<std::string>& key, Findings& findings) {
  const Model& model = deployment.model;
  const Defaults defaults = runtimeDefaults(deployment);

  Node options = defaults.section("model", role.kind);
  if (model.is(ModelCode::Kimi)) {
    options.set("trustRemoteCode", {true, Origin::engineDefault()});
  }
  if (model.is(ModelCode::DeepSeekSparse)) {
    options.set(kBackendType, {"torch", Origin::engineDefault()});
  }
  if (takesDeepSeekOptions(deployment, role)) {
    options.setAt(modelPointer(key.value_or("")), deepSeekOptions(role, defaults, findings));
  }

  if (const Text& map = model.expertMap; map && role.kind != RoleKind::Prefill) {
    // At any other level, the engine would not read the map.
    Node eplb = Node::object({{"level", kEplbByMap}, {"expert_map_file", *map}});
    options.setAt(modelPointer(key) + std::string(kEplb), std::move(eplb).stamped(map.origin));
  }
  return options;
}

/// Returns the user's plugins as a map, where it gave any. Returns nothing after an error.
std::optional<Node> takeGivenPlugins(Node& options, Findings& findings) {
  Node plugins = options.take(kPluginParams);
  if (!plugins.present() || plugins.isObject() || plugins.isUnknown()) {
    return plugins;
  }

  std::string failure;
  if (plugins.isString()) {
    if (Node parsed = parseJsonText(plugins, failure); parsed.isObject()) {
      return parsed;
    }
  }

  findings.add("invalid-value", {plugins}, "plugin_params must be a map, or a JSON object as text")
      .note(failure);
  return std::nullopt;
}

void addMtpPlugin(Node& plugins, const Role& role) {
  const std::string others = plugins[kPluginType].text();
  plugins.set(kPluginType, {others.empty() ? "mtp" : "mtp," + others, role.mtp.origin});
  plugins.set(kDraftTokens, role.speculativeTokens.node());
  if (others.empty()) {
    plugins.origin = role.mtp.origin;
  }
}

void completePlugins(Role& role, Findings& findings) {
  std::optional<Node> plugins = takeGivenPlugins(role.options, findings);
  if (!plugins) {
    return;
  }

  if (holds(pluginNames(*plugins), "mtp")) {
    findings
        .add("invalid-value", {*plugins},
             formatted("mtp cannot be set under {}.options", role.name()))
        .help("use the keys MTP and speculativeTokens; other plugins are added to it");
  } else if (role.mtp.is(true)) {
    addMtpPlugin(*plugins, role);
  }
  role.options.set(kPluginParams, std::move(*plugins));
}

}  // namespace

std::optional<std::string> typedKeyFor(std::string_view pointer) {
  const Strings keys = pointerKeys(pointer);
  const std::string& key = keys.back();

  // /models/<model>/<key>
  const bool isModelOption = keys.size() == 3 && keys.front() == kModels;
  if (isModelOption &&
      oneOf(key, {"ep_level", "enable_init_routing_cutoff", "topk_scaling_factor"})) {
    return key;
  }
  if (keys.size() != 1 || key == kModels) {
    return std::nullopt;
  }

  if (key == kModelName) {
    return "model.servedName";
  }
  if (key == kWeightPath) {
    return "model.path";
  }
  if (key == kWorldSize) {
    return "devicesPerNode";
  }
  return roleFieldNamed(key);
}

void completeOptions(const Deployment& deployment, Role& role, Findings& findings) {
  const std::optional<std::string> key = modelKey(deployment.model, role.options);
  if (key) {
    completeEpLevel(deployment, role);
  } else {
    refuseExpertKeys(role, findings);
  }

  nestModelOptions(role.options, modelPointer(key));
  refuseTypedOptions(role, typedKeyFor, findings);

  Node options = defaultOptions(deployment, role, key, findings);
  merge(options, std::move(role.options));
  role.options = std::move(options);

  completePlugins(role, findings);
}

}  // namespace moeconf::mindie
