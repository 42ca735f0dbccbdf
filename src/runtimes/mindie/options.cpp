#include "runtimes/mindie/options.hpp"

#include "rules/keys.hpp"

namespace moeconf::mindie {
namespace {

std::optional<std::string_view> usualModelKey(const Model& model) {
  if (model.is(ModelCode::QwenMoe)) {
    return "qwen_moe";
  }
  if (model.isUnlikeDeepSeek()) {
    return std::nullopt;
  }
  return kDeepSeekKey;
}

/// `Unknown` if `models` is, so that every option is unknown too.
const Node& ownOptions(const Model& model, const Node& options) {
  const Node& models = options[kModels];
  if (models.isUnknown()) {
    return models;
  }
  return models[modelKey(model, options).value_or("")];
}

}  // namespace

std::optional<std::string> modelKey(const Model& model, const Node& options) {
  const Node& models = options[kModels];
  std::string key(usualModelKey(model).value_or(""));

  // The user may have put the options under another key.
  const auto firstMap = std::ranges::find_if(models, &Node::isObject);
  if (!models[key].isObject() && firstMap != models.end()) {
    key = firstMap->key();
  }

  if (key.empty()) {
    return std::nullopt;
  }
  return key;
}

std::string modelPointer(std::optional<std::string_view> key) {
  return key ? "/models" + pointerToken(*key) : "/llm";
}

ModelOptions::ModelOptions(const Model& model, const Role& role)
    : own_(ownOptions(model, role.options)), general_(role.options["llm"]) {}

const Node& ModelOptions::at(std::string_view pointer) const {
  const Node& own = lookUp(own_, pointer);
  return own.present() ? own : lookUp(general_, pointer);
}

const Node& ModelOptions::parallel(std::string_view key) const {
  return at(formatted("{}/{}", kParallelOptions, key));
}

std::vector<std::string_view> pluginNames(const Node& plugins) {
  return split(plugins[kPluginType].text(), ", ");
}

bool hasPlugin(const Role& role, std::string_view plugin) {
  return holds(pluginNames(role.options[kPluginParams]), plugin);
}

}  // namespace moeconf::mindie
