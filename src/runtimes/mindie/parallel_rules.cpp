// The rules on the degrees of parallelism. From atb_llm/utils/mapping.py,
// model_wrapper/utils/config.py and the vendor's advice.
#include "rules/advice.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"

namespace moeconf::mindie {
namespace {

bool keepsContextWhole(const InstanceLayout& layout) {
  return layout.cp == 1 && layout.sp == 1;
}

void cpWithDp(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.cp.above(1) || !role.dp.above(1)) {
    return;
  }

  const auto keepsCp = [&](const InstanceLayout& layout) { return role.cp.is(layout.cp); };
  findings
      .add("cp-with-dp", {role.cp, role.dp},
           formatted("{} has both cp {} and dp {}, which MindIE refuses", role.name(), *role.cp,
                     *role.dp))
      .help(layoutHelp(deployment, role, {keepsContextWhole, keepsCp}));
}

void spEqualsTp(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.sp.above(1) || !role.tp || *role.sp == *role.tp) {
    return;
  }

  const auto followsTp = [](const InstanceLayout& layout) { return layout.sp == layout.tp; };
  findings
      .add("sp-equals-tp", {role.sp, role.tp},
           formatted("{} has sp {} and tp {}, but sp must be 1 or equal tp", role.name(), *role.sp,
                     *role.tp))
      .help(layoutHelp(deployment, role, {followsTp, keepsContextWhole}));
}

void ppIgnored(const Role& role, Findings& findings) {
  if (!role.pp.above(1)) {
    return;
  }

  findings
      .add("pp-ignored", {role.pp},
           formatted("{} has pp {}, which MindIE's server ignores", role.name(), *role.pp))
      .help("set pp: 1");
}

void backendType(const Deployment& deployment, const Role& role, Findings& findings) {
  const Model& model = deployment.model;
  const Node& backend = role.options[kBackendType];
  if (!model.is(ModelCode::DeepSeekSparse) || !backend.isString() || usesTorch(role)) {
    return;
  }

  findings.add("backend-type", {backend}, "DeepSeek-V3.2 runs on the torch backend only")
      .help("set " + optionSetTo(deployment, kBackendType, "torch"));
}

void kimiLayout(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!deployment.model.is(ModelCode::Kimi)) {
    return;
  }

  const Int devices = *instanceDevices(deployment, role);
  const Int fewestGroups = deployment.runtime().fewestKimiGroups.value();
  if (devices / *role.tp < fewestGroups) {
    findings
        .add("kimi-layout", {role.tp, role.origin.derived()},
             formatted(
                 "Kimi-K2 answers with garbage unless devices / tp is {} or more; {} has {} / {}",
                 fewestGroups, role.name(), devices, *role.tp))
        .help(layoutHelp(deployment, role));
    return;
  }

  const bool levelIsUnknown = role.epLevel.given() && !role.epLevel;
  if (!role.epLevel.is(2) && !levelIsUnknown) {
    findings
        .add("kimi-layout", {role.epLevel, role.origin.derived()},
             formatted("Kimi-K2 answers with garbage unless ep_level is 2; {} has {}", role.name(),
                       role.epLevel.valueOr(1)))
        .help(layoutHelp(deployment, role));
  }
}

/// ATB's MLA operator takes 8, 16, 32, 64 or 128 heads (multi_latent_attention_operation.cpp). Only
/// decoding always uses it.
void attentionHeadsOfMla(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kFewestHeads = 8;

  const std::optional<ModelShape>& shape = deployment.model.shape;
  const bool usesOperator = shape && shape->attention == Attention::Mla && !usesTorch(role) &&
                            role.kind != RoleKind::Prefill;
  // With sp, the ranks gather their heads again.
  if (!usesOperator || !role.sp.is(1)) {
    return;
  }
  const Int heads = divideRoundingUp(shape->heads, *role.tp);
  if (heads >= kFewestHeads) {
    return;
  }

  const auto leavesEnough = [&](const InstanceLayout& layout) {
    return shape->heads / layout.tp >= kFewestHeads;
  };
  // The failure is known from 2.1 on.
  constexpr Version kFirstWithOperator{2, 1};
  findings
      .add("attention-heads", {role.tp, role.origin.derived()},
           formatted("{} tp {} leaves {} on a device, but the MLA operator needs {} or more",
                     role.name(), *role.tp, counted(heads, "attention head"), kFewestHeads))
      .warningIf(deployment.before(kFirstWithOperator))
      .help(layoutHelp(deployment, role, {leavesEnough}));
}

