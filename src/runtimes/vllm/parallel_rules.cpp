// The rules on a role's degrees of parallelism.
#include "rules/advice.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/placement.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_rules.hpp"
#include "runtimes/vllm/role_settings.hpp"

namespace moeconf::vllm {
namespace {

bool hasNoCp(const InstanceLayout& layout) {
  return layout.cp == 1;
}

std::string withoutCpHelp(const Deployment& deployment, const Role& role) {
  if (!layoutOf(deployment, role)) {
    return "set " + keySetTo(deployment, "cp", 1);
  }
  return layoutHelp(deployment, role, {hasNoCp});
}

// Decode context parallelism. These need tp and sp to be known.

bool spDividesTp(const Role& role) {
  return *role.tp % *role.sp == 0;
}

bool breaksSparseAttention(const Deployment& deployment, const Role& role) {
  return hasAttention(deployment, Attention::SparseMla) && *role.sp != *role.tp &&
         !deployment.before(kSparseAttentionTiesSpToTp);
}

/// With GQA, only the devices that hold the same KV head can share its cache.
bool spMisfitsKvHeads(const Deployment& deployment, const Role& role) {
  if (!hasAttention(deployment, Attention::Gqa)) {
    return false;
  }

  const Int copies = std::max<Int>(*role.tp / deployment.model.shape->kvHeads, 1);
  return copies % *role.sp != 0;
}

std::string spHelp(const Deployment& deployment, const Role& role) {
  // This value suits whatever a script's other degrees turn out to be.
  if (!layoutOf(deployment, role)) {
    return "set " + keySetTo(deployment, "sp", 1);
  }

  const auto keepsSpOn = [&](const InstanceLayout& layout) {
    return layout.sp > 1 && role.tp.is(layout.tp);
  };
  const auto turnsSpOff = [](const InstanceLayout& layout) { return layout.sp == 1; };
  return layoutHelp(deployment, role, {keepsSpOn, turnsSpOff});
}

// Sequence parallelism.

const Node& flashCommSwitch(const Role& role) {
  const Node& variable = firstPresent(role.env["VLLM_ASCEND_ENABLE_FLASHCOMM"],
                                      role.env["VLLM_ASCEND_ENABLE_FLASHCOMM1"]);
  return firstPresent(additional(role, "enable_flashcomm1"), variable);
}

/// The setting that turns sequence parallelism on. Null if it is off.
const Node* sequenceParallelSwitch(const Deployment& deployment, const Role& role) {
  const Node& passes = role.options["compilation-config"]["pass_config"];
  const Node& pass = firstPresent(passes["enable_sp"], passes["enable_sequence_parallelism"]);
  if (isOn(pass)) {
    return &pass;
  }

  const Node& flashComm = flashCommSwitch(role);
  if (isOn(flashComm) && !deployment.since(kFlashCommIgnored)) {
    return &flashComm;
  }
  return nullptr;
}

// Fine-grained tensor parallelism.

/// `entry` is a key of `finegrained_tp_config`, which splits one kind of tensor across dp ranks.
void finegrainedTpEntry(const Node& entry, const Deployment& deployment, const Role& role,
                        Findings& findings) {
  const Count size = countIn(entry);
  if (!size.above(0)) {
    return;
  }

  const auto reportNeed = [&](std::string_view need) -> Finding& {
    return findings.add(
        "finegrained-tp", {size},
        formatted("{} has {} {}, which needs {}", role.name(), entry.key(), *size, need));
  };
  const auto& shape = deployment.model.shape;
  const bool splitsOutput = entry.key() == "oproj_tensor_parallel_size";
  const bool splitsEmbedding = entry.key() == "embedding_tensor_parallel_size";

  if (shape && !shape->isMoe()) {
    reportNeed("an MoE model").warningIf(!deployment.since(kFinegrainedTpNeedsMoe));
  }
  if (role.dp && *role.dp % *size != 0) {
    reportNeed(formatted("to divide dp {}", *role.dp));
  }
  if (splitsOutput && (!mayBeDecode(role) || !usesGraphs(role))) {
    reportNeed("a decode role in graph mode");
  }
  if (splitsOutput && role.tp.above(1)) {
    reportNeed("tp 1").warningIf(!deployment.since(kFinegrainedTpRestricted));
  }
  if ((splitsOutput || splitsEmbedding) && !isOn(additional(role, kRecomputeKey))) {
    reportNeed(kRecomputeKey).warningIf(!deployment.since(kFinegrainedTpRestricted));
  }
}

}  // namespace

void prefillCp(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.cp.above(1)) {
    return;
  }

