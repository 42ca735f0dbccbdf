#include "runtimes/mindie/server_config.hpp"

#include "document/json.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/options.hpp"

namespace moeconf::mindie {
namespace {

/// Calls `action(pointer, fact)` for each typed field outside ModelConfig.
template <class RoleType, class Action>
void forEachLimit(RoleType& role, Action action) {
  action("/BackendConfig/ModelDeployConfig/maxSeqLen", role.maxSeqLen);
  action("/BackendConfig/ModelDeployConfig/maxInputTokenLen", role.maxInputTokenLen);
  action("/BackendConfig/ScheduleConfig/maxPrefillTokens", role.maxPrefillTokens);
  action(kMaxBatchSize, role.maxBatchSize);
  action("/BackendConfig/ScheduleConfig/maxIterTimes", role.maxIterTimes);
}

/// The same for the typed fields of ModelConfig[0], with pointers that start there.
template <class RoleType, class Action>
void forEachModelField(RoleType& role, const Model& model, Action action) {
  const std::optional<std::string> key = modelKey(model, role.options);

  action("/dp", role.dp);
  action("/cp", role.cp);
  action("/tp", role.tp);
  action("/sp", role.sp);
  action("/moe_ep", role.moeEp);
  action("/pp", role.pp);
  action("/moe_tp", role.moeTp);
  if (!key) {
    return;
  }

  const std::string own = modelPointer(key);
  action(own + "/ep_level", role.epLevel);
  action(own + "/enable_init_routing_cutoff", role.routingCutoff);
  action(own + "/topk_scaling_factor", role.topkScaling);
}

// Writing.

Node listOfOne(Node item) {
  Node list = Node::array();
  list.push(std::move(item));
  return list;
}

Node deviceIdLists(Int devices) {
  return listOfOne(deviceIdList(0, devices));
}

/// The vendor's checker compares this text exactly, with its one space.
Node pluginText(const Node& plugins) {
  const Node& tokens = plugins[kDraftTokens];
  const Origin& origin = tokens.origin.fromUser() ? tokens.origin : plugins.origin;
  if (tokens.isUnknown()) {
    return Node(Node::Kind::Unknown, origin);
  }

  const std::string key = formatted("\"{}\":", kDraftTokens);
  return {replaced(toCompactJson(plugins), key, key + " "), origin};
}

void writeLimits(Node& config, const Role& role) {
  forEachLimit(role, [&](std::string_view pointer, const Count& limit) {
    config.setAt(pointer, limit.node());
  });

  const Count& batchSize = role.maxBatchSize;
  if (batchSize && *batchSize < config.at(kMaxPrefillBatchSize).integer()) {
    config.setAt(kMaxPrefillBatchSize, {*batchSize, batchSize.origin.derived()});
  }
}

/// The devices of one server on one node.
Count worldSizeOf(const Role& role) {
  if (isDistributed(role)) {
    return {1, role.nodesPerInstance.origin};
  }
  return role.devicesPerNode;
}

void writeDevices(Node& config, const Role& role) {
  const bool distributed = isDistributed(role);
  const auto spansNodes = [&](Int nodes) { return nodes > 1 && !distributed; };
  config.setAt(kDeviceIds, following(worldSizeOf(role), deviceIdLists));
  config.setAt(kSeveralNodes, following(role.nodesPerInstance, spansNodes));

  if (role.kind != RoleKind::Mixed) {
    const Node flag(distributed, role.nodesPerInstance.origin.derived());
    config.setAt(kDistributedServer, flag);
    config.setAt(kDistributedSchedule, flag);
  }
}

Node modelConfigOf(const Model& model, const Role& role) {
  Node entry = Node::object({{kModelName, needed(model.servedName)},
                             {kWeightPath, needed(model.path)},
                             {kWorldSize, following(worldSizeOf(role), std::identity())}});
  forEachModelField(role, model, [&](std::string_view pointer, const auto& fact) {
    entry.setAt(pointer, fact.node());
  });

  Node options = role.options;
  if (options[kPluginParams].isObject()) {
    options.set(kPluginParams, pluginText(options[kPluginParams]));
  }
  merge(entry, std::move(options));

  // The longest part is easiest to read at the end.
  entry.set(kModels, entry.take(kModels));
  entry.origin = role.origin;
  return entry;
}

// Reading.

/// Before 3.0, the private keys had passphrases, which a key store protected.
bool hasKeyStore(const Node& config) {
  const Node& server = config.at(kServerConfig);
  return server["kmcKsfMaster"].present() || server["tlsPkPwd"].present();
}

/// The release that the user named, or else the one whose stock file this config was made from.
std::optional<Version> releaseOf(const Deployment& deployment, const Node& config) {
  const bool hasCurrentForm =
      config["EnableDynamicAdjustTimeoutConfig"].present() && !hasKeyStore(config);
  if (!deployment.version() && hasCurrentForm) {
    return deployment.runtime().formatChange.value().release;
  }
  return deployment.version();
}

/// Absent if the config has no such entry.
Node takeModelConfig(Node& config) {
  Node* entry = config.findAt(kModelConfig);
  if (entry == nullptr || !entry->isObject()) {
    return {};
  }
  return std::exchange(*entry, Node::object());
}

void checkModelOptionKeys(Node& options, const Deployment& deployment, Findings& findings) {
  Node* models = options.find(kModels);
  if (models == nullptr) {
    return;
  }

  for (Node& entry : *models) {
    if (entry.isObject()) {
      checkKeys(entry, modelOptionKeys(), entry.key(), deployment, findings);
    }
  }
}

void takeModelFields(const Model& model, Role& role) {
  // A model without a key has no place for these.
  role.epLevel = {};
  role.routingCutoff = {};
  role.topkScaling = {};

  forEachModelField(role, model, [&](std::string_view pointer, auto& fact) {
    fact = std::remove_reference_t<decltype(fact)>(lookUp(role.options, pointer));
    role.options.takeAt(pointer);
  });
}

/// `Unknown` unless the value is a JSON object, or text that holds one.
Node parsePlugins(const Node& text, Findings& findings) {
  constexpr std::size_t kLongest = 1024;

  if (text.isObject() || text.isUnknown()) {
    return text;
  }

  std::string failure;
  if (!text.isString()) {
    failure = "it is " + shown(text);
  } else if (text.text().size() > kLongest) {
    failure = formatted("it is longer than {} characters", kLongest);
  } else if (Node parsed = parseJsonText(text, failure); parsed.isObject()) {
    return parsed;
  }

  const std::string reason = failure.empty() ? "" : ": " + failure;
  findings.add("plugin-params", {text}, "plugin_params must hold a JSON object" + reason);
  return Node(Node::Kind::Unknown, text.origin);
}

/// Turns the text of `plugin_params` into a map, and reads the role's MTP from it.
void readPlugins(Role& role, Findings& findings) {
  role.speculativeTokens = {};
  Node* plugins = role.options.find(kPluginParams);
  if (plugins == nullptr) {
    role.mtp = {false, role.origin.derived()};
    return;
  }

  role.mtp = {false, plugins->origin};
  if (plugins->isString() && plugins->text().empty()) {
    return;
  }

  plugins->become(parsePlugins(*plugins, findings));
  if (!plugins->isObject()) {
    role.mtp.value.reset();
  } else if (hasPlugin(role, "mtp")) {
    role.mtp.value = true;
    role.speculativeTokens = Count((*plugins)[kDraftTokens]);
  }
}

/// The engine chooses a degree that is missing or -1.
void applyEngineDefault(Count& degree, std::optional<Int> engineDefault) {
  constexpr Int kAutomatic = -1;

  if (degree.is(kAutomatic)) {
    degree.value = engineDefault;
  }
  degree.fill(engineDefault);
}

void applyEngineDefaults(Role& role) {
  for (Count* degree : {&role.dp, &role.cp, &role.sp, &role.pp, &role.moeEp}) {
    applyEngineDefault(*degree, 1);
  }
  applyEngineDefault(role.tp, role.devices().value);
  applyEngineDefault(role.moeTp, role.tp.value);
}

}  // namespace

Node deviceIdList(Int first, Int count) {
  Node ids = Node::array();
  for (Int id = first; id < first + count; ++id) {
    ids.push(id);
  }
  return ids;
}

void writeServerConfig(Node& config, const Deployment& deployment, const Role& role) {
  writeLimits(config, role);
  writeDevices(config, role);
  config.setAt(kModelConfigs, listOfOne(modelConfigOf(deployment.model, role)));
}

void takeServerConfig(Node& config, Deployment& deployment, Role& role, Findings& findings) {
  const std::string name = config.key().empty() ? "the file" : config.key();
  checkKeys(config, serverKeys(), name, deployment.runtime(), releaseOf(deployment, config),
            findings);
  forEachLimit(
      role, [&](std::string_view pointer, Count& limit) { limit = Count(config.takeAt(pointer)); });

  role.options = takeModelConfig(config);
  checkModelOptionKeys(role.options, deployment, findings);
  takeModelFields(deployment.model, role);
  readPlugins(role, findings);
  if (!role.options.present()) {
    role.mtp = {};
    return;
  }

  applyEngineDefaults(role);
  if (role.kind != RoleKind::Decode) {
    deployment.model.path = Text(role.options[kWeightPath]);
    deployment.model.servedName = Text(role.options[kModelName]);
  }
}

bool isForOlderRelease(const Deployment& deployment, const Node& config) {
  return deployment.version() ? deployment.hasOlderFormat() : hasKeyStore(config);
}

Int secondsFor(Int tokens) {
  constexpr Int kTokensPerSecond = 20;
  // The largest timeout that the engine accepts.
  constexpr Int kMostSeconds = 65535;

  return std::min(divideRoundingUp(tokens, kTokensPerSecond), kMostSeconds);
}

void allowLongestAnswer(Node& timeout, const Role& role) {
  const Int seconds = secondsFor(role.maxSeqLen.valueOr(0));
  if (seconds > timeout.integer()) {
    timeout.become({seconds, role.maxSeqLen.origin.derived()});
  }
}

}  // namespace moeconf::mindie
