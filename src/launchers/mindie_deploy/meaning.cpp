// What the deploy script's own keys mean, for `import` and `diff`.
#include "document/path.hpp"
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "launchers/mindie_deploy/tls.hpp"
#include "runtimes/mindie/mindie.hpp"

namespace moeconf::mindie_deploy {
namespace {

bool isAbsoluteMount(const Node& mount) {
  return mount.key().starts_with('/') && mount.text().starts_with('/');
}

/// The spec's `mounts` go to every pod, so this is absent unless all pods have the same.
Node mountsInSpec(const Node& mountsByPod) {
  Node mounts = mountsByPod[serverMountsKey(RoleKind::Prefill)];
  mounts.eraseIf(isUnfilledMount);
  if (mounts.size() == 0 || !std::ranges::all_of(mounts, isAbsoluteMount)) {
    return {};
  }

  const auto hasTheSame = [&](const Node& podMounts) { return equal(podMounts, mounts); };
  if (!std::ranges::all_of(mountsByPod, hasTheSame)) {
    return {};
  }
  return mounts;
}

/// Counts a scale step that is still to be taken, and removes the rest of the service's state.
void keepDeployMeaning(Node& deploy, std::vector<Role>& roles) {
  for (Role& role : roles) {
    const Count step(deploy.take(scaleStepKey(role.kind)));
    if (step && role.instances) {
      role.instances.value = *role.instances + *step;
    }
  }

  deploy.take(kModelIdKey);
  deploy.take(kEnvPathKey);
  if (Node* mountsByPod = deploy.find(kMountsKey)) {
    for (Node& mounts : *mountsByPod) {
      mounts.eraseIf(isUnfilledMount);
    }
  }
}

}  // namespace

void addSpecKeys(const Deployment& deployment, Node& spec) {
  const Node& deploy = deployment.settings[kDeploySection];
  const Node& tls = deploy[kTlsKey];
  if (tls["kmc_ksf_master"].present()) {
    mindie::assumeOlderRelease(deployment, spec);
  }
  spec.set("tls", tlsInSpec(deployment, tls));

  if (const Count port = countIn(deployment.settings[kCoordinatorSection].at(kPredictPort))) {
    spec.setAt("/ports/http", *port);
  }

  const Node& logPath = deploy[kHostLogPathKey];
  if (logPath.text().starts_with('/')) {
    spec.set("logPath", logPath);
  }

  const std::string folder = parentPath(deploy[kEnvPathKey].text());
  if (!folder.empty()) {
    spec.set("deployDir", folder);
  }

  spec.set("mounts", mountsInSpec(deploy[kMountsKey]));
}

void keepMeaning(Deployment& deployment) {
  Node& settings = deployment.settings;
  if (Node* deploy = settings.find(kDeploySection)) {
    keepDeployMeaning(*deploy, deployment.roles);
  }

  for (const Manager& manager : kManagers) {
    const Node& variables = settings.at(manager.variablesPointer);
    settings.setAt(manager.variablesPointer,
                   variables.present() ? variablesAsText(variables) : Node(Node::Kind::Unknown));
  }
}

}  // namespace moeconf::mindie_deploy
