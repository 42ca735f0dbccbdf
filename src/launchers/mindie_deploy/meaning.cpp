// What the deploy script's own keys mean, for `import` and `diff`.
#include "document/path.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie_deploy {
namespace {

/// The deploy script skips an entry that holds a `$`, as the vendor's unfilled examples do.
void dropUnfilled(Node& mounts) {
  mounts.eraseIf(
      [](const Node& mount) { return contains(mount.key(), "$") || contains(mount.text(), "$"); });
}

}  // namespace

void addSpecKeys(const Deployment& deployment, Node& spec) {
  const Node& deploy = deployment.settings["deploy_config"];
  spec.set("tls", mindie::tlsInSpec(deployment, deploy["tls_config"]));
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

void keepMeaning(Deployment& deployment) {
  Node& settings = deployment.settings;
  for (Role& role : deployment.roles) {
    const Count step(
        settings.takeAt(formatted("/deploy_config/{}_instances_scale_num", podPrefix(role.kind))));
    if (step && role.instances) {
      role.instances.value = *role.instances + *step;
    }
  }

  settings.takeAt("/deploy_config/model_id");
  settings.takeAt("/deploy_config/mindie_env_path");
  if (Node* mounts = settings.findAt("/deploy_config/deploy_mount_path")) {
    std::ranges::for_each(*mounts, dropUnfilled);
  }

  for (const std::string_view part : {"/env/controller", "/env/coordinator"}) {
    const Node& variables = settings.at(part);
    settings.setAt(part,
                   variables.present() ? variablesAsText(variables) : Node(Node::Kind::Unknown));
  }
}

}  // namespace moeconf::mindie_deploy
