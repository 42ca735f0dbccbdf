// The order of the rules on one role, and the rules on attention and graph mode.
#include "runtimes/vllm/role_rules.hpp"

#include "rules/advice.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

void additionalConfigKvNz(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& nzLayout = additional(role, "enable_kv_nz");
  if (!isOn(nzLayout)) {
    return;
  }

  const bool lacksPlainMla =
      hasAttention(deployment, Attention::Gqa) || hasAttention(deployment, Attention::SparseMla);
  if (!mayBeDecode(role) || lacksPlainMla) {
    findings.add(
        "additional-config", {nzLayout},
        formatted(
            "{} turns on enable_kv_nz, which only a decode role of a model with plain MLA may",
            role.name()));
  }
}

void graphModeBlocking(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& blocking = role.env["ASCEND_LAUNCH_BLOCKING"];
  if (!isOn(blocking) || !usesGraphs(role)) {
    return;
  }

  findings
      .add("graph-mode", {blocking},
           formatted("{} has ASCEND_LAUNCH_BLOCKING=1, which graph mode excludes", role.name()))
      .help("set ASCEND_LAUNCH_BLOCKING=0, or " + optionSetTo(deployment, "enforce-eager", true));
}

/// If the release is not known, only TorchAir's switch points to the early graph mode.
bool usesEarlyGraphMode(const Deployment& deployment, const Role& role) {
  if (deployment.since(kGraphsTakeAnyHeadCount)) {
    return false;
  }

  const bool usesTorchAir = isOn(additional(role, "torchair_graph_config")["enabled"]);
  return usesTorchAir || (deployment.before(kGraphsTakeAnyHeadCount) && usesGraphs(role));
}

void graphModeHeads(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr std::array<Int, 3> kSupportedHeads{32, 64, 128};

  if (!role.tp || !hasAttention(deployment, Attention::Mla) ||
      !usesEarlyGraphMode(deployment, role)) {
    return;
  }
  const Int heads = deployment.model.shape->heads / *role.tp;
  if (holds(kSupportedHeads, heads)) {
    return;
  }

  const auto hasSupportedHeads = [&](const InstanceLayout& layout) {
    return holds(kSupportedHeads, deployment.model.shape->heads / layout.tp);
  };
  findings
      .add("graph-mode", {role.tp},
           formatted("{} has {} heads a rank; MLA in the graph mode of 0.9 needs 32, 64 or 128",
                     role.name(), heads))
      .warningIf(!deployment.version())
      .help(layoutHelp(deployment, role, {hasSupportedHeads}) + ", or run eager");
}

}  // namespace

bool hasAttention(const Deployment& deployment, Attention attention) {
  const auto& shape = deployment.model.shape;
  return shape && shape->attention == attention;
}

bool mayBeDecode(const Role& role) {
  return role.kind == RoleKind::Decode || !kindIsKnown(role);
}

// If two findings blame one value, the user sees the earlier one, so the order matters.
void checkRole(const Deployment& deployment, const Role& role, Findings& findings) {
  prefillCp(deployment, role, findings);
  decodeCp(deployment, role, findings);
  decodeCpAdvice(deployment, role, findings);
  dpRankPacking(deployment, role, findings);

  batchedTokens(deployment, role, findings);
  speculativeLimit(deployment, role, findings);
  sequenceParallel(deployment, role, findings);
  if (kindIsKnown(role)) {
    schedulerRole(deployment, role, findings);
    additionalConfigProfiling(role, findings);
  }

  finegrainedTp(deployment, role, findings);
  additionalConfigKvNz(deployment, role, findings);
  additionalConfigFusedMc2(deployment, role, findings);
  eplbConfig(deployment, role, findings);
  eplbAdvice(deployment, role, findings);

  graphModeBlocking(deployment, role, findings);
  graphModeHeads(deployment, role, findings);
  hcclBuffer(deployment, role, findings);
}

}  // namespace moeconf::vllm
