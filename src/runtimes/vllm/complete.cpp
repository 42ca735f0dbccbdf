#include "catalog/catalog.hpp"
#include "launch/completing.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::string_view kTarget = "vLLM";
constexpr Version kSchedulerConfigSince{0, 25};

Node defaults(const Deployment& deployment, const Role& role, std::string_view section) {
  return layered(builtIn("runtimes/vllm/defaults.json"),
                 {"all", deployment.isMixed() ? "" : "split", role.name()}, section);
}

void refuseForeign(Role& role, const RuntimeTraits& runtime, Findings& findings) {
  // A limit equal to the whole length limits nothing.
  for (Count* limit : {&role.maxInputTokenLen, &role.maxIterTimes}) {
    if (limit->value == role.maxSeqLen.value) {
      *limit = {};
    }
  }

  refuseRoleKeys(role, runtime, findings);
  forEachField(role, [&](std::string_view key, auto& fact) {
    if (!runtime.takes(key)) {
      fact = {};
    }
  });

  if (role.moeEp.above(1) && role.moeTp.above(1)) {
    refuse(role.moeTp.origin.fromUser() ? role.moeTp.origin : role.moeEp.origin,
           "a split into both moe_ep and moe_tp", kTarget,
           formatted("use moe_ep: {0} with moe_tp: 1, or moe_ep: 1 with moe_tp: {0}",
                     *role.moeEp * *role.moeTp),
           findings);
  }
}

/// Puts the vendor's settings where this release reads them.
void adaptToRelease(const Deployment& deployment, Role& role) {
  constexpr std::string_view kBalance = "VLLM_ASCEND_BALANCE_SCHEDULING";
  const std::string scheduler = deployment.since(kSchedulerConfigSince)
                                    ? "/additional-config/scheduler_config/"
                                    : "/additional-config/";
  const auto isDefault = [](const Node& value) {
    return value.present() && !value.origin.fromUser();
  };
  if (deployment.since({0, 23}) && isDefault(role.env[kBalance])) {
    const Origin origin = role.env.take(kBalance).origin;
    if (!additional(role, "enable_balance_scheduling").present()) {
      role.options.setAt(scheduler + "enable_balance_scheduling", {true, origin});
    }
  }
  constexpr std::string_view kRecompute = "/additional-config/recompute_scheduler_enable";
  if (deployment.since(kSchedulerConfigSince) && isDefault(role.options.at(kRecompute))) {
    const Node value = role.options.takeAt(kRecompute);
    if (!additional(role, value.key()).present()) {
      role.options.setAt(scheduler + value.key(), value);
    }
  }
  constexpr std::string_view kFused = "VLLM_ASCEND_ENABLE_FUSED_MC2";
  if (deployment.before({0, 20}) && isDefault(additional(role, "enable_fused_mc2"))) {
    const Node value = role.options.takeAt("/additional-config/enable_fused_mc2");
    if (!role.env[kFused].present()) {
      role.env.set(kFused, value);
    }
  }
  constexpr std::string_view kContext = "VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL";
  if (role.cp.above(1) && deployment.before({0, 21}) && !role.env[kContext].present()) {
    role.env.set(kContext, {1, role.cp.origin.derived()});
  }
  if (const Text& map = deployment.model.expertMap; map && role.kind != RoleKind::Prefill) {
    role.options.setAt(deployment.before({0, 14})
                           ? "/additional-config/expert_map_path"
                           : "/additional-config/eplb_config/expert_map_path",
                       map.node());
  }
}

void addCertificates(const Deployment& deployment, Role& role, Findings& findings) {
  const Node& tls = deployment.tls;
  if (!tls.present() || tls.boolean() == false || tls.isUnknown()) {
    return;
  }
  if (!deployment.isMixed() || deployment.launcher().placesRanks) {
    return refuse(tls.origin, "tls", "this target, whose router speaks plain HTTP to vLLM",
                  "end TLS in front of it, or use patch", findings);
  }
  const std::size_t errorsBefore = findings.fatalCount();
  for (const Node& entry : tls) {
    const Node& flag = builtIn("runtimes/vllm/defaults.json")["tls flags"][entry.key()];
    if (flag.present()) {
      role.options.set(flag.text(), entry);
    } else {
      refuse(entry.origin, "tls." + entry.key(), kTarget, "use caCert, cert and key", findings);
    }
  }
  if (findings.fatalCount() == errorsBefore && (!tls["cert"].present() || !tls["key"].present())) {
    findings.add("missing-value", {tls}, "vLLM has no default certificate")
        .help("set tls.cert and tls.key");
  }
}

