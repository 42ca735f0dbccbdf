// What a deployment that was read from MindIE's files means, for `import` and `diff`.
#include "document/path.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

void addMixedSpecKeys(const Deployment& deployment, Node& spec) {
  const Node& config = configOf(deployment, deployment.roles.front());
  if (config.at("/ServerConfig/kmcKsfMaster").present()) {
    assumeOlderRelease(deployment, spec);
  }

  spec.set("deployDir", deployment.deployDir.node());
  if (config.at(kHttpsEnabled).boolean() == false) {
    spec.set("tls", false);
  }
}

bool isMounted(const std::string& path, const Model& model, const Role& role) {
  const bool isWithWeights = model.mount && isUnder(path, *model.mount);
  return isWithWeights || role.paths.mounts[path].present();
}

void addExpertMap(const Deployment& deployment, Node& spec) {
  const Role& role = deployment.roles.back();
  const ModelOptions options(deployment.model, role);
  const Node& eplb = options.at(kEplb);
  const Node& map = eplb["expert_map_file"];
  if (eplb["level"].integer() != kEplbByMap || !map.text().starts_with('/')) {
    return;
  }

  // For a map that has no mount, the spec's key would make the launcher add one.
  const bool wouldAddMount =
      deployment.launcher().startsContainers && !isMounted(map.text(), deployment.model, role);
  if (!wouldAddMount) {
    spec.setAt("/model/expertMap", map);
  }
}

void removeIfEqual(Node& options, std::string_view key, const Text& field) {
  if (options[key].text() == field.valueOr("")) {
    options.take(key);
  }
}

/// Whether the map holds no more than `MTP` and `speculativeTokens` say.
bool holdsOnlyMtp(const Node& plugins) {
  return plugins[kPluginType].text() == "mtp" && plugins.size() == 2;
}

void keepRoleMeaning(Role& role, const Model& model) {
  role.env.take(kFractionVariable);
  if (role.kind == RoleKind::Prefill) {
    role.maxIterTimes = {};
  }

  removeIfEqual(role.options, kModelName, model.servedName);
  removeIfEqual(role.options, kWeightPath, model.path);
  if (holdsOnlyMtp(role.options[kPluginParams])) {
    role.options.take(kPluginParams);
  }
}

}  // namespace

void assumeOlderRelease(const Deployment& deployment, Node& spec) {
  // Any release before 3.0 gives the same files.
  if (!deployment.engineVersion) {
    spec.set("engineVersion", "2.1");
  }
}

void addSpecKeys(const Deployment& deployment, Node& spec) {
  if (deployment.isMixed()) {
    addMixedSpecKeys(deployment, spec);
  }
  addExpertMap(deployment, spec);
}

void keepMeaning(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    keepRoleMeaning(role, deployment.model);
  }
  deployment.settings.takeAt("/mixed/Version");
}

}  // namespace moeconf::mindie
