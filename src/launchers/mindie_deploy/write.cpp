// Writes user_config.json and mindie_env.json.
#include "document/path.hpp"
#include "launch/completing.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "launchers/mindie_deploy/tls.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

// user_config.json.

void refuseSkippedMounts(const Node& mounts, Findings& findings) {
  for (const Node& mount : mounts) {
    if (isUnfilledMount(mount) || mount.key().starts_with("/var/run/docker.sock")) {
      refuse(mount.origin, "this mount",
             "MindIE, whose deploy script skips paths with $ and the Docker socket",
             "use another path", findings);
    }
  }
}

bool expertMapNeedsMount(const Model& model, const Node& mounts) {
  if (!model.expertMap || !model.mount) {
    return false;
  }

  const auto holdsMap = [&](const Node& mount) { return isUnder(*model.expertMap, mount.text()); };
  return !isUnder(*model.expertMap, *model.mount) && std::ranges::none_of(mounts, holdsMap);
}

Node podMounts(const Deployment& deployment) {
  const Node mounts = deployment.mounts.present() ? deployment.mounts : Node::object();

  Node decodeMounts = mounts;
  if (expertMapNeedsMount(deployment.model, mounts)) {
    const Text& map = deployment.model.expertMap;
    decodeMounts.set(*map, {*map, map.origin.derived()});
  }

  return Node::object({{"ms_controller_mount", mounts},
                       {"ms_coordinator_mount", mounts},
                       {serverMountsKey(RoleKind::Prefill), mounts},
                       {serverMountsKey(RoleKind::Decode), std::move(decodeMounts)}});
}

Node envFilePath(const Text& deployDir) {
  if (!deployDir) {
    return needed(deployDir);
  }
  return {joinPath(*deployDir, std::string(kEnvFile)), deployDir.origin};
}

Node deployConfig(const Deployment& deployment) {
  Node deploy = Node::object();
  for (const Role& role : deployment.roles) {
    const int distributed = mindie::isDistributed(role) ? 1 : 0;
    writePodCounts(deploy, podPrefix(role.kind), role);
    deploy.set(scaleStepKey(role.kind), 0);
    deploy.set(distributeKey(role.kind), {distributed, role.nodesPerInstance.origin.derived()});
  }

  deploy.set(kModelIdKey, "");
  writeJobFacts(deploy, deployment);
  deploy.set(kEnvPathKey, envFilePath(deployment.deployDir));

  merge(deploy, scriptDefaults(deployment).section("deploy"));
  deploy.set(kHostLogPathKey, deployment.logPath.node());
  deploy.set(kMountsKey, podMounts(deployment));
  deploy.set(kTlsKey, tlsConfigOf(deployment));
  return deploy;
}

Node coordinatorConfig(const Deployment& deployment) {
  Node config = scriptDefaults(deployment).section("coordinator");
  config.setAt(kMaxRequests, kMostRequests);
  if (const Count& port = deployment.ports.http) {
    config.setAt(kPredictPort, {std::to_string(*port), port.origin});
  }

  for (const Role& role : deployment.roles) {
    mindie::allowLongestAnswer(*config.findAt(kInferTimeout), role);
  }
  return config;
}

Node userConfig(const Deployment& deployment, const LaunchPlan& plan) {
  Node config =
      Node::object({{"version", "v1.0"},
                    {kDeploySection, deployConfig(deployment)},
                    {kControllerSection, scriptDefaults(deployment).section("controller")},
                    {kCoordinatorSection, coordinatorConfig(deployment)}});
  for (const RolePlan& role : plan.roles) {
    config.set(serverSection(role.kind), role.config.value().tree);
  }
  return config;
}

// mindie_env.json.

/// A role's section can only add to the common one. So a variable that one role unsets must leave
/// the common section, and the managers get it in their own sections. Returns those variables.
Node takeUnsharedVariables(Node& common, const LaunchPlan& plan) {
  Node unshared = Node::object();
  common.eraseIf([&](const Node& variable) {
    const auto hasIt = [&](const RolePlan& role) {
      return role.variables[variable.key()].present();
    };
    if (std::ranges::all_of(plan.roles, hasIt)) {
      return false;
    }
    unshared.set(variable.key(), variable);
    return true;
  });
  return unshared;
}

/// The variables that the vendor lists for this role, and those that differ from the common ones.
Node ownVariables(const RolePlan& role, const Node& common, const mindie::Defaults& defaults) {
  const std::string vendorsSection = mindie::roleSection(role.kind, "env");

  Node own = role.variables;
  own.eraseIf([&](const Node& variable) {
    return equal(variable, common[variable.key()]) &&
           !defaults.value(vendorsSection, pointerToken(variable.key())).present();
  });
  return own;
}

Node envConfig(const Deployment& deployment, const LaunchPlan& plan) {
  const mindie::Defaults defaults = mindie::runtimeDefaults(deployment);
  Node common = defaults.section("env");
  merge(common, deployment.env);
  const Node managerVariables = takeUnsharedVariables(common, plan);

  Node config = Node::object({{"version", "1.0.0"}, {kCommonEnvSection, std::move(common)}});
  for (const Manager& manager : kManagers) {
    config.set(manager.envSection, managerVariables);
  }
  for (const RolePlan& role : plan.roles) {
    Node own = ownVariables(role, config[kCommonEnvSection], defaults);
    config.set(serverEnvSection(role.kind), std::move(own));
  }
  return config;
}

}  // namespace

Files write(const Deployment& deployment, const LaunchPlan& plan, Findings& findings) {
  refuseSkippedMounts(deployment.mounts, findings);

  Files files;
  files.push_back({.path = std::string(kConfigFile), .tree = userConfig(deployment, plan)});
  files.push_back({.path = std::string(kEnvFile), .tree = envConfig(deployment, plan)});
  return files;
}

}  // namespace moeconf::mindie_deploy
