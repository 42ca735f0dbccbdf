#include "document/json.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

constexpr std::string_view kTarget = "MindIE";
constexpr std::string_view kFraction = "NPU_MEMORY_FRACTION";

void refuseForeign(const Deployment& deployment, Findings& findings) {
  refuse(deployment.kvConnector.origin, "kvConnector", kTarget,
         "remove it; MindIE has its own transfer", findings);
  refuse(deployment.ports.kv.origin, "ports.kv", kTarget, "remove it", findings);
  refuse(deployment.ports.proxy.origin, "ports.proxy", kTarget,
         "use ports.http, on which clients connect", findings);
  for (const Role& role : deployment.roles) {
    refuseRoleKeys(role, deployment.runtime(), findings);
    if (!role.speculativeMethod.is("mtp")) {
      refuse(role.speculativeMethod.origin, "speculativeMethod", kTarget,
             "use MTP, or options.plugin_params", findings);
    }
    if (role.pp.above(1)) {
      refuse(role.pp.origin, "pp above 1", "MindIE's server, which ignores it",
             "set pp: 1, and use tp or dp", findings);
    }
  }
}

/// Beside `worldSize` the engine would silently ignore an option of the model, so those move to
/// where it reads them.
void nestModelOptions(Node& options, const std::string& key) {
  const Keys table = modelOptionKeys();
  Node nested;
  for (const Key& entry : std::span(table.first, table.count)) {
    for (const std::string_view name : split(entry.names, " ")) {
      if (options[name].present()) {
        nested.set(name, options.take(name));
      }
    }
  }
  Node moved;
  moved.setAt(key.empty() ? "/llm" : "/models" + pointerToken(key), std::move(nested));
  merge(options, std::move(moved), Nulls::Keep);
}

void addPlugins(Role& role, Findings& findings) {
  Node plugins = role.options.take("plugin_params");
  std::string failure;
  if (plugins.isString()) {
    const Node parsed = parseJsonText(plugins, failure);
    if (parsed.isObject()) {
      plugins = parsed;
    }
  }
  if (plugins.present() && !plugins.isObject() && !plugins.isUnknown()) {
    findings
        .add("invalid-value", {plugins}, "plugin_params must be a map, or a JSON object as text")
        .note(failure);
    return;
  }
  const std::string others = plugins["plugin_type"].text();
  if (holds(split(others, ", "), "mtp")) {
    findings
        .add("invalid-value", {plugins},
             formatted("mtp cannot be set under {}.options", role.name()))
        .help("use the keys MTP and speculativeTokens; other plugins are added to it");
  } else if (role.mtp.is(true)) {
    plugins.set("plugin_type", {others.empty() ? "mtp" : "mtp," + others, role.mtp.origin});
    plugins.set("num_speculative_tokens", role.speculativeTokens.node());
    if (others.empty()) {
      plugins.origin = role.mtp.origin;
    }
  }
  role.options.set("plugin_params", std::move(plugins));
}

Node defaultOptions(const Deployment& deployment, const Role& role, const std::string& key,
                    Findings& findings) {
  const Model& model = deployment.model;
  Node options = defaults(deployment, "model", role.name());
  if (model.is(ModelFamily::Kimi)) {
    options.set("trustRemoteCode", {true, Origin::engineDefault()});
  }
  if (model.is(ModelFamily::DeepSeekSparse)) {
    options.set("backendType", {"torch", Origin::engineDefault()});
  }
  // The vendor tuned these for DeepSeek; a preset taken by name brings them to another model too.
  const bool tuned = model.shape ? model.is(ModelFamily::DeepSeek) : deployment.bucket.given();
  if (!tuned || role.kind == RoleKind::Mixed) {
    return options;
  }
  Node own = defaults(deployment, "deepseek", role.name());
  if (!isDistributed(role) || role.tp.above(1) || role.epLevel.is(1)) {
    Strings dropped;
    for (const std::string_view pointer :
         {"/parallel_options/lm_head_local_tp", "/parallel_options/o_proj_local_tp",
          "/enable_oproj_prefetch"}) {
      if (const Node option = own.takeAt(pointer); option.present()) {
        dropped.push_back(option.key());
      }
    }
    if (!dropped.empty()) {
      findings.add(
          "adjusted-default", {},
          formatted("{} goes without the vendor's {}, which need tp 1, ep_level 2 and several pods",
                    role.name(), listed(dropped, "and")));
    }
  }
  options.setAt("/models" + pointerToken(key), std::move(own));
  return options;
}

