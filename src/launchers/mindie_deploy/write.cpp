// user_config.json and mindie_env.json, for MindIE's Kubernetes deploy script.
#include "document/path.hpp"
#include "launch/completing.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie_deploy {
namespace {

Node mountsFor(const Deployment& deployment, Findings& findings) {
  Node mounts = deployment.mounts.present() ? deployment.mounts : Node::object();
  for (const Node& mount : mounts) {
    if (contains(mount.key(), "$") || contains(mount.text(), "$") ||
        mount.key().starts_with("/var/run/docker.sock")) {
      refuse(mount.origin, "this mount",
             "MindIE, whose deploy script skips paths with $ and the Docker socket",
             "use another path", findings);
    }
  }
  Node decode = mounts;
  const Model& model = deployment.model;
  const auto holdsMap = [&](const Node& mount) { return isUnder(*model.expertMap, mount.text()); };
  if (model.expertMap && model.mount && !isUnder(*model.expertMap, *model.mount) &&
      std::ranges::none_of(mounts, holdsMap)) {
    decode.set(*model.expertMap, {*model.expertMap, model.expertMap.origin.derived()});
  }
  return Node::object({{"ms_controller_mount", mounts},
                       {"ms_coordinator_mount", mounts},
                       {"prefill_server_mount", mounts},
                       {"decode_server_mount", decode}});
}

Node deployConfig(const Deployment& deployment, Findings& findings) {
  Node deploy = Node::object();
  for (const Role& role : deployment.roles) {
    writePodCounts(deploy, podPrefix(role.kind), role);
    deploy.set(formatted("{}_instances_scale_num", podPrefix(role.kind)), 0);
    deploy.set(formatted("{}_distribute_enable", role.name()),
               {mindie::isDistributed(role) ? 1 : 0, role.nodesPerInstance.origin.derived()});
  }
  deploy.set("model_id", "");
  writeJobFacts(deploy, deployment);
  const Text& folder = deployment.deployDir;
  deploy.set("mindie_env_path",
             folder ? Node(joinPath(*folder, "mindie_env.json"), folder.origin) : needed(folder));
  merge(deploy, mindie::defaults(deployment, "deploy"));
  deploy.set("mindie_host_log_path", deployment.logPath.node());
  deploy.set("deploy_mount_path", mountsFor(deployment, findings));
  deploy.set("tls_config", mindie::splitTls(deployment));
  return deploy;
}

Node coordinatorConfig(const Deployment& deployment) {
  Node config = mindie::defaults(deployment, "coordinator");
  config.setAt("/request_limit/max_requests", kMostRequests);
  if (const Count& port = deployment.ports.http) {
    config.setAt("/http_config/predict_port", {std::to_string(*port), port.origin});
  }
  Node& timeout = *config.findAt("/exception_config/infer_timeout");
  for (const Role& role : deployment.roles) {
    const Int seconds = mindie::secondsFor(role.maxSeqLen.valueOr(0));
    if (seconds > timeout.integer()) {
      timeout.become({seconds, role.maxSeqLen.origin.derived()});
    }
  }
  return config;
}

Node userConfig(const Deployment& deployment, const LaunchPlan& plan, Findings& findings) {
  Node config = Node::object({{"version", "v1.0"}});
  config.set("deploy_config", deployConfig(deployment, findings));
  config.set("mindie_ms_controller_config", mindie::defaults(deployment, "controller"));
  config.set("mindie_ms_coordinator_config", coordinatorConfig(deployment));
  for (const Role& role : deployment.roles) {
    config.set(formatted("mindie_server_{}_config", role.name()),
               plan.role(role.kind).config.value().tree);
  }
  return config;
}

Node envConfig(const Deployment& deployment, const LaunchPlan& plan) {
  Node common = mindie::defaults(deployment, "env");
  merge(common, deployment.env);
  // A role can only add to the common section, so a variable that one role unsets has to leave it.
  Node managers = Node::object();
  common.eraseIf([&](const Node& variable) {
    const bool shared = std::ranges::all_of(
        plan.roles, [&](const RolePlan& role) { return role.variables[variable.key()].present(); });
    if (!shared) {
      managers.set(variable.key(), variable);
    }
    return !shared;
  });
  Node config = Node::object({{"version", "1.0.0"},
                              {"mindie_common_env", common},
                              {"mindie_ms_controller_env", managers},
                              {"mindie_ms_coordinator_env", managers}});
  for (const Role& role : deployment.roles) {
    const Node& stock = mindie::defaults(deployment, formatted("{} env", role.name()));
    Node own = plan.role(role.kind).variables;
    own.eraseIf([&](const Node& variable) {
      return !stock[variable.key()].present() && equal(variable, common[variable.key()]);
    });
    config.set(formatted("mindie_server_{}_env", role.name()), std::move(own));
  }
  return config;
}

}  // namespace

Files write(const Deployment& deployment, const LaunchPlan& plan, Findings& findings) {
  Files files;
  files.push_back(
      {std::string(kConfigFile), FileFormat::Json, userConfig(deployment, plan, findings)});
  files.push_back({"mindie_env.json", FileFormat::Json, envConfig(deployment, plan)});
  return files;
}

}  // namespace moeconf::mindie_deploy
