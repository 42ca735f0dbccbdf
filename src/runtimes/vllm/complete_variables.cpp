#include "runtimes/vllm/complete_variables.hpp"

#include "document/launch_value.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/hccl_buffer.hpp"
#include "runtimes/vllm/options.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// Each process gets its own part of the list, so the list must be known.
void refuseUnknownDevices(Role& role, Findings& findings) {
  if (!isLaunchValue(role.env[kVisibleDevices])) {
    return;
  }

  findings
      .add("unsupported-value", {role.env.take(kVisibleDevices)},
           formatted("{} is shared out among the servers, so it cannot be completed at launch",
                     kVisibleDevices))
      .help("write the ids, such as \"4,5,6,7\"");
}

/// The engine reads these with `int`, which refuses the word true.
void spellSwitchesAsNumbers(Node& env) {
  for (Node& variable : env) {
    const std::string word = lower(variable.text());
    const OptionRow* row =
        oneOf(word, {"true", "false"}) ? newestRow(variableName(variable.key())) : nullptr;
    if (row != nullptr && typeOf(*row) == OptionType::Integer) {
      variable.become({word == "true" ? 1 : 0, variable.origin});
    }
  }
}

}  // namespace

bool isStockVariable(const Node& variable) {
  const Node& stock = builtInDefaults()["split"]["env"][variable.key()];
  return stock.present() && stock.text() == variable.text();
}

void completeVariables(const Deployment& deployment, Role& role, Findings& findings) {
  spellSwitchesAsNumbers(role.env);
  refuseUnknownDevices(role, findings);

  // A launch with the connector's library folder passes the inherited path on in any case.
  const auto source = launchValueAs<FromEnv>(role.env[kLibraryPathVariable]);
  if (role.kind != RoleKind::Mixed && source && source->variable == kLibraryPathVariable) {
    role.env.take(kLibraryPathVariable);
  }

  Node env = roleDefaults(deployment, role, "env");
  if (deployment.takesNewerDefaults() && !deployment.launcher().placesRanks) {
    env.set(kAdvertisedVariable, {kEachHostsAddress, Origin::engineDefault()});
  }
  if (role.kind != RoleKind::Mixed && deployment.launcher().wrapsScripts()) {
    const Extension libraries{.append = builtInDefaults()["image libraries"].text()};
    env.set(kLibraryPathVariable, launchNode(libraries, Origin::engineDefault()));
  }
  merge(env, std::move(role.env));
  role.env = std::move(env);
}

void dropDeadDefaults(const Deployment& deployment, Node& env) {
  if (!deployment.takesNewerDefaults()) {
    return;
  }

  const Release release = releaseOf(deployment);
  env.eraseIf([&](const Node& variable) {
    const bool isEnginesDefault =
        !variable.origin.fromUser() && variable.key().starts_with("VLLM_");
    return isEnginesDefault && !isReadBy(variableName(variable.key()), release);
  });
}

void raiseDefaultBuffer(const Deployment& deployment, Role& role) {
  const Count size = countIn(role.env[kBufferVariable]);
  if (!size || size.origin.fromUser()) {
    return;
  }

  const auto neededMiB = hcclBufferNeeded(deployment, role, role.draftTokens());
  if (neededMiB > *size) {
    role.env.set(kBufferVariable, {*neededMiB, role.origin.derived()});
  }
}

void noteNewerDefaults(const Deployment& deployment, Findings& findings) {
  if (deployment.takesNewerDefaults()) {
    return;
  }

  const auto needsAddress = [&](const Role& role) {
    const bool hasPeers = role.kind != RoleKind::Mixed || role.nodesPerInstance.above(1);
    return hasPeers && !role.env[kAdvertisedVariable].present();
  };
  Strings gains;
  if (!deployment.launcher().placesRanks && std::ranges::any_of(deployment.roles, needsAddress)) {
    gains.push_back(formatted("{} on each host", kAdvertisedVariable));
  }
  for (const Node& option : deployment.modelNeeds()["options"]) {
    if (!deployment.roles.back().options[option.key()].present()) {
      gains.push_back(formatted("--{} {}", option.key(), option.text()));
    }
  }
  if (gains.empty()) {
    return;
  }

  findings
      .add("newer-defaults", {deployment.specVersion},
           formatted("spec version 2 would set {}, and take the vendor's recipe if one fits",
                     listed(gains, "and")))
      .help("when you can restart the servers, raise the spec's version");
}

}  // namespace moeconf::vllm
