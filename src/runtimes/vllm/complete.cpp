// Adds vLLM's defaults to the roles of a resolved spec, and reports what vLLM cannot express.
#include "catalog/catalog.hpp"
#include "document/launch_value.hpp"
#include "launch/completing.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/complete_variables.hpp"
#include "runtimes/vllm/fit_defaults.hpp"
#include "runtimes/vllm/flags.hpp"
#include "runtimes/vllm/graph_sizes.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/model_needs.hpp"
#include "runtimes/vllm/placement.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

void completeTransfer(Deployment& deployment, Findings& findings) {
  if (deployment.isMixed()) {
    refuse(deployment.kvConnector.origin, "kvConnector", "a mixed role",
           "remove it, or use prefill and decode", findings);
    refuse(deployment.ports.kv.origin, "ports.kv", "a mixed role", "remove it", findings);
    return;
  }

  if (deployment.takesNewerDefaults()) {
    deployment.kvConnector.fill(Text(deployment.modelNeeds()["connector"]));
  }
  deployment.kvConnector.fill(std::string(kPullConnector));
  deployment.ports.kv.fill(Count(builtInDefaults()["ports"]["kv"]));
}

// Typed fields.

void dropUnsupportedFields(Role& role, const RuntimeTraits& runtime, Findings& findings) {
  // A limit that equals the whole length has no effect, so it need not be refused.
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
}

void refuseTwoExpertSplits(const Role& role, const RuntimeTraits& runtime, Findings& findings) {
  if (!role.moeEp.above(1) || !role.moeTp.above(1)) {
    return;
  }

  const Count& blamed = role.moeTp.origin.fromUser() ? role.moeTp : role.moeEp;
  const Int stageDevices = quotient(role.devices(), role.pp).valueOr(*role.moeEp * *role.moeTp);
  refuse(blamed.origin, "a split into both moe_ep and moe_tp", runtime.title,
         formatted("use moe_ep: {0} with moe_tp: 1, or moe_ep: 1 with moe_tp: {0}", stageDevices),
         findings);
}

/// The files state all three limits, so that the memory needed does not depend on the release.
void completeLimits(Role& role) {
  const Node& stock = builtInDefaults()[role.name()]["values"];
  role.memoryFraction.fill(Real(stock["memoryFraction"]));
  role.maxBatchSize.fill(Count(stock["maxBatchSize"]));

  // A step must have room for the tokens of a full batch. Whichever limit is a default gives way.
  Count& batchSize = role.maxBatchSize;
  Count& stepTokens = role.maxBatchedTokens;
  const Int batchTokens = batchSize.valueOr(1) * (role.draftTokens() + 1);
  stepTokens.fill(std::max(stock["maxBatchedTokens"].integer().value(), batchTokens));

  const bool batchSizeIsDefault = batchSize.origin.standing == Standing::Default;
  if (batchSizeIsDefault && stepTokens && batchSize.above(*stepTokens)) {
    batchSize = {*stepTokens, stepTokens.origin.derived()};
  }
}

// Options.

constexpr std::string_view kInterleaveFlag = "cp-kv-cache-interleave-size";

bool movesSplitCache(const Role& role) {
  return splitsCache(role) && hasConnector(role);
}

void refuseTypedFlags(Role& role, Findings& findings) {
  // moeconf writes no connector for a mixed role, so the user may give it that of a cache pool.
  const bool usesCachePool =
      role.kind == RoleKind::Mixed && role.options[kTransferFlag]["kv_role"].text() == "kv_both";
  Node cachePool = usesCachePool ? role.options.take(kTransferFlag) : Node();

  refuseTypedOptions(role, typedKeyFor, findings);
  role.options.set(kTransferFlag, std::move(cachePool));
}

/// A switch takes no value, and moeconf must read and extend the JSON of the others.
void refuseUnfitReferences(Role& role, Findings& findings) {
  role.options.eraseIf([&](const Node& flag) {
    if (!isReference(flag)) {
      return false;
    }
    const bool isJson = takesJsonObject(flag.key());
    if (!isJson && !isSwitch(flag.key())) {
      return false;
    }

    findings
        .add("unsupported-value", {flag},
             formatted("{} is {}, so it cannot be completed at launch", flag.key(),
                       isJson ? "a JSON object" : "a switch"))
        .help(isJson ? "write its keys as a map" : "write true or false");
    return true;
  });
}

/// Whether vLLM loads such weights with `--quantization ascend`.
bool needsAscendQuantization(Quantization quantization) {
  switch (quantization) {
    case Quantization::W8A8:
    case Quantization::W8A8C8:
    case Quantization::W4A8:
    case Quantization::W4A8C8:
    case Quantization::Mxfp8:
    case Quantization::Mxfp4:
    case Quantization::W4A4C8:
      return true;
    case Quantization::Bf16:
    case Quantization::W4A16:
    case Quantization::Fp8:
    case Quantization::Other:
      return false;
  }
  return false;
}

