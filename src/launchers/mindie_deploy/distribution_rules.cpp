// The rule `distributed-flags`: the deploy script and the servers must agree on whether each dp
// rank of a role is a server of its own.
#include "launchers/mindie_deploy/layout.hpp"
#include "launchers/mindie_deploy/rules.hpp"
#include "rules/keys.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie_deploy {
namespace {

/// The deploy script's switch is 0 or 1, and the server's two are booleans.
bool isSwitchedOn(const Node* flag) {
  return flag->isTrue() || flag->integer() == 1;
}

/// The three switches that say the same thing.
using DistributionSwitches = std::array<const Node*, 3>;

void distributedFlagsDisagree(const DistributionSwitches& switches, bool distributed,
                              const Role& role, const Node& config, Findings& findings) {
  for (const Node* flag : switches) {
    if (isSwitchedOn(flag) == distributed) {
      continue;
    }

    const Node& place = flag->present() ? *flag : config.at(mindie::kScheduleConfig);
    findings
        .add("distributed-flags", {place, role.origin.derived()},
             formatted("{0} has {0}_distribute_enable, distDPServerEnabled and distributedEnable "
                       "in disagreement",
                       role.name()))
        .help("turn all three on for a decode instance of several pods, and off otherwise");
  }
}

void distributedFlagsOfNodes(const Deployment& deployment, const Role& role, bool distributed,
                             Findings& findings) {
  const Node& severalNodes = mindie::configOf(deployment, role).at(mindie::kSeveralNodes);
  const bool wanted = role.nodesPerInstance.above(1) && !distributed;
  if (!severalNodes.boolean() || severalNodes.isTrue() == wanted) {
    return;
  }
  if (!layoutHolds(deployment, role)) {
    return;
  }

  findings.add("distributed-flags", {severalNodes, role.nodesPerInstance},
               formatted("{} should have multiNodesInferEnabled {}", role.name(), wanted));
}

void distributedFlagsOfMode(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& mode = mindie::configOf(deployment, role).at("/ServerConfig/inferMode");
  const Node& controllerMode = deployment.settings[kControllerSection][kDeployModeKey];
  if (mode.text() != "standard" || controllerMode.text() != "pd_separate") {
    return;
  }

  findings.add(
      "distributed-flags", {mode, role.origin.derived()},
      formatted("{} has inferMode standard, but a prefill/decode split needs dmi", role.name()));
}

/// For a decode role that is not distributed.
void distributedFlagsOfVariables(const Role& prefill, const Role& decode, Findings& findings) {
  for (const Node& variable : decode.env) {
    const bool isDeliberate = variable.origin.standing > Standing::Usual && variable.isScalar();
    if (!isDeliberate || variable.text() == prefill.env[variable.key()].text()) {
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

void checkDistribution(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& config = mindie::configOf(deployment, role);
  const Node& scriptSwitch = deployment.settings[kDeploySection][distributeKey(role.kind)];
  if (!config.present() || !scriptSwitch.integer()) {
    return;
  }

  const DistributionSwitches switches{&scriptSwitch, &lookUp(config, mindie::kDistributedServer),
                                      &lookUp(config, mindie::kDistributedSchedule)};
  if (std::ranges::any_of(switches, &Node::isUnknown)) {
    return;
  }

  // The two that agree are taken to be right.
  const bool distributed = std::ranges::count_if(switches, isSwitchedOn) >= 2;
  distributedFlagsDisagree(switches, distributed, role, config, findings);
  distributedFlagsOfNodes(deployment, role, distributed, findings);
  distributedFlagsOfMode(deployment, role, findings);
  if (role.kind == RoleKind::Decode && !distributed) {
    distributedFlagsOfVariables(deployment.roles.front(), role, findings);
  }
}

}  // namespace moeconf::mindie_deploy