  const bool predatesRefusal = deployment.before(kCpRefused);
  const bool mayUseV2Runner = role.env.present() && !lacksSwitch(role, "VLLM_USE_V2_MODEL_RUNNER");
  if (!predatesRefusal && !mayUseV2Runner) {
    findings
        .add(
            "prefill-cp", {role.cp},
            formatted("{} uses prefill context parallelism, which vLLM-Ascend refuses from 0.25 on",
                      role.name()))
        .warningIf(!deployment.version())
        .help(withoutCpHelp(deployment, role) + ", or name an earlier release");
    return;
  }

  if (role.dp.above(1) && predatesRefusal && deployment.since(kCpWithDpRefused)) {
    const auto keepsCp = [&](const InstanceLayout& layout) { return role.cp.is(layout.cp); };
    findings
        .add("prefill-cp", {role.cp, role.dp},
             formatted("{} has both cp and dp above 1, which releases 0.22 to 0.24 refuse",
                       role.name()))
        .help(layoutHelp(deployment, role, {keepsCp, hasNoCp}));
    return;
  }

  if (deployment.before(kCpNeedsNoVariable) && lacksSwitch(role, kCpVariable)) {
    findings
        .add(
            "prefill-cp", {role.cp, role.env[kCpVariable]},
            formatted("{} uses prefill context parallelism without {}=1", role.name(), kCpVariable))
        .help(formatted("set {}=1", kCpVariable));
  }
}

void decodeCp(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.sp.above(1) || !role.tp) {
    return;
  }

  if (!spDividesTp(role)) {
    findings
        .add("decode-cp", {role.sp, role.tp},
             formatted("{} has decode context parallel size (sp) {}, which does not divide tp {}",
                       role.name(), *role.sp, *role.tp))
        .warningIf(role.cp.above(1))
        .help(spHelp(deployment, role));
    return;
  }

  if (breaksSparseAttention(deployment, role)) {
    findings
        .add("decode-cp", {role.sp, role.tp},
             formatted("{} has sparse attention, whose decode context parallel size (sp) must "
                       "equal tp {}",
                       role.name(), *role.tp))
        .warningIf(!deployment.version())
        .help(spHelp(deployment, role));
  }
}

void decodeCpAdvice(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.sp.above(1) || !role.tp || !spDividesTp(role)) {
    return;
  }

  if (spMisfitsKvHeads(deployment, role)) {
    findings
        .add("decode-cp-advice", {role.sp},
             formatted(
                 "{} has decode context parallel size (sp) {}, which should divide tp / KV heads",
                 role.name(), *role.sp))
        .help(spHelp(deployment, role));
    return;
  }

  const bool isMixed = role.kind == RoleKind::Mixed && kindIsKnown(role);
  const bool hasFullAttention =
      hasAttention(deployment, Attention::Gqa) || hasAttention(deployment, Attention::Mla);
  if (isMixed && role.mtp.is(true) && hasFullAttention) {
    findings.add("decode-cp-advice", {role.sp},
                 formatted("{} has decode context parallelism with speculation, which the manual "
                           "excludes in a mixed instance",
                           role.name()));
  }
}

void dpRankPacking(const Deployment& deployment, const Role& role, Findings& findings) {
  if (packsIntoNodes(role) || !role.devices() || !layoutHolds(deployment, role)) {
    return;
  }

  findings
      .add("dp-rank", {role.tp, role.pp, role.cp, role.devicesPerNode},
           formatted("{} has ranks of {} devices, which neither fill a node of {} evenly nor "
                     "span whole nodes",
                     role.name(), *role.groupDevices(), *role.devicesPerNode))
      .help(layoutHelp(deployment, role));
}

void sequenceParallel(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node* enabled = sequenceParallelSwitch(deployment, role);
  if (enabled == nullptr || !role.tp) {
    return;
  }

  if (role.tp.is(1)) {
    findings.add("sequence-parallel", {*enabled, role.tp},
                 formatted("{} turns on sequence parallelism (FlashComm1), which needs tp above 1",
                           role.name()));
    return;
  }

  const auto& shape = deployment.model.shape;
  if (shape && shape->isMoe() && role.moeEp.is(1)) {
    findings.add("sequence-parallel", {*enabled},
                 formatted("{} turns on sequence parallelism (FlashComm1), which needs expert "
                           "parallelism in an MoE model",
                           role.name()));
  }
}

void finegrainedTp(const Deployment& deployment, const Role& role, Findings& findings) {
  for (const Node& entry : additional(role, "finegrained_tp_config")) {
    finegrainedTpEntry(entry, deployment, role, findings);
  }
}

}  // namespace moeconf::vllm