void completeOptions(const Deployment& deployment, Role& role, Findings& findings) {
  const std::string key = modelKey(deployment, role.options);
  if (key.empty()) {
    for (const Origin& origin :
         {role.epLevel.origin, role.routingCutoff.origin, role.topkScaling.origin}) {
      refuse(origin, "this key", "MindIE's code for this model, as far as moeconf knows it",
             "name the model's section under options.models", findings);
    }
  } else if (role.moeEp.above(1)) {
    const bool allToAll = role.kind == RoleKind::Decode ||
                          deployment.hardwareHas(&Hardware::fastAllToAll) ||
                          !mayBeDeepSeek(deployment);
    role.epLevel.fill(role.moeTp.is(1) && allToAll ? 2 : 1, role.moeTp.origin.derived());
  }
  nestModelOptions(role.options, key);
  refuseTypedOptions(role, typedKeyFor, findings);
  Node options = defaultOptions(deployment, role, key, findings);
  if (const Text& map = deployment.model.expertMap; map && role.kind != RoleKind::Prefill) {
    // Level 0 would leave the map unread.
    options.setAt(key.empty() ? "/llm/eplb" : "/models" + pointerToken(key) + "/eplb",
                  Node::object({{"level", 1}, {"expert_map_file", *map}}).stamped(map.origin));
  }
  merge(options, std::move(role.options));
  role.options = std::move(options);
  addPlugins(role, findings);
}

void completeEnv(const Deployment& deployment, Role& role, Findings& findings) {
  const Node given = std::move(role.env);
  if (role.kind == RoleKind::Mixed) {
    role.env = defaults(deployment, "mixed env");
    if (role.nodesPerInstance.above(1)) {
      merge(role.env, defaults(deployment, "multi-node env"));
    }
  } else {
    role.env = defaults(deployment, "env", role.name());
  }
  if (given[kFraction].origin.fromUser() && role.memoryFraction.origin.fromUser()) {
    findings
        .add("duplicate-key", {given[kFraction]},
             formatted("{} sets both memoryFraction and {}", role.name(), kFraction))
        .help("keep one");
  }
  role.env.set(kFraction, role.memoryFraction.node());
  merge(role.env, given);
  const Node& fraction = role.env[kFraction];
  role.memoryFraction =
      fraction.present() ? Real(parseNumber(fraction.text()), fraction.origin) : Real();
}

}  // namespace

std::optional<std::string> typedKeyFor(std::string_view pointer) {
  const Strings keys = pointerKeys(pointer);
  const std::string& key = keys.back();
  if (keys.size() == 3 && keys[0] == "models") {
    return oneOf(key, {"ep_level", "enable_init_routing_cutoff", "topk_scaling_factor"})
               ? std::optional(key)
               : std::nullopt;
  }
  if (keys.size() != 1 || key == "models") {
    return std::nullopt;
  }
  if (key == "modelName") {
    return "model.servedName";
  }
  if (key == "modelWeightPath") {
    return "model.path";
  }
  if (key == "worldSize") {
    return "devicesPerNode";
  }
  return roleFieldNamed(key);
}

void complete(Deployment& deployment, Findings& findings) {
  refuseForeign(deployment, findings);
  for (Role& role : deployment.roles) {
    const auto follow = [](Count& limit, const Count& leader) {
      limit.fill(leader.value, leader.origin.derived());
    };
    follow(role.maxInputTokenLen, role.maxSeqLen);
    follow(role.maxPrefillTokens, role.maxInputTokenLen);
    // The stock 512 would cut every long answer short.
    if (role.kind != RoleKind::Prefill) {
      follow(role.maxIterTimes, role.maxSeqLen);
    }
    role.maxBatchSize.fill(Count(defaults(deployment, formatted("{} server", role.name()))
                                     .at("/BackendConfig/ScheduleConfig/maxBatchSize")));
    completeOptions(deployment, role, findings);
    completeEnv(deployment, role, findings);
  }
  if (!deployment.isMixed()) {
    return;
  }
  const Node& stock = stockConfig(deployment);
  deployment.roles[0].maxBatchSize.fill(
      Count(stock.at("/BackendConfig/ScheduleConfig/maxBatchSize")));
  deployment.ports.http.fill(Count(stock.at("/ServerConfig/port")));
  deployment.ports.rpc.fill(Count(stock.at("/BackendConfig/multiNodesInferPort")));
  for (Host& host : deployment.hosts) {
    host.ports =
        portsOn(host, portsOf(deployment, deployment.roles.front(), positionOfRank(host.nodeRank)));
  }
}

}  // namespace moeconf::mindie
