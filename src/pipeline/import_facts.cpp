#include "pipeline/import_facts.hpp"

#include "pipeline/engine.hpp"
#include "pipeline/hardware_guess.hpp"

namespace moeconf {
namespace {

/// As many nodes as the first instance has hosts, or more if the devices need them. Nothing if
/// neither the hosts nor the hardware are known.
std::optional<Int> nodesOfOneInstance(const Deployment& deployment, RoleKind kind, Int devices) {
  const Int hosts = std::ranges::count_if(deployment.hosts, [&](const Host& host) {
    return host.role.is(kind) && host.instance.is(0);
  });

  if (deployment.hardware != nullptr) {
    return std::max(hosts, divideRoundingUp(devices, deployment.hardware->devicesPerNode));
  }
  if (hosts > 0) {
    return hosts;
  }
  return std::nullopt;
}

void deriveSizeFromDegrees(Role& role, const Deployment& deployment) {
  const Count devices = product({role.dp, role.tp, role.cp, deployment.runtime().stagesOf(role)});
  if (role.devices() || !devices) {
    return;
  }

  if (const std::optional<Int> nodes = nodesOfOneInstance(deployment, role.kind, *devices)) {
    role.nodesPerInstance = {nodes, role.origin};
    role.devicesPerNode = {divideRoundingUp(*devices, *nodes), role.origin};
  }
}

HardwareClues hardwareCluesOf(const Deployment& deployment) {
  HardwareClues clues;
  for (const Role& role : deployment.roles) {
    if (role.devicesPerNode.above(clues.devicesPerNode)) {
      clues.devicesPerNode = *role.devicesPerNode;
    }
  }

  clues.superPods = std::ranges::any_of(
      deployment.hosts, [](const Host& host) { return !host.superDeviceIds.empty(); });
  return clues;
}

}  // namespace

bool settleSizes(Deployment& deployment, Findings& findings) {
  for (Role& role : deployment.roles) {
    deriveSizeFromDegrees(role, deployment);

    const bool isSettled = role.devices() && role.instances && role.tp;
    if (!isSettled) {
      findings
          .add("missing-value", {role},
               formatted("the files do not tell the size and degrees of {}", role.name()))
          .help(std::string(runtimeOf(deployment).sizeHelp()));
      return false;
    }
  }

  const bool hasBothSides =
      deployment.role(RoleKind::Prefill) != nullptr && deployment.role(RoleKind::Decode) != nullptr;
  if (!hasBothSides && !deployment.isMixed()) {
    findings
        .add("missing-value", {deployment.roles.front()}, "a spec needs both prefill and decode")
        .help("name the other role's scripts too");
    return false;
  }
  return true;
}

void settleHardware(Deployment& deployment, Findings& findings) {
  if (deployment.hardware != nullptr) {
    return;
  }

  deployment.hardware = &guessHardware(hardwareCluesOf(deployment));
  findings
      .add("adjusted-default", {},
           formatted("the files do not name the hardware; their devices per node suggest {}",
                     deployment.hardware->name))
      .help("give --hardware if that is wrong");
}

}  // namespace moeconf
