#include "runtimes/mindie/server_config.hpp"

#include <map>

#include "catalog/catalog.hpp"
#include "document/json.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "runtimes/mindie/key_tables.hpp"

namespace moeconf::mindie {
namespace {

template <class RoleType, class Action>
void forEachLimit(RoleType& role, Action action) {
  action("/BackendConfig/ModelDeployConfig/maxSeqLen", role.maxSeqLen);
  action("/BackendConfig/ModelDeployConfig/maxInputTokenLen", role.maxInputTokenLen);
  action("/BackendConfig/ScheduleConfig/maxPrefillTokens", role.maxPrefillTokens);
  action("/BackendConfig/ScheduleConfig/maxBatchSize", role.maxBatchSize);
  action("/BackendConfig/ScheduleConfig/maxIterTimes", role.maxIterTimes);
}

/// The typed fields of ModelConfig[0], by JSON Pointer.
template <class RoleType, class Action>
void forEachModelField(RoleType& role, const std::string& key, Action action) {
  action("/dp", role.dp);
  action("/cp", role.cp);
  action("/tp", role.tp);
  action("/sp", role.sp);
  action("/moe_ep", role.moeEp);
  action("/pp", role.pp);
  action("/moe_tp", role.moeTp);
  if (key.empty()) {
    return;
  }
  const std::string model = "/models" + pointerToken(key);
  action(model + "/ep_level", role.epLevel);
  action(model + "/enable_init_routing_cutoff", role.routingCutoff);
  action(model + "/topk_scaling_factor", role.topkScaling);
}

std::string_view releaseLayer(const Deployment& deployment) {
  return deployment.before({3, 0}) ? "before 3.0" : "since 3.0";
}

Node deviceIds(Int count) {
  Node ids = Node::array();
  for (Int id = 0; id < count; ++id) {
    ids.push(id);
  }
  return Node::array({ids});
}

/// The vendor's checker compares this text exactly, with its one space.
Node pluginText(const Node& plugins) {
  if (!plugins.isObject()) {
    return plugins;
  }
  const Node& tokens = plugins["num_speculative_tokens"];
  const Origin& origin = tokens.origin.fromUser() ? tokens.origin : plugins.origin;
  if (tokens.isUnknown()) {
    return Node(Node::Kind::Unknown, origin);
  }
  return {replaced(toCompactJson(plugins),
                   "\"num_speculative_tokens\":", "\"num_speculative_tokens\": "),
          origin};
}

void readPlugins(Role& role, Findings& findings) {
  constexpr std::size_t kLongest = 1024;
  Node* plugins = role.options.find("plugin_params");
  role.mtp = {false, plugins != nullptr ? plugins->origin : role.origin.derived()};
  role.speculativeTokens = {};
  if (plugins == nullptr || (plugins->isString() && plugins->text().empty())) {
    return;
  }
  std::string failure =
      plugins->text().size() > kLongest ? "it is longer than 1024 characters" : "";
  Node parsed = plugins->isString() && failure.empty() ? parseJsonText(*plugins, failure) : Node();
  if (plugins->isString() && !parsed.isObject()) {
    findings.add("plugin-params", {*plugins},
                 "plugin_params must hold a JSON object" + (failure.empty() ? "" : ": " + failure));
  }
  plugins->become(parsed.isObject() ? std::move(parsed)
                                    : Node(Node::Kind::Unknown, plugins->origin));
  role.mtp.value = plugins->isObject() ? std::optional(hasPlugin(role, "mtp")) : std::nullopt;
  if (role.mtp.is(true)) {
    role.speculativeTokens = Count((*plugins)["num_speculative_tokens"]);
  }
}

}  // namespace

const Node& defaults(const Deployment& deployment, std::string_view section,
                     std::string_view role) {
  const std::string_view generation = deployment.hardware->generation;
  const std::string_view release = releaseLayer(deployment);
  // There are a few dozen combinations, and every spec asks for most of its own several times.
  thread_local std::map<std::string, Node> merged;
  Node& values = merged[formatted("{}/{}/{}/{}", generation, release, role, section)];
  if (values.present()) {
    return values;
  }
  const Node& file = builtIn("runtimes/mindie/defaults.json");
  const Words layers{"all", generation, release};
  values = layered(file, layers, section);
  if (!role.empty()) {
    merge(values, layered(file, layers, formatted("{} {}", role, section)));
  }
  return values;
}

const Node& stockConfig(const Deployment& deployment) {
  const auto config = [](std::string_view release) {
    return layered(builtIn("runtimes/mindie/server.json"), {"all", release}, "config");
  };
  if (deployment.before({3, 0})) {
    static const Node kOlder = config("before 3.0");
    return kOlder;
  }
  static const Node kCurrent = config("since 3.0");
  return kCurrent;
}

std::string modelKey(const Deployment& deployment, const Node& options) {
  const Model& model = deployment.model;
  std::string expected = model.is(ModelFamily::QwenMoe)
                             ? "qwen_moe"
                             : (model.is(ModelFamily::Other) ? "" : "deepseekv2");
  const Node& models = options["models"];
  const auto first =
      std::ranges::find_if(models, [](const Node& entry) { return entry.isObject(); });
  return models[expected].isObject() || first == models.end() ? expected : first->key();
}

const Node& modelOption(const Deployment& deployment, const Role& role, std::string_view pointer) {
  const Node& models = role.options["models"];
  const Node& own =
      models.isUnknown() ? models : lookUp(models[modelKey(deployment, role.options)], pointer);
  return own.present() ? own : lookUp(role.options["llm"], pointer);
}

bool hasPlugin(const Role& role, std::string_view plugin) {
  return holds(split(role.options.at("/plugin_params/plugin_type").text(), ", "), plugin);
}

void writeServerConfig(Node& config, const Deployment& deployment, const Role& role) {
  forEachLimit(role, [&](std::string_view pointer, const Count& limit) {
    config.setAt(pointer, limit.node());
  });
  Node& backend = *config.find("BackendConfig");
  Node& prefillBatch = *backend.findAt("/ScheduleConfig/maxPrefillBatchSize");
  if (role.maxBatchSize && *role.maxBatchSize < prefillBatch.integer()) {
    prefillBatch.become({*role.maxBatchSize, role.maxBatchSize.origin.derived()});
  }

  const bool distributed = isDistributed(role);
  const Count worldSize =
      distributed ? Count(1, role.nodesPerInstance.origin) : role.devicesPerNode;
  backend.set("npuDeviceIds", following(worldSize, deviceIds));
  backend.set("multiNodesInferEnabled", following(role.nodesPerInstance, [&](Int nodes) {
                return nodes > 1 && !distributed;
              }));
  if (role.kind != RoleKind::Mixed) {
    const Node flag(distributed, role.nodesPerInstance.origin.derived());
    config.setAt("/ServerConfig/distDPServerEnabled", flag);
    backend.setAt("/ScheduleConfig/distributedEnable", flag);
  }

  Node model = Node::object({{"modelName", needed(deployment.model.servedName)},
                             {"modelWeightPath", needed(deployment.model.path)},
                             {"worldSize", following(worldSize, std::identity())}});
  const std::string key = modelKey(deployment, role.options);
  Node options = role.options;
  options.set("plugin_params", pluginText(options["plugin_params"]));
  forEachModelField(role, key, [&](std::string_view pointer, const auto& fact) {
    model.setAt(pointer, fact.node());
  });
  merge(model, std::move(options));
  model.set("models", model.take("models"));  // The long part reads best last.
  model.origin = role.origin;
  backend.setAt("/ModelDeployConfig/ModelConfig", Node::array({std::move(model)}));
}

void takeServerConfig(Node& config, Deployment& deployment, Role& role, Findings& findings) {
  checkKeys(config, serverKeys(), config.key().empty() ? "the file" : config.key(), deployment,
            findings);
  forEachLimit(
      role, [&](std::string_view pointer, Count& limit) { limit = Count(config.takeAt(pointer)); });
  Node* model = config.findAt(kModelConfig);
  role.options =
      model != nullptr && model->isObject() ? std::exchange(*model, Node::object()) : Node();
  if (Node* models = role.options.find("models")) {
    for (Node& options : *models) {
      if (options.isObject()) {
        checkKeys(options, modelOptionKeys(), options.key(), deployment, findings);
      }
    }
  }
  const std::string key = modelKey(deployment, role.options);
  role.epLevel = {};
  role.routingCutoff = {};
  role.topkScaling = {};
  forEachModelField(role, key, [&]<class T>(std::string_view pointer, Fact<T>& fact) {
    const Node value = lookUp(role.options, pointer);
    role.options.takeAt(pointer);
    fact = Fact<T>(value);
    if constexpr (std::is_same_v<T, bool>) {
      if (value.isString()) {
        fact.value = isOn(value);
      }
    }
  });
  readPlugins(role, findings);
  if (!role.options.present()) {
    role.mtp = {};
    return;
  }
  const auto settle = [](Count& degree, std::optional<Int> engineDefault) {
    if (degree.is(-1)) {
      degree.value = engineDefault;
    }
    degree.fill(engineDefault);
  };
  for (Count* degree : {&role.dp, &role.cp, &role.sp, &role.pp, &role.moeEp}) {
    settle(*degree, 1);
  }
  settle(role.tp, role.devices().value);
  settle(role.moeTp, role.tp.value);
  if (role.kind == RoleKind::Decode) {
    return;
  }
  deployment.model.path = Text(role.options["modelWeightPath"]);
  deployment.model.servedName = Text(role.options["modelName"]);
}

}  // namespace moeconf::mindie
