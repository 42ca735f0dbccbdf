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

/// Empty if vLLM takes the role's sp with a GQA model.
std::string kvHeadProblem(const ModelShape& shape, const Role& role) {
  if (*role.sp > *role.tp / shape.kvHeads) {
    return formatted("is above tp {} divided by the model's {} KV heads", *role.tp, shape.kvHeads);
  }

  const Int queriesPerHead = shape.heads / shape.kvHeads;
  if (queriesPerHead % *role.sp != 0) {
    return formatted("does not divide the {} query heads of a KV head", queriesPerHead);
  }
  return {};
}

/// Empty if vLLM takes the role's sp with its tp and cp.
std::string degreeProblem(const Deployment& deployment, const Role& role) {
  if (role.cp.above(1) && deployment.since(kSpSpansCp)) {
    const bool spansCp = role.sp.is(*role.cp) || role.sp.is(*role.cp * *role.tp);
    return spansCp ? "" : formatted("is neither cp {} nor cp × tp", *role.cp);
  }
  return spDividesTp(role) ? "" : formatted("does not divide tp {}", *role.tp);
}

// Prefill context parallelism.

/// Only the experts' all-gather reads the variable. Hardware with a fast all-to-all does not use
/// that with expert parallelism (vllm_ascend/ascend_forward_context.py, select_moe_comm_method).
void prefillCpVariable(const Deployment& deployment, const Role& role, Findings& findings) {
  const auto& shape = deployment.model.shape;
  const bool isAlwaysRead = deployment.before(kCpRarelyNeedsVariable);
  const bool avoidsAllGather =
      (shape && !shape->isMoe()) ||
      (role.moeEp.above(1) && deployment.hardwareHas(&Hardware::fastAllToAll));
  if (!isAlwaysRead && avoidsAllGather) {
    return;
  }

  findings
      .add("prefill-cp", {role.cp, role.env[kCpVariable]},
           formatted("{} uses prefill context parallelism without {}=1", role.name(), kCpVariable))
      .warningIf(!isAlwaysRead && !(shape && role.moeEp.is(1)))
      .help(formatted("set {}=1", kCpVariable));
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

  if (role.dp.above(1) && deployment.since(kCpWithDpRefused)) {
    const auto keepsCp = [&](const InstanceLayout& layout) { return role.cp.is(layout.cp); };
    findings
        .add("prefill-cp", {role.cp, role.dp},
             formatted("{} has both cp and dp above 1, which releases from 0.22 on refuse",
                       role.name()))
        .help(layoutHelp(deployment, role, {keepsCp, hasNoCp}));
    return;
  }

  if (deployment.before(kCpNeedsNoVariable) && lacksSwitch(role, kCpVariable)) {
    prefillCpVariable(deployment, role, findings);
  }
}

void decodeCp(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.sp.above(1) || !role.tp) {
    return;
  }

  std::string problem = degreeProblem(deployment, role);
  if (problem.empty() && hasAttention(deployment, Attention::Gqa) &&
      !deployment.before(kSpChecked)) {
    problem = kvHeadProblem(*deployment.model.shape, role);
  }
  if (!problem.empty()) {
    findings
        .add("decode-cp", {role.sp, role.tp},
             formatted("{} has decode context parallel size (sp) {}, which {}", role.name(),
                       *role.sp, problem))
        .warningIf(role.cp.above(1) && !deployment.version())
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

}  // namespace moeconf::vllm
