// What a deployment that was read from MindIE's files means, for `import` and `diff`.
#include "document/path.hpp"
#include "engines/common.hpp"
#include "engines/mindie/mindie.hpp"
#include "engines/mindie/server_config.hpp"
#include "engines/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

/// The deploy script skips an entry that holds a `$`, as the vendor's unfilled examples do.
void dropUnfilled(Node& mounts) {
  mounts.eraseIf(
      [](const Node& mount) { return contains(mount.key(), "$") || contains(mount.text(), "$"); });
}

void addSplitKeys(const Deployment& deployment, Node& spec) {
  const Node& deploy = deployment.settings["deploy_config"];
  spec.set("tls", tlsInSpec(deployment, deploy["tls_config"]));
  if (const Count port = countIn(
          deployment.settings.at("/mindie_ms_coordinator_config/http_config/predict_port"))) {
    spec.setAt("/ports/http", *port);
  }
  if (deploy["mindie_host_log_path"].text().starts_with('/')) {
    spec.set("logPath", deploy["mindie_host_log_path"]);
  }
  if (const std::string folder = parentPath(deploy["mindie_env_path"].text()); !folder.empty()) {
    spec.set("deployDir", folder);
  }
  Node mounts = deploy.at("/deploy_mount_path/prefill_server_mount");
  dropUnfilled(mounts);
  const auto absolute = [](const Node& mount) {
    return mount.key().starts_with('/') && mount.text().starts_with('/');
  };
  const auto same = [&](const Node& other) { return equal(other, mounts); };
  if (mounts.size() > 0 && std::ranges::all_of(mounts, absolute) &&
      std::ranges::all_of(deploy["deploy_mount_path"], same)) {
    spec.set("mounts", mounts);
  }
}

}  // namespace

void addSpecKeys(const Deployment& deployment, Node& spec) {
  const Node& settings = deployment.settings;
  const Node& server = settings.at("/mixed/ServerConfig");
  const bool hasKmcKeys = settings.at("/deploy_config/tls_config/kmc_ksf_master").present() ||
                          server["kmcKsfMaster"].present();
  // Any release before 3.0 gives the same files.
  if (hasKmcKeys && !deployment.engineVersion) {
    spec.set("engineVersion", "2.1");
  }
  if (!deployment.isMixed()) {
    addSplitKeys(deployment, spec);
  }
  if (deployment.isMixed()) {
    spec.set("deployDir", deployment.deployDir.node());
  }
  if (server["httpsEnabled"].boolean() == false) {
    spec.set("tls", false);
  }
  const Node& eplb = modelOption(deployment, deployment.roles.back(), "/eplb");
  const std::string& map = eplb["expert_map_file"].text();
  // The key would add a mount for a map that has none.
  const bool mounted =
      deployment.isMixed() || (deployment.model.mount && isUnder(map, *deployment.model.mount)) ||
      settings.at("/deploy_config/deploy_mount_path/decode_server_mount")[map].present();
  if (eplb["level"].integer() == 1 && map.starts_with('/') && mounted) {
    spec.setAt("/model/expertMap", eplb["expert_map_file"]);
  }
}

void keepMeaning(Deployment& deployment) {
  Node& settings = deployment.settings;
  for (Role& role : deployment.roles) {
    const Count step(
        settings.takeAt(formatted("/deploy_config/{}_instances_scale_num", podPrefix(role.kind))));
    if (step && role.instances) {
      role.instances.value = *role.instances + *step;
    }
    role.env.take("NPU_MEMORY_FRACTION");
    if (role.kind == RoleKind::Prefill) {
      role.maxIterTimes = {};
    }
    if (role.options["modelName"].text() == deployment.model.servedName.valueOr("")) {
      role.options.take("modelName");
    }
    if (role.options["modelWeightPath"].text() == deployment.model.path.valueOr("")) {
      role.options.take("modelWeightPath");
    }
    if (role.options.at("/plugin_params/plugin_type").text() == "mtp" &&
        role.options["plugin_params"].size() == 2) {
      role.options.take("plugin_params");
    }
  }
  for (const std::string_view pointer :
       {"/deploy_config/model_id", "/deploy_config/mindie_env_path", "/mixed/Version"}) {
    settings.takeAt(pointer);
  }
  if (Node* mounts = settings.findAt("/deploy_config/deploy_mount_path")) {
    std::ranges::for_each(*mounts, dropUnfilled);
  }
}

}  // namespace moeconf::mindie