/// The options that the role's own are merged over.
Node defaultOptions(const Deployment& deployment, const Role& role) {
  Node options = roleDefaults(deployment, role, "options");
  merge(options, neededOptions(deployment, role));

  const auto& quantization = deployment.model.quantization;
  if (quantization && needsAscendQuantization(*quantization)) {
    options.set("quantization", {"ascend", quantization.origin.derived()});
  }

  // `completeInterleave` works out its value.
  if (movesSplitCache(role)) {
    options.set(kInterleaveFlag, {kStockBlockTokens, role.origin.derived()});
  }

  // The role's choice between eager mode and graph mode replaces the default one.
  if (role.options["enforce-eager"].isTrue()) {
    options.take("compilation-config");
  }
  if (role.options["compilation-config"].isObject()) {
    options.take("enforce-eager");
  }
  return options;
}

/// A preset's split of the LM head may not fit the layout that the user chose.
void dropUnfitHeadSplit(Role& role, Findings& findings) {
  constexpr std::string_view kSplits = "/additional-config/finegrained_tp_config";
  constexpr std::string_view kHeadSplit =
      "/additional-config/finegrained_tp_config/lmhead_tensor_parallel_size";

  const Count size(role.options.at(kHeadSplit));
  if (!size.above(0) || !role.dp) {
    return;
  }
  const bool fits = *role.dp % *size == 0 && !role.tp.above(1);
  if (fits) {
    return;
  }

  dropDefault(role.options, kHeadSplit, role, "tp 1 and a dp that it divides", findings);
  if (role.options.at(kSplits).size() == 0) {
    role.options.takeAt(kSplits);
  }
}

/// A switch takes no value, so a 1 or a 0 can only mean on or off.
void completeSwitches(Role& role) {
  for (Node& option : role.options) {
    const auto meant = option.isScalar() && !option.boolean() ? looseBoolean(option) : std::nullopt;
    const OptionRow* row = meant ? newestRow(flagName(option.key())) : nullptr;
    if (row != nullptr && isSwitch(option.key())) {
      option.become({*meant, option.origin});
    }
  }
}

/// A connector moves whole blocks, so a split cache must be split by blocks.
void completeInterleave(const Deployment& deployment, Role& role) {
  if (!movesSplitCache(role)) {
    return;
  }

  // Without the flag, vLLM's own small blocks may stay.
  const Node stated = role.options["block-size"];
  const Setting inEffect = Settings(deployment, role)["block-tokens"];
  const Origin origin = role.origin.derived();
  if (!stated.present() && inEffect.isKnown() && inEffect.number != kStockBlockTokens) {
    role.options.set("block-size", {kStockBlockTokens, origin});
  }

  if (role.options[kInterleaveFlag].origin.standing == Standing::Derived) {
    const Int tokens = stated.present() && inEffect.isKnown()
                           ? static_cast<Int>(inEffect.number)
                           : countIn(stated).valueOr(kStockBlockTokens);
    role.options.set(kInterleaveFlag, isReference(stated) ? stated : Node(tokens, origin));
  }
}

void dropUnusedSpeculation(Role& role, Findings& findings) {
  if (role.mtp.is(true)) {
    return;
  }

  // A recipe's keys go with its draft tokens.
  const Node config = role.options.take("speculative-config");
  const bool isRecipes = config.isObject() && config.size() > 0 &&
                         std::ranges::all_of(config, isFromVendor, &Node::origin);
  if (config.present() && role.mtp.is(false) && !isRecipes) {
    findings
        .add("missing-value", {config},
             formatted("{} has speculative-config, but speculation is off", role.name()))
        .help("set speculativeTokens");
  }
}

void addCertificates(const Deployment& deployment, Role& role, Findings& findings) {
  const Node& tls = deployment.tls;
  if (!tls.present() || tls.isUnknown() || tls.boolean() == false) {
    return;
  }

  const bool hasRouter = !deployment.isMixed() || deployment.launcher().placesRanks;
  if (hasRouter) {
    refuse(tls.origin, "tls", "this target, whose router speaks plain HTTP to vLLM",
           "end TLS in front of it, or use patch", findings);
    return;
  }

  const std::size_t errorsBefore = findings.fatalCount();
  for (const Node& entry : tls) {
    if (const Node& flag = builtInDefaults()["tls flags"][entry.key()]; flag.present()) {
      role.options.set(flag.text(), entry);
    } else {
      refuse(entry.origin, "tls." + entry.key(), deployment.runtime().title,
             "use caCert, cert and key", findings);
    }
  }

  const bool refusedAny = findings.fatalCount() != errorsBefore;
  const bool hasCertificate = tls["cert"].present() && tls["key"].present();
  if (!refusedAny && !hasCertificate) {
    findings.add("missing-value", {tls}, "vLLM has no default certificate")
        .help("set tls.cert and tls.key");
  }
}

