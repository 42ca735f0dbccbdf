// What a deployment that was read from MindIE's files means, for `import` and `diff`.
#include "document/path.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie {

void addSpecKeys(const Deployment& deployment, Node& spec) {
  const Node& settings = deployment.settings;
  const Node& server = settings.at("/mixed/ServerConfig");
  const bool hasKmcKeys = settings.at("/deploy_config/tls_config/kmc_ksf_master").present() ||
                          server["kmcKsfMaster"].present();
  // Any release before 3.0 gives the same files.
  if (hasKmcKeys && !deployment.engineVersion) {
    spec.set("engineVersion", "2.1");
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
  for (Role& role : deployment.roles) {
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
  deployment.settings.takeAt("/mixed/Version");
}

}  // namespace moeconf::mindie
