// The rules on the deploy section of user_config.json, and on the pods that the script starts.
#include "launchers/mindie_deploy/rules.hpp"

#include "document/path.hpp"
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/server_tls.hpp"
#include "launchers/mindie_deploy/tls.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

/// A pod that is not distributed writes these variables into its config when it boots.
constexpr std::array<std::string_view, 7> kOverridingVariables{
    "MINDIE_MAX_SEQ_LEN",       "MINDIE_MAX_ITER_TIMES", "MINDIE_PREFILL_BATCH_SIZE",
    "MINDIE_DECODE_BATCH_SIZE", "MINDIE_MODEL_NAME",     "MINDIE_MODEL_WEIGHT_PATH",
    "MINDIE_INFER_MODE"};

void launchVariables(const Role& role, Findings& findings) {
  if (mindie::isDistributed(role)) {
    return;
  }

  for (const std::string_view name : kOverridingVariables) {
    const Node& variable = role.env[name];
    if (variable.present()) {
      findings.add("launch-variables", {variable},
                   formatted("{} overrides the config when a pod boots, so the checked value is "
                             "not the one that runs",
                             name));
    }
  }
}

void deployPath(const Node& deploy, Findings& findings) {
  const Node& path = deploy[kEnvPathKey];
  if (!path.isString()) {
    return;
  }
  const bool isAccepted = madeOf(path.text(), "_./-") && !contains(normalPath(path.text()), "..");
  if (isAccepted) {
    return;
  }

  findings
      .add("deploy-path", {path},
           formatted("the deploy script refuses the path {}", inQuotes(path.text())))
      .help(
          "use only letters, digits, '_', '.', '/' and '-', and no '..'; in a spec it comes "
          "from deployDir or name");
}

void missingKey(const Node& deploy, Findings& findings) {
  const Node& tls = deploy[kTlsKey];
  const Node& mainSwitch = tls[kTlsSwitchKey];
  if (!mainSwitch.isNull() || tls["ccae_tls_enable"].present()) {
    return;
  }

  findings
      .add("missing-key", {mainSwitch},
           "with tls_enable null, the deploy script needs ccae_tls_enable")
      .help("add \"ccae_tls_enable\": false");
}

void scaleState(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& deploy = deployment.settings[kDeploySection];
  const Count step(deploy[scaleStepKey(role.kind)]);
  if (!step || *step == 0) {
    return;
  }

  const Node& id = deploy[kModelIdKey];
  if (id.isString() && trim(id.text()).empty()) {
    findings
        .add("scale-state", {step},
             "scaling needs the model_id of the running service, which is empty here")
        .help("for a new deployment, set both scale numbers to 0");
    return;
  }

  if (!role.instances) {
    return;
  }
  const Int scaled = *role.instances + *step;
  if (scaled < 1 || scaled > deployment.mostInstances()) {
    findings.add("scale-state", {step},
                 formatted("scaling would leave {} with {} instances; it needs 1 to {}",
                           role.name(), scaled, deployment.mostInstances()));
  }
}

void alreadyDeployed(const Node& deploy, Findings& findings) {
  const Node& id = deploy[kModelIdKey];
  const bool hasId = id.isString() && !trim(id.text()).empty();
  const auto keepsSize = [&](RoleKind role) { return deploy[scaleStepKey(role)].integer() == 0; };
  if (!hasId || !std::ranges::all_of(kPodRoles, keepsSize)) {
    return;
  }

  findings
      .add("already-deployed", {id},
           "this file has been deployed, so the deploy script takes it again only to scale")
      .help("use render --running to scale; empty model_id to deploy anew");
}

std::vector<PortUse> coordinatorPorts(const Node& coordinator) {
  std::vector<PortUse> uses;
  for (const Node& entry : coordinator.at(kHttpConfig)) {
    if (!entry.key().ends_with("_port")) {
      continue;
    }
    if (const Count port = countIn(entry)) {
      uses.push_back({*port, 1, "the coordinator's " + entry.key(), port.origin});
    }
  }
  return uses;
}

/// The controller's port, if it runs in the coordinator's pod.
Count controllerPortInSharedPod(const Node& controller) {
  constexpr Int kStockPort = 1026;

  const Node& mode = controller[kDeployModeKey];
  if (mode.text() != "pd_disaggregation_single_container") {
    return {};
  }

  Count port = countIn(controller.at("/http_server/port"));
  port.fill(kStockPort, mode.origin);
  return port;
}

void portClash(const Node& settings, Findings& findings) {
  std::vector<PortUse> uses = coordinatorPorts(settings[kCoordinatorSection]);
  if (const Count port = controllerPortInSharedPod(settings[kControllerSection])) {
    uses.push_back({*port, 1, "the controller's http_server port", port.origin});
  }
  checkPortClashes(std::move(uses), " in one pod", findings);
}

}  // namespace

void checkRules(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    launchVariables(role, findings);
  }

  // The other rules need a deployment that was read from files.
  const Node& settings = deployment.settings;
  if (!settings.present()) {
    return;
  }

  const Node& deploy = settings[kDeploySection];
  deployPath(deploy, findings);
  missingKey(deploy, findings);
  checkServerTls(deployment, findings);
  for (const Role& role : deployment.roles) {
    scaleState(deployment, role, findings);
  }
  alreadyDeployed(deploy, findings);

  checkCoordinator(deployment, findings);
  portClash(settings, findings);
  for (const Role& role : deployment.roles) {
    checkDistribution(deployment, role, findings);
  }
}

}  // namespace moeconf::mindie_deploy