void completeOptions(const Deployment& deployment, Role& role, Findings& findings) {
  role.options = canonicalFlags(role.options, findings);
  refuseTypedFlags(role, findings);
  refuseUnfitReferences(role, findings);
  completeSwitches(role);

  Node options = defaultOptions(deployment, role);
  merge(options, std::move(role.options));
  role.options = std::move(options);

  dropUnfitHeadSplit(role, findings);
  addCertificates(deployment, role, findings);
}

// Settings whose place depends on the release. What the user wrote stays where it is.

bool isVendorValue(const Node& value) {
  return value.present() && !value.origin.fromUser();
}

/// Leaves the key alone if the role has it.
void fillSchedulerKey(const Deployment& deployment, Role& role, std::string_view key, Node value) {
  if (additional(role, key).present()) {
    return;
  }

  const std::string_view parent = deployment.since(kSchedulerConfigAdded)
                                      ? "/additional-config/scheduler_config"
                                      : "/additional-config";
  role.options.setAt(formatted("{}/{}", parent, key), std::move(value));
}

void moveBalanceScheduling(const Deployment& deployment, Role& role) {
  if (isVendorValue(role.env[kBalanceVariable]) && deployment.since(kBalanceSchedulingIsKey)) {
    const Node variable = role.env.take(kBalanceVariable);
    fillSchedulerKey(deployment, role, kBalanceKey, {true, variable.origin});
  }
}

void moveRecomputeScheduler(const Deployment& deployment, Role& role) {
  const Node& atTopLevel = role.options["additional-config"][kRecomputeKey];
  if (isVendorValue(atTopLevel) && deployment.since(kSchedulerConfigAdded)) {
    Node value = role.options.find("additional-config")->take(kRecomputeKey);
    fillSchedulerKey(deployment, role, kRecomputeKey, std::move(value));
  }
}

void moveFusedMc2(const Deployment& deployment, Role& role) {
  if (!isVendorValue(additional(role, kFusedMc2Key)) || !deployment.before(kFusedMc2IsKey)) {
    return;
  }

  Node value = role.options.find("additional-config")->take(kFusedMc2Key);
  if (!role.env[kFusedMc2Variable].present()) {
    role.env.set(kFusedMc2Variable, std::move(value));
  }
}

void addCpVariable(const Deployment& deployment, Role& role) {
  const bool needsVariable = role.cp.above(1) && deployment.before(kCpNeedsNoVariable);
  if (needsVariable && !role.env[kCpVariable].present()) {
    role.env.set(kCpVariable, {1, role.cp.origin.derived()});
  }
}

void addExpertMap(const Deployment& deployment, Role& role) {
  const Text& map = deployment.model.expertMap;
  if (!map || role.kind == RoleKind::Prefill) {
    return;
  }

  const std::string_view pointer = deployment.before(kEplbConfigAdded)
                                       ? "/additional-config/expert_map_path"
                                       : "/additional-config/eplb_config/expert_map_path";
  role.options.setAt(pointer, map.node());
}

void adaptToRelease(const Deployment& deployment, Role& role) {
  moveBalanceScheduling(deployment, role);
  moveRecomputeScheduler(deployment, role);
  moveFusedMc2(deployment, role);
  addCpVariable(deployment, role);
  addExpertMap(deployment, role);
}

void dropEmptyOptions(Role& role) {
  role.options.eraseIf([](const Node& option) { return option.isObject() && option.size() == 0; });
}

}  // namespace

const Node& builtInDefaults() {
  static const Node& defaults = builtIn("runtimes/vllm/defaults.json");
  return defaults;
}

Node roleDefaults(const Deployment& deployment, const Role& role, std::string_view section) {
  if (deployment.followsRecipe) {
    return Node::object();
  }
  if (role.kind == RoleKind::Mixed) {
    return layered(builtInDefaults(), {"all", role.name()}, section);
  }
  return layered(builtInDefaults(), {"all", "split", role.name()}, section);
}

void completeRoles(Deployment& deployment, Findings& findings) {
  completeTransfer(deployment, findings);

  for (Role& role : deployment.roles) {
    dropUnsupportedFields(role, deployment.runtime(), findings);
    refuseTwoExpertSplits(role, deployment.runtime(), findings);
    completeOptions(deployment, role, findings);
  }
  completeDrafts(deployment, findings);

  for (Role& role : deployment.roles) {
    dropUnusedSpeculation(role, findings);
    completeLimits(role);
    fitToSpec(deployment, role, findings);
    completeVariables(deployment, role, findings);
    adaptToRelease(deployment, role);
    fitToRelease(deployment, role, findings);
    dropEmptyOptions(role);
    dropDeadDefaults(deployment, role.env);

    fitToRole(deployment, role, findings);
    completeInterleave(deployment, role);
    completeGraphSizes(deployment, role);
    raiseDefaultBuffer(deployment, role);
  }
  noteOptionsInDoubt(deployment, findings);
  noteNewerDefaults(deployment, findings);
}

}  // namespace moeconf::vllm