void tpAcrossNodes(const Deployment& deployment, const Role& role, std::string_view key,
                   const Count& degree, Findings& findings) {
  const Count devices = role.devices();
  if (!devices || usesTorch(role)) {
    return;
  }
  const Int perNode = *role.devicesPerNode;
  if (!degree.above(perNode) || degree.is(*devices)) {
    return;
  }

  findings
      .add("tp-across-nodes", {degree},
           formatted("{} {} {} is more than a node's {} devices, but not the whole instance of {}",
                     role.name(), key, *degree, perNode, *devices))
      .help(layoutHelp(deployment, role));
}

/// Gives only the first piece of advice that applies.
void contextParallel(const Deployment& deployment, const Role& role, Findings& findings) {
  const Model& model = deployment.model;
  if (!splitsContext(role)) {
    return;
  }
  const Count& degree = role.cp.above(1) ? role.cp : role.sp;
  const auto report = [&](Suspects suspects, std::string_view message) -> Finding& {
    return findings.add("context-parallel", std::move(suspects),
                        formatted("{} {}", role.name(), message));
  };

  if (role.kind == RoleKind::Decode) {
    report({degree}, "uses cp or sp, which the manual allows on prefill only")
        .help(layoutHelp(deployment, role, {keepsContextWhole}));
    return;
  }
  if (usesTorch(role)) {
    return;
  }

  // The manual lists cp only for these weights, so no smaller cp would do for others.
  const bool isUnquantized = model.quantization.is(Quantization::Bf16);
  if (isUnquantized || !mayBeDeepSeek(model)) {
    const Origin& cause = isUnquantized ? model.quantization.origin : model.id.origin;
    report({degree, cause},
           "uses cp or sp, which the manual lists for quantized DeepSeek-R1, V3 and V3.1 only")
        .help(layoutHelp(deployment, role, {keepsContextWhole}));
    return;
  }

  if (role.cp.above(2)) {
    const auto isInManual = [](const InstanceLayout& layout) { return layout.cp <= 2; };
    report(
        {role.cp},
        formatted("has cp {}; the manual allows 1 or 2, though more is reported to work", *role.cp))
        .help(layoutHelp(deployment, role, {isInManual}));
    return;
  }

  const bool lacksSp = role.cp.above(1) && role.sp.is(1) && role.tp.above(1);
  if (lacksSp) {
    report({role.sp, role.cp}, "has cp without sp; the manual wants sp equal to tp")
        .help(formatted("set sp: {}", *role.tp));
  }
}

void checkRoleParallelism(const Deployment& deployment, const Role& role, Findings& findings) {
  cpWithDp(deployment, role, findings);
  spEqualsTp(deployment, role, findings);
  ppIgnored(role, findings);
  checkControllerLimits(deployment, role, findings);
  backendType(deployment, role, findings);
  if (!layoutHolds(deployment, role)) {
    return;
  }

  kimiLayout(deployment, role, findings);
  attentionHeadsOfMla(deployment, role, findings);
  tpAcrossNodes(deployment, role, "tp", role.tp, findings);
  tpAcrossNodes(deployment, role, "moe_tp", role.moeTp, findings);
  contextParallel(deployment, role, findings);
  checkSplitLayout(deployment, role, findings);
}

}  // namespace

void checkParallelism(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    checkRoleParallelism(deployment, role, findings);
  }
  if (deployment.roles.size() > 1) {
    checkKvLink(deployment, findings);
  }
}

}  // namespace moeconf::mindie
