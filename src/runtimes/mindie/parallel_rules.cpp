// The rules on the degrees of parallelism. From atb_llm/utils/mapping.py,
// model_wrapper/utils/config.py and the vendor's advice.
#include "rules/rules.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rules.hpp"

namespace moeconf::mindie {
namespace {

void cpWithDp(const Role& role, Findings& findings) {
  if (!role.cp.above(1) || !role.dp.above(1)) {
    return;
  }

  findings
      .add("cp-with-dp", {role.cp, role.dp},
           formatted("{} has both cp {} and dp {}, which MindIE refuses", role.name(), *role.cp,
                     *role.dp))
      .help(formatted("set cp: 1 and dp: {}, or dp: 1 and tp: {}", *role.dp * *role.cp,
                      role.tp.valueOr(1) * *role.dp));
}

void spEqualsTp(const Role& role, Findings& findings) {
  if (!role.sp.above(1) || !role.tp || *role.sp == *role.tp) {
    return;
  }

  findings
      .add("sp-equals-tp", {role.sp, role.tp},
           formatted("{} has sp {} and tp {}, but sp must be 1 or equal tp", role.name(), *role.sp,
                     *role.tp))
      .help(formatted("set sp: {} or sp: 1", *role.tp));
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

void backendType(const Model& model, const Role& role, Findings& findings) {
  const Node& backend = role.options[kBackendType];
  if (!model.is(ModelFamily::DeepSeekSparse) || !backend.isString() || usesTorch(role)) {
    return;
  }

  findings.add("backend-type", {backend}, "DeepSeek-V3.2 runs on the torch backend only")
      .help("set backendType to torch");
}

std::string kimiLayoutHelp(Int tp, Int devices) {
  return formatted("use tp {}, dp {}, moe_ep {}, moe_tp 1 and ep_level 2", tp, devices / tp,
                   devices);
}

void kimiLayout(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kFewestGroups = 8;

  if (!deployment.model.is(ModelFamily::Kimi)) {
    return;
  }

  const Int devices = *instanceDevices(deployment, role);
  if (devices / *role.tp < kFewestGroups) {
    findings
        .add("kimi-layout", {role.tp, role.origin.derived()},
             formatted(
                 "Kimi-K2 answers with garbage unless devices / tp is {} or more; {} has {} / {}",
                 kFewestGroups, role.name(), devices, *role.tp))
        .help(kimiLayoutHelp(std::max<Int>(devices / kFewestGroups, 1), devices));
    return;
  }

  const bool levelIsUnknown = role.epLevel.given() && !role.epLevel;
  if (!role.epLevel.is(2) && !levelIsUnknown) {
    findings
        .add("kimi-layout", {role.epLevel, role.origin.derived()},
             formatted("Kimi-K2 answers with garbage unless ep_level is 2; {} has {}", role.name(),
                       role.epLevel.valueOr(1)))
        .help(kimiLayoutHelp(*role.tp, devices));
  }
}

void tpAcrossNodes(const Role& role, std::string_view key, const Count& degree,
                   Findings& findings) {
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
      .help(formatted("set {} to {} or less, or to {}", key, perNode, *devices));
}

/// Gives only the first piece of advice that applies.
void contextParallel(const Model& model, const Role& role, Findings& findings) {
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
        .help("set cp: 1 and sp: 1");
    return;
  }
  if (usesTorch(role)) {
    return;
  }

  if (role.cp.above(2)) {
    report(
        {role.cp},
        formatted("has cp {}; the manual allows 1 or 2, though more is reported to work", *role.cp))
        .help("use cp 2 to stay within it");
    return;
  }

  const bool lacksSp = role.cp.above(1) && role.sp.is(1) && role.tp.above(1);
  if (lacksSp) {
    report({role.sp, role.cp}, "has cp without sp; the manual wants sp equal to tp")
        .help(formatted("set sp: {}", *role.tp));
    return;
  }

  const bool isUnquantized = model.quantization.is(Quantization::Bf16);
  if (isUnquantized || !mayBeDeepSeek(model)) {
    const Origin& cause = isUnquantized ? model.quantization.origin : model.id.origin;
    report({degree, cause},
           "uses cp or sp, which the manual lists for quantized DeepSeek-R1, V3 and V3.1 only")
        .help("set cp: 1 and sp: 1");
  }
}

void checkRoleParallelism(const Deployment& deployment, const Role& role, Findings& findings) {
  cpWithDp(role, findings);
  spEqualsTp(role, findings);
  ppIgnored(role, findings);
  checkControllerLimits(role, findings);
  backendType(deployment.model, role, findings);
  if (!layoutHolds(deployment, role)) {
    return;
  }

  kimiLayout(deployment, role, findings);
  tpAcrossNodes(role, "tp", role.tp, findings);
  tpAcrossNodes(role, "moe_tp", role.moeTp, findings);
  contextParallel(deployment.model, role, findings);
  checkSplitLayout(deployment, role, findings);
}

}  // namespace

void checkParallelism(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    checkRoleParallelism(deployment, role, findings);
  }
  if (deployment.roles.size() > 1) {
    checkKvLink(deployment.roles.front(), deployment.roles.back(), findings);
  }
}

}  // namespace moeconf::mindie
