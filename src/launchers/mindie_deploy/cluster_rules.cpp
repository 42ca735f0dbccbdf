// What only a prefill/decode deployment has: the deploy script, the controller and the coordinator.
#include "document/path.hpp"
#include "launchers/mindie_deploy/mindie_deploy.hpp"
#include "rules/keys.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

void checkPaths(const Node& deploy, Findings& findings) {
  const Node& path = deploy["mindie_env_path"];
  if (path.isString() &&
      (!madeOf(path.text(), "_./-") || contains(normalPath(path.text()), ".."))) {
    findings
        .add("deploy-path", {path},
             formatted("the deploy script refuses the path {}", inQuotes(path.text())))
        .help(
            "use only letters, digits, '_', '.', '/' and '-', and no '..'; in a spec it comes from "
            "deployDir "
            "or name");
  }
  const Node& tls = deploy["tls_config"];
  if (tls["tls_enable"].isNull() && !tls["ccae_tls_enable"].present()) {
    findings
        .add("missing-key", {tls["tls_enable"]},
             "with tls_enable null, the deploy script needs ccae_tls_enable")
        .help("add \"ccae_tls_enable\": false");
  }
}

void checkScaling(const Deployment& deployment, const Node& deploy, Findings& findings) {
  const Node& id = deploy["model_id"];
  bool known = id.isString();
  bool scales = false;
  for (const Role& role : deployment.roles) {
    const Count step(deploy[formatted("{}_instances_scale_num", podPrefix(role.kind))]);
    known = known && step;
    if (!step || *step == 0) {
      continue;
    }
    scales = true;
    if (id.isString() && trim(id.text()).empty()) {
      findings
          .add("scale-state", {step},
               "scaling needs the model_id of the running service, which is empty here")
          .help("for a new deployment, set both scale numbers to 0");
    } else if (role.instances && (*role.instances + *step < 1 ||
                                  *role.instances + *step > deployment.mostInstances())) {
      findings.add("scale-state", {step},
                   formatted("scaling would leave {} with {} instances; it needs 1 to {}",
                             role.name(), *role.instances + *step, deployment.mostInstances()));
    }
  }
  if (known && !scales && !trim(id.text()).empty()) {
    findings
        .add("already-deployed", {id},
             "this file has been deployed, so the deploy script takes it again only to scale")
        .help("use render --running to scale; empty model_id to deploy anew");
  }
}

void checkCoordinator(const Deployment& deployment, const Node& coordinator, Findings& findings) {
  constexpr Int kStockRequests = 10000;
  constexpr Int kHeadroom = 1000;
  constexpr Int kStockTimeout = 600;
  const auto orStock = [&](std::string_view pointer, Int stock) {
    Count value(lookUp(coordinator, pointer));
    value.fill(stock);
    return value;
  };
  const Count requests = orStock("/request_limit/max_requests", kStockRequests);
  const Count body = orStock("/request_limit/body_limit", 1);
  const Count perNode = orStock("/request_limit/single_node_max_requests", kHeadroom);
  if (product({requests, body}).above(kMostRequests)) {
    findings
        .add("coordinator-memory", body.above(1) ? Suspects{body, requests} : Suspects{requests},
             formatted("max_requests {} × body_limit {} MiB × 1.2 is more than the coordinator's "
                       "stock 12 GiB",
                       *requests, *body))
        .help(formatted("set max_requests to {} or less, unless you have raised the coordinator's "
                        "memory request",
                        kMostRequests / *body));
  }
  const Count& instances = deployment.roles.front().instances;
  if (requests && perNode && instances && body) {
    // From three instances on, the advice exceeds what the coordinator's memory allows.
    const Int advised = std::min(*perNode * *instances + kHeadroom, kMostRequests / *body);
    if (*requests < advised) {
      findings
          .add("request-limit", {requests},
               formatted("max_requests {} is low for {} of {} requests each", *requests,
                         counted(*instances, "prefill instance"), *perNode))
          .help(formatted("set it to {}", advised));
    }
  }
  const Count& length = deployment.roles.back().maxSeqLen;
  const Count answer = orStock("/exception_config/infer_timeout", kStockTimeout);
  const Count firstToken = orStock("/exception_config/first_token_timeout", kStockTimeout);
  // 0 means no limit.
  if (length && answer.above(0) && *answer < mindie::secondsFor(*length)) {
    findings
        .add("timeouts", {answer, length},
             formatted("infer_timeout is {} s, but an answer of {} tokens may take {} s", *answer,
                       *length, mindie::secondsFor(*length)))
        .help(formatted("set it to {}", mindie::secondsFor(*length)));
  }
  if (firstToken.above(0) && *firstToken < kStockTimeout) {
    findings.add(
        "timeouts", {firstToken},
        formatted("first_token_timeout is {} s; the vendor advises 600 or more", *firstToken));
  }
}

