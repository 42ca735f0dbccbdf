// The rules on the layouts of prefill and decode. They hold for MindIE's controller and servers,
// whatever starts them. From Motor's controller and the vendor's advice.
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

void controllerLimits(const Role& role, std::string_view key, const Count& degree, Int most,
                      Findings& findings) {
  if (!degree.above(most)) {
    return;
  }

  findings
      .add("controller-limits", {degree},
           formatted("{} {} is {}, but the controller takes at most {}", role.name(), key, *degree,
                     most))
      .help(formatted("set {} to {} or less", key, most));
}

void tpAcrossNodesOfDecode(const Role& role, Findings& findings) {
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
      .help("set tp to " + listed(asText(divisors(perNode))));
}

void decodeShape(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count& degree = role.tp.above(1) ? role.tp : role.moeTp;
  if (role.kind != RoleKind::Decode || !degree.above(1)) {
    return;
  }

  findings
      .add("decode-shape", {degree},
           "the vendor's checker wants decode with tp 1, and dp and moe_ep over all devices")
      .help(formatted("set tp: 1, moe_tp: 1, dp: {0} and moe_ep: {0}",
                      *instanceDevices(deployment, role)));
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

  findings.add("small-instance", {nodes},
               formatted("{} has {} an instance; the vendor advises {} or more on {}", role.name(),
                         counted(*nodes, "pod"), fewestNodes, deployment.hardware->generation));
}

void kvLinkTp(const Count& prefillTp, const Count& decodeTp, Findings& findings) {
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
      .help("set decode tp to " + listed(asText(divisors(*prefillTp))));
}

}  // namespace

void checkControllerLimits(const Role& role, Findings& findings) {
  constexpr Int kMostTp = 16;
  constexpr Int kMostSp = 16;
  constexpr Int kMostDp = 512;

  if (role.kind == RoleKind::Mixed) {
    return;
  }
  controllerLimits(role, "tp", role.tp, kMostTp, findings);
  controllerLimits(role, "sp", role.sp, kMostSp, findings);
  controllerLimits(role, "dp", role.dp, kMostDp, findings);
}

void checkSplitLayout(const Deployment& deployment, const Role& role, Findings& findings) {
  if (role.kind == RoleKind::Mixed) {
    return;
  }
  tpAcrossNodesOfDecode(role, findings);

  if (mayBeDeepSeek(deployment.model) && !usesTorch(role)) {
    decodeShape(deployment, role, findings);
    smallInstance(deployment, role, findings);
  }
}

void checkKvLink(const Role& prefill, const Role& decode, Findings& findings) {
  if (prefill.sp.is(1)) {
    kvLinkTp(prefill.tp, decode.tp, findings);
  }
}

}  // namespace moeconf::mindie
