#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// One role as the engine's config.json, which user_config.json holds once for each role.
// A role's `options` are that file's ModelConfig[0] without the typed fields, and with
// `plugin_params` as a map.
namespace moeconf::mindie {

inline constexpr std::string_view kModelConfig = "/BackendConfig/ModelDeployConfig/ModelConfig/0";

/// A section of configs/runtimes/mindie/defaults.json, for this hardware, release and role.
const Node& defaults(const Deployment& deployment, std::string_view section,
                     std::string_view role = {});
/// The engine's own config.json, over which the deploy script merges a role.
const Node& stockConfig(const Deployment& deployment);

/// Writes the role into `config`, which holds the defaults.
void writeServerConfig(Node& config, const Deployment& deployment, const Role& role);
/// Checks the keys of a whole config, and takes the role's fields and options out of it. The role's
/// size is set.
void takeServerConfig(Node& config, Deployment& deployment, Role& role, Findings& findings);

/// The key below `models` under which this model's options go; empty for a model whose key we do
/// not know.
std::string modelKey(const Deployment& deployment, const Node& options);
/// A model's option by JSON Pointer: from `models.<key>`, or else from `llm`.
const Node& modelOption(const Deployment& deployment, const Role& role, std::string_view pointer);
/// MindIE reads `true` and `"true"` alike.
inline bool isOn(const Node& option) {
  return option.isTrue() || (option.isString() && lower(option.text()) == "true");
}
inline bool isSet(const Node& variable) {
  return variable.text() == "1";
}
bool hasPlugin(const Role& role, std::string_view plugin);
/// Most rules describe the atb backend; DeepSeek-V3.2 runs on torch.
inline bool usesTorch(const Role& role) {
  return role.options["backendType"].text() == "torch";
}
/// The vendor's advice is about DeepSeek, which an unknown model may be.
inline bool mayBeDeepSeek(const Deployment& deployment) {
  return !deployment.model.shape || deployment.model.is(ModelFamily::DeepSeek);
}
/// Each of a decode instance's dp ranks is a server of its own, once the instance has several pods.
inline bool isDistributed(const Role& role) {
  return role.kind == RoleKind::Decode && role.nodesPerInstance.above(1);
}

}  // namespace moeconf::mindie
