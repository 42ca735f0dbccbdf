// The rules on the layouts of prefill and decode. They hold for MindIE's controller and servers,
// whatever starts them. From Motor's controller and the vendor's advice.
#include "rules/advice.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

constexpr Int kMostControllerTp = 16;
constexpr Int kMostControllerSp = 16;
constexpr Int kMostControllerDp = 512;

bool suitsController(const InstanceLayout& layout) {
  return layout.tp <= kMostControllerTp && layout.sp <= kMostControllerSp &&
         layout.dp <= kMostControllerDp;
}

void controllerLimits(const Deployment& deployment, const Role& role, std::string_view key,
                      const Count& degree, Int most, Findings& findings) {
  if (!degree.above(most)) {
    return;
  }

  findings
      .add("controller-limits", {degree},
           formatted("{} {} is {}, but the controller takes at most {}", role.name(), key, *degree,
                     most))
      .help(layoutHelp(deployment, role, {suitsController}));
}

void tpAcrossNodesOfDecode(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!isDistributed(role) || !role.devices()) {
    return;
  }
  const Int perNode = *role.devicesPerNode;
  if (perNode % *role.tp == 0) {
    return;
  }

  findings
      .add(
          "tp-across-nodes", {role.tp},
          formatted("decode tp {} does not divide a pod's {} devices, which each run whole servers",
                    *role.tp, perNode))
      .help(layoutHelp(deployment, role));
}

void decodeShape(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count& degree = role.tp.above(1) ? role.tp : role.moeTp;
  if (role.kind != RoleKind::Decode || !degree.above(1)) {
    return;
  }

  const auto splitsNoTensor = [](const InstanceLayout& layout) {
    return layout.tp == 1 && layout.moeTp == 1;
  };
  findings
      .add("decode-shape", {degree},
           "the vendor's checker wants decode with tp 1, and dp and moe_ep over all devices")
      .help(layoutHelp(deployment, role, {splitsNoTensor}));
}

void smallInstance(const Deployment& deployment, const Role& role, Findings& findings) {
  // The smallest instances that the vendor advises for DeepSeek.
  constexpr Int kFewestPrefillDevices = 16;
  constexpr Int kFewestDecodeDevices = 32;

  const Count& nodes = role.nodesPerInstance;
  if (deployment.hardware == nullptr || !nodes) {
    return;
  }
  const Int fewestDevices =
      role.kind == RoleKind::Decode ? kFewestDecodeDevices : kFewestPrefillDevices;
  const Int fewestNodes = fewestDevices / deployment.hardware->devicesPerNode;
  if (*nodes >= fewestNodes) {
    return;
  }

  const auto isLargeEnough = [&](const InstanceLayout& layout) {
    return layout.nodes >= fewestNodes;
  };
  findings
      .add("small-instance", {nodes},
           formatted("{} has {} an instance; the vendor advises {} or more on {}", role.name(),
                     counted(*nodes, "pod"), fewestNodes, deployment.hardware->generation))
      .help(layoutHelp(deployment, role, {isLargeEnough}));
}

void kvLinkTp(const Deployment& deployment, Findings& findings) {
  const Role& decode = deployment.roles.back();
  const Count& prefillTp = deployment.roles.front().tp;
  const Count& decodeTp = decode.tp;
  if (!prefillTp || !decodeTp) {
    return;
  }
  const bool oneDividesOther = *prefillTp % *decodeTp == 0 || *decodeTp % *prefillTp == 0;
  if (oneDividesOther) {
    return;
  }

  findings
      .add("kv-link-tp", {decodeTp, prefillTp},
           formatted("neither of prefill tp {} and decode tp {} divides the other, so their "
                     "caches cannot link",
                     *prefillTp, *decodeTp))
      .help("in decode, " + layoutHelp(deployment, decode));
}

}  // namespace

void checkControllerLimits(const Deployment& deployment, const Role& role, Findings& findings) {
  if (role.kind == RoleKind::Mixed) {
    return;
  }
  controllerLimits(deployment, role, "tp", role.tp, kMostControllerTp, findings);
  controllerLimits(deployment, role, "sp", role.sp, kMostControllerSp, findings);
  controllerLimits(deployment, role, "dp", role.dp, kMostControllerDp, findings);
}

void checkSplitLayout(const Deployment& deployment, const Role& role, Findings& findings) {
  if (role.kind == RoleKind::Mixed) {
    return;
  }
  tpAcrossNodesOfDecode(deployment, role, findings);

  if (mayBeDeepSeek(deployment.model) && !usesTorch(role)) {
    decodeShape(deployment, role, findings);
    smallInstance(deployment, role, findings);
  }
}

void checkKvLink(const Deployment& deployment, Findings& findings) {
  if (deployment.roles.front().sp.is(1)) {
    kvLinkTp(deployment, findings);
  }
}

}  // namespace moeconf::mindie