void completeOptions(const Deployment& deployment, Role& role, Findings& findings) {
  role.options = canonicalFlags(role.options, findings);
  // A mixed role has no connector of ours, so that of a cache pool is the user's own.
  const bool pools = role.kind == RoleKind::Mixed &&
                     role.options.at("/kv-transfer-config/kv_role").text() == "kv_both";
  Node pool = pools ? role.options.take("kv-transfer-config") : Node();
  refuseTypedOptions(role, typedKeyFor, findings);
  role.options.set("kv-transfer-config", std::move(pool));
  Node options = defaults(deployment, role, "options");
  const auto& quantization = deployment.model.quantization;
  if (quantization && *quantization >= Quantization::W8A8 &&
      *quantization <= Quantization::W4A8C8) {
    options.set("quantization", {"ascend", quantization.origin.derived()});
  }
  if (role.kind != RoleKind::Mixed && (role.cp.above(1) || role.sp.above(1))) {
    options.set(
        "cp-kv-cache-interleave-size",
        {countIn(role.options["block-size"]).valueOr(kStockBlockTokens), role.origin.derived()});
  }
  if (role.options["enforce-eager"].isTrue()) {
    options.take("compilation-config");
  }
  if (role.options["compilation-config"].isObject()) {
    options.take("enforce-eager");
  }
  merge(options, std::move(role.options));
  role.options = std::move(options);
  constexpr std::string_view kHeadTp =
      "/additional-config/finegrained_tp_config/lmhead_tensor_parallel_size";
  if (const Count size(role.options.at(kHeadTp));
      size.above(0) && role.dp && (*role.dp % *size != 0 || role.tp.above(1))) {
    dropDefault(role.options, kHeadTp, role, "tp 1 and a dp that it divides", findings);
    if (role.options.at("/additional-config/finegrained_tp_config").size() == 0) {
      role.options.takeAt("/additional-config/finegrained_tp_config");
    }
  }
  if (role.mtp.is(true)) {
    role.speculativeMethod.fill("mtp");
  } else if (const Node config = role.options.take("speculative-config");
             config.present() && role.mtp) {
    findings
        .add("missing-value", {config},
             formatted("{} has speculative-config, but speculation is off", role.name()))
        .help("set speculativeTokens");
  }
  addCertificates(deployment, role, findings);
}

}  // namespace

void completeRoles(Deployment& deployment, Findings& findings) {
  if (deployment.isMixed()) {
    refuse(deployment.kvConnector.origin, "kvConnector", "a mixed role",
           "remove it, or use prefill and decode", findings);
    refuse(deployment.ports.kv.origin, "ports.kv", "a mixed role", "remove it", findings);
  } else {
    deployment.kvConnector.fill(std::string(kPullConnector));
    deployment.ports.kv.fill(Count(builtIn("runtimes/vllm/defaults.json")["ports"]["kv"]));
  }
  for (Role& role : deployment.roles) {
    refuseForeign(role, deployment.runtime(), findings);
    const Node values = defaults(deployment, role, "values");
    role.memoryFraction.fill(Real(values["memoryFraction"]));
    // So that the files, not the release's own defaults, decide how much memory is needed.
    role.maxBatchSize.fill(Count(values["maxBatchSize"]));
    const Int stock = values["maxBatchedTokens"].integer().value();
    role.maxBatchedTokens.fill(
        std::max(stock, role.maxBatchSize.valueOr(1) * (role.draftTokens() + 1)));
    if (role.maxBatchSize.origin.standing == Standing::Default && role.maxBatchedTokens &&
        role.maxBatchSize.above(*role.maxBatchedTokens)) {
      role.maxBatchSize = {*role.maxBatchedTokens, role.maxBatchedTokens.origin.derived()};
    }
    completeOptions(deployment, role, findings);
    Node env = defaults(deployment, role, "env");
    merge(env, std::move(role.env));
    role.env = std::move(env);
    adaptToRelease(deployment, role);
    role.options.eraseIf(
        [](const Node& option) { return option.isObject() && option.size() == 0; });

    const Count buffer = countIn(role.env["HCCL_BUFFSIZE"]);
    if (const auto need = hcclBufferNeeded(deployment, role);
        buffer && !buffer.origin.fromUser() && need > *buffer) {
      role.env.set("HCCL_BUFFSIZE", {*need, role.origin.derived()});
    }
  }
}

}  // namespace moeconf::vllm
