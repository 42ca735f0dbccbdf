// From atb_llm/utils/mapping.py, model_wrapper/utils/config.py, Motor's controller, and the
// vendor's advice.
#include "rules/rules.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

void checkDegrees(const Role& role, Findings& findings) {
  if (role.cp.above(1) && role.dp.above(1)) {
    findings
        .add("cp-with-dp", {role.cp, role.dp},
             formatted("{} has both cp {} and dp {}, which MindIE refuses", role.name(), *role.cp,
                       *role.dp))
        .help(formatted("set cp: 1 and dp: {}, or dp: 1 and tp: {}", *role.dp * *role.cp,
                        role.tp.valueOr(1) * *role.dp));
  }
  if (role.sp.above(1) && role.tp && *role.sp != *role.tp) {
    findings
        .add("sp-equals-tp", {role.sp, role.tp},
             formatted("{} has sp {} and tp {}, but sp must be 1 or equal tp", role.name(),
                       *role.sp, *role.tp))
        .help(formatted("set sp: {} or sp: 1", *role.tp));
  }
  if (role.pp.above(1)) {
    findings
        .add("pp-ignored", {role.pp},
             formatted("{} has pp {}, which MindIE's server ignores", role.name(), *role.pp))
        .help("set pp: 1");
  }
  if (role.kind == RoleKind::Mixed) {
    return;
  }
  for (const auto& [name, degree, most] :
       {std::tuple("tp", role.tp, 16), std::tuple("sp", role.sp, 16),
        std::tuple("dp", role.dp, 512)}) {
    if (!degree.above(most)) {
      continue;
    }
    findings
        .add("controller-limits", {degree},
             formatted("{} {} is {}, but the controller takes at most {}", role.name(), name,
                       *degree, most))
        .help(formatted("set {} to {} or less", name, most));
  }
}

void checkNodeBounds(const Role& role, Findings& findings) {
  if (!role.devices()) {
    return;
  }
  const Int perNode = *role.devicesPerNode;
  for (const auto& [name, degree] : {std::pair("tp", role.tp), std::pair("moe_tp", role.moeTp)}) {
    if (!degree.above(perNode) || degree.is(*role.devices()) || usesTorch(role)) {
      continue;
    }
    findings
        .add(
            "tp-across-nodes", {degree},
            formatted("{} {} {} is more than a node's {} devices, but not the whole instance of {}",
                      role.name(), name, *degree, perNode, *role.devices()))
        .help(formatted("set {} to {} or less, or to {}", name, perNode, *role.devices()));
  }
  if (isDistributed(role) && perNode % *role.tp != 0) {
    findings
        .add("tp-across-nodes", {role.tp},
             formatted(
                 "decode tp {} does not divide a pod's {} devices, which each run whole servers",
                 *role.tp, perNode))
        .help("set tp to " + listed(asText(divisors(perNode))));
  }
}

void adviseOnContextParallel(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.cp.above(1) && !role.sp.above(1)) {
    return;
  }
  const auto advise = [&](Suspects suspects, const std::string& message, std::string help) {
    findings.add("context-parallel", std::move(suspects), formatted("{} {}", role.name(), message))
        .help(std::move(help));
  };
  const Count& used = role.cp.above(1) ? role.cp : role.sp;
  const Model& model = deployment.model;
  if (role.kind == RoleKind::Decode) {
    advise({used}, "uses cp or sp, which the manual allows on prefill only", "set cp: 1 and sp: 1");
  } else if (usesTorch(role)) {
    return;
  } else if (role.cp.above(2)) {
    advise(
        {role.cp},
        formatted("has cp {}; the manual allows 1 or 2, though more is reported to work", *role.cp),
        "use cp 2 to stay within it");
  } else if (role.cp.above(1) && role.sp.is(1) && role.tp.above(1)) {
    advise({role.sp, role.cp}, "has cp without sp; the manual wants sp equal to tp",
           formatted("set sp: {}", *role.tp));
  } else if (model.quantization.is(Quantization::Bf16) || !mayBeDeepSeek(deployment.model)) {
    advise({used, model.quantization.is(Quantization::Bf16) ? model.quantization.origin
                                                            : model.id.origin},
           "uses cp or sp, which the manual lists for quantized DeepSeek-R1, V3 and V3.1 only",
           "set cp: 1 and sp: 1");
  }
}