void checkPodPorts(const Node& settings, Findings& findings) {
  constexpr Int kStockControllerPort = 1026;
  const Node& controller = settings["mindie_ms_controller_config"];
  std::vector<PortUse> uses;
  for (const Node& entry : settings.at("/mindie_ms_coordinator_config/http_config")) {
    const Count port = entry.key().ends_with("_port") ? countIn(entry) : Count();
    if (port) {
      uses.push_back({*port, 1, "the coordinator's " + entry.key(), port.origin});
    }
  }
  if (controller["deploy_mode"].text() == "pd_disaggregation_single_container") {
    Count port = countIn(controller.at("/http_server/port"));
    port.fill(kStockControllerPort, controller["deploy_mode"].origin);
    if (port) {
      uses.push_back({*port, 1, "the controller's http_server port", port.origin});
    }
  }
  checkPortClashes(std::move(uses), " in one pod", findings);
}

void checkDistribution(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& config = deployment.settings[role.name()];
  if (!config.present()) {
    return;
  }
  const Node& deployed =
      deployment.settings["deploy_config"][formatted("{}_distribute_enable", role.name())];
  const std::vector<const Node*> flags{
      &deployed, &lookUp(config, "/ServerConfig/distDPServerEnabled"),
      &lookUp(config, "/BackendConfig/ScheduleConfig/distributedEnable")};
  const auto isUp = [](const Node* flag) { return flag->isTrue() || flag->integer() == 1; };
  if (!deployed.integer() || std::ranges::any_of(flags, &Node::isUnknown)) {
    return;
  }
  const bool distributed = std::ranges::count_if(flags, isUp) >= 2;
  for (const Node* flag : flags) {
    if (isUp(flag) == distributed) {
      continue;
    }
    findings
        .add("distributed-flags",
             {flag->present() ? *flag : config.at("/BackendConfig/ScheduleConfig"),
              role.origin.derived()},
             formatted("{0} has {0}_distribute_enable, distDPServerEnabled and distributedEnable "
                       "in disagreement",
                       role.name()))
        .help("turn all three on for a decode instance of several pods, and off otherwise");
  }
  const Node& several = config.at("/BackendConfig/multiNodesInferEnabled");
  const bool wanted = role.nodesPerInstance.above(1) && !distributed;
  if (several.boolean() && layoutHolds(deployment, role) && several.isTrue() != wanted) {
    findings.add("distributed-flags", {several, role.nodesPerInstance},
                 formatted("{} should have multiNodesInferEnabled {}", role.name(), wanted));
  }
  const Node& mode = config.at("/ServerConfig/inferMode");
  if (mode.text() == "standard" &&
      deployment.settings.at("/mindie_ms_controller_config/deploy_mode").text() == "pd_separate") {
    findings.add(
        "distributed-flags", {mode, role.origin.derived()},
        formatted("{} has inferMode standard, but a prefill/decode split needs dmi", role.name()));
  }
  if (role.kind != RoleKind::Decode || distributed) {
    return;
  }
  for (const Node& variable : role.env) {
    const bool deliberate = variable.origin.standing > Standing::Usual && variable.isScalar();
    if (!deliberate || variable.text() == deployment.roles.front().env[variable.key()].text()) {
      continue;
    }
    findings
        .add("distributed-flags", {variable},
             formatted("decode is not distributed, so its pods boot with the prefill environment "
                       "and miss this {}",
                       variable.key()))
        .help("set it for both roles");
  }
}

}  // namespace

void checkCluster(const Deployment& deployment, Findings& findings) {
  const Node& settings = deployment.settings;
  if (!settings.present()) {
    return;
  }
  checkPaths(settings["deploy_config"], findings);
  checkScaling(deployment, settings["deploy_config"], findings);
  if (settings.at("/mindie_ms_coordinator_config/http_config").isObject()) {
    checkCoordinator(deployment, settings["mindie_ms_coordinator_config"], findings);
  }
  checkPodPorts(settings, findings);
  for (const Role& role : deployment.roles) {
    checkDistribution(deployment, role, findings);
  }
}

}  // namespace moeconf::mindie_deploy