void adviseOnSplit(const Deployment& deployment, const Role& role, Findings& findings) {
  if (role.kind == RoleKind::Mixed || !mayBeDeepSeek(deployment.model) || usesTorch(role)) {
    return;
  }
  if (role.kind == RoleKind::Decode && (role.tp.above(1) || role.moeTp.above(1))) {
    const Int devices = *instanceDevices(deployment, role);
    findings
        .add("decode-shape", {role.tp.above(1) ? role.tp : role.moeTp},
             "the vendor's checker wants decode with tp 1, and dp and moe_ep over all devices")
        .help(formatted("set tp: 1, moe_tp: 1, dp: {0} and moe_ep: {0}", devices));
  }
  if (!deployment.hardware || !role.nodesPerInstance) {
    return;
  }
  const Int fewest =
      (role.kind == RoleKind::Decode ? 32 : 16) / deployment.hardware->devicesPerNode;
  if (*role.nodesPerInstance < fewest) {
    findings.add(
        "small-instance", {role.nodesPerInstance},
        formatted("{} has {} an instance; the vendor advises {} or more on {}", role.name(),
                  counted(*role.nodesPerInstance, "pod"), fewest, deployment.hardware->generation));
  }
}

void checkModelNeeds(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kFewestKimiGroups = 8;
  const Node& backend = role.options["backendType"];
  if (deployment.model.is(ModelFamily::DeepSeekSparse) && backend.isString() && !usesTorch(role)) {
    findings.add("backend-type", {backend}, "DeepSeek-V3.2 runs on the torch backend only")
        .help("set backendType to torch");
  }
  if (!deployment.model.is(ModelFamily::Kimi) || !layoutHolds(deployment, role)) {
    return;
  }
  const Int devices = *instanceDevices(deployment, role);
  const bool fewGroups = devices / *role.tp < kFewestKimiGroups;
  if (!fewGroups && (role.epLevel.is(2) || (role.epLevel.given() && !role.epLevel))) {
    return;
  }
  const Int tp = fewGroups ? std::max<Int>(devices / kFewestKimiGroups, 1) : *role.tp;
  findings
      .add(
          "kimi-layout", {fewGroups ? role.tp : role.epLevel, role.origin.derived()},
          fewGroups
              ? formatted(
                    "Kimi-K2 answers with garbage unless devices / tp is 8 or more; {} has {} / {}",
                    role.name(), devices, *role.tp)
              : formatted("Kimi-K2 answers with garbage unless ep_level is 2; {} has {}",
                          role.name(), role.epLevel.valueOr(1)))
      .help(formatted("use tp {}, dp {}, moe_ep {}, moe_tp 1 and ep_level 2", tp, devices / tp,
                      devices));
}

}  // namespace

void checkParallelism(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    checkDegrees(role, findings);
    checkModelNeeds(deployment, role, findings);
    if (!layoutHolds(deployment, role)) {
      continue;
    }
    checkNodeBounds(role, findings);
    adviseOnContextParallel(deployment, role, findings);
    adviseOnSplit(deployment, role, findings);
  }
  if (deployment.roles.size() < 2) {
    return;
  }
  const Count& prefill = deployment.roles[0].tp;
  const Count& decode = deployment.roles[1].tp;
  if (deployment.roles[0].sp.is(1) && prefill && decode && *prefill % *decode != 0 &&
      *decode % *prefill != 0) {
    findings
        .add("kv-link-tp", {decode, prefill},
             formatted("neither of prefill tp {} and decode tp {} divides the other, so their "
                       "caches cannot link",
                       *prefill, *decode))
        .help("set decode tp to " + listed(asText(divisors(*prefill))));
  }
}

}  // namespace moeconf::mindie
