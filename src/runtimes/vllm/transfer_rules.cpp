// The rules on moving the cache from prefill to decode. They come from vLLM-Ascend's
// mooncake_connector.py, utils.py (check_kv_extra_config) and ascend_config.py. Each function's
// name starts with its rule's id.
#include "rules/advice.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_rules.hpp"
#include "runtimes/vllm/role_settings.hpp"

namespace moeconf::vllm {
namespace {

// The degrees that a connector's config states for both sides.

struct SizeKey {
  std::string_view name;
  Count Role::*degree;
};

constexpr SizeKey kDpSize{"dp_size", &Role::dp};
constexpr SizeKey kTpSize{"tp_size", &Role::tp};
constexpr SizeKey kPpSize{"pp_size", &Role::pp};
constexpr std::array kTransferSides{RoleKind::Prefill, RoleKind::Decode};

/// What the connector of `role` says of a side's degree.
const Node& statedSize(const Role& role, RoleKind side, const SizeKey& key) {
  return transferConfig(role.options)["kv_connector_extra_config"][nameOf(side)][key.name];
}

/// The degree that a side runs with. If its flags were not read, `role` is believed.
Count actualSize(const Deployment& deployment, const Role& role, RoleKind side,
                 const SizeKey& key) {
  if (const Role* sideRole = deployment.role(side)) {
    return sideRole->*key.degree;
  }
  return Count(statedSize(role, side, key));
}

/// A launcher that places the ranks adds the sizes itself. A spec without hosts has no files yet,
/// and so has neither the sizes nor a `kv_role`.
bool mustStateSizes(const Deployment& deployment, const Role& role) {
  return !deployment.launcher().placesRanks && role.options[kTransferFlag]["kv_role"].present();
}

void kvSizesKey(const Deployment& deployment, const Role& role, RoleKind side, const SizeKey& key,
                Findings& findings) {
  const Node& stated = statedSize(role, side, key);
  const Count actual = actualSize(deployment, role, side, key);
  const bool bothKnown = stated.present() && !stated.isUnknown() && actual;
  if (!bothKnown || stated.integer() == *actual) {
    return;
  }

  // Transfers go by the other side's tp, and not by its dp.
  const bool isOtherSidesDp = side != role.kind && key.name == kDpSize.name;
  const bool isReplacedByRequests =
      role.kind == RoleKind::Decode && side == RoleKind::Prefill && key.name == kTpSize.name &&
      deployment.kvConnector.value == kPullConnector && deployment.since(kRequestsCarryPrefillTp) &&
      role.tp && stated.integer() >= *role.tp && *stated.integer() % *role.tp == 0;
  findings
      .add("kv-sizes", {stated, actual},
           formatted("{} gives {}.{} as {}, but {} runs with {}", role.name(), nameOf(side),
                     key.name, shown(stated), nameOf(side), *actual))
      .warningIf(isOtherSidesDp || isReplacedByRequests)
      .help(formatted("set it to {}", *actual));
}

void kvSizes(const Deployment& deployment, const Role& role, Findings& findings) {
  for (const RoleKind side : kTransferSides) {
    for (const SizeKey& key : {kDpSize, kTpSize, kPpSize}) {
      kvSizesKey(deployment, role, side, key, findings);
    }
  }
}

Strings missingSizes(const Deployment& deployment, const Role& role) {
  Strings missing;
  const auto require = [&](RoleKind side, const SizeKey& key) {
    if (!statedSize(role, side, key).present()) {
      missing.push_back(formatted("{}.{}", nameOf(side), key.name));
    }
  };

  for (const RoleKind side : kTransferSides) {
    require(side, kDpSize);
    require(side, kTpSize);
    if (side == RoleKind::Prefill && actualSize(deployment, role, side, kPpSize).above(1)) {
      require(side, kPpSize);
    }
  }
  return missing;
}

void kvConfigSizes(const Deployment& deployment, const Role& role, Findings& findings) {
  const Strings missing = missingSizes(deployment, role);
  if (missing.empty()) {
    return;
  }

  // Later releases of the layerwise connector do without the sizes, but not with a broken entry.
  const Node& config = transferConfig(role.options);
  const auto isBroken = [&](RoleKind side) {
    const Node& sizes = config["kv_connector_extra_config"][nameOf(side)];
    return sizes.present() && !sizes.isObject() && !sizes.isUnknown();
  };
  const bool mayDoWithout = config["kv_connector"].text() == kLayerwiseConnector &&
                            !deployment.before(kLayerwiseNeedsNoSizes) &&
                            std::ranges::none_of(kTransferSides, isBroken);
  findings
      .add(
          "kv-config", {config},
          formatted("{}'s kv_connector_extra_config lacks {}", role.name(), listed(missing, "and")))
      .warningIf(mayDoWithout);
}

// One role and its connector.

Text connectorNamedBy(const Role& role) {
  return Text(transferConfig(role.options)["kv_connector"]);
}

void kvConnector(const Deployment& deployment, const Role& role, Findings& findings) {
  Text connector = connectorNamedBy(role);
  connector.fill(deployment.kvConnector);

  const Model& model = deployment.model;
  const bool hasInt8GqaCache = model.hasInt8Cache() && hasAttention(deployment, Attention::Gqa);
  if (connector.value == kPullConnector && hasInt8GqaCache) {
    findings
        .add("kv-connector", {connector, model.quantization},
             formatted("{} cannot move the INT8 cache of a GQA model", kPullConnector))
        .help(formatted("use {}", kLayerwiseConnector));
  }
}

/// A connector moves whole blocks. Without one, a block need only hold whole turns.
void kvConfigInterleave(const Settings& settings, Findings& findings) {
  const Role& role = settings.role();
  if (!splitsCache(role) || settings.release().judgedAs < kSpChecked) {
    return;
  }

  Count interleave = settings["--cp-kv-cache-interleave-size"].count();
  if (!interleave.origin.source) {
    interleave.origin = (role.cp.above(1) ? role.cp : role.sp).origin;
  }
  const Count block = settings["block-tokens"].count();
  if (!interleave.above(0) || !block || *interleave == *block) {
    return;
  }

  const bool movesCache = hasConnector(role);
  // With sparse attention, the engine takes the block size by itself.
  const bool splitsTurn = role.sp.above(1) && *block % *interleave != 0 &&
                          !hasAttention(settings.deployment(), Attention::SparseMla);
  if (!movesCache && !splitsTurn) {
    return;
  }

  const Count statedBlock = countIn(role.options["block-size"]);
  const bool isReset = statedBlock && *statedBlock != *block;
  findings
      .add(movesCache ? RuleId("kv-config") : RuleId("decode-cp"), {interleave},
           formatted("{} {} a cache that context parallelism splits, so "
                     "--cp-kv-cache-interleave-size must {} the block size, {}",
                     role.name(), movesCache ? "moves" : "has", movesCache ? "be" : "divide",
                     *block))
      .note(isReset ? "with chunked prefill or prefix caching, the engine ignores --block-size"
                    : "")
      .help("set " + optionSetTo(settings.deployment(), "cp-kv-cache-interleave-size", *block));
}

/// Decode's degrees must divide prefill's, so decode is the side to change.
std::string decodeLayoutHelp(const Deployment& deployment, Int prefillTp) {
  const Role* decode = deployment.role(RoleKind::Decode);
  if (decode == nullptr || !layoutOf(deployment, *decode)) {
    return "give decode a tp of " + listed(asText(divisors(prefillTp)));
  }

  const auto dividesPrefill = [&](const InstanceLayout& layout) {
    return prefillTp % layout.tp == 0;
  };
  return "in decode, " + layoutHelp(deployment, *decode, {dividesPrefill});
}

void kvLayoutPipeline(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!role.pp.above(1)) {
    return;
  }

  if (role.kind == RoleKind::Decode) {
    findings.add("kv-layout", {role.pp}, "the KV connector takes no pp on decode")
        .help("in decode, " + layoutHelp(deployment, role));
  } else if (role.cp.above(1)) {
    findings.add("kv-layout", {role.pp}, "the KV connector takes pp or cp, not both")
        .help("in prefill, " + layoutHelp(deployment, role));
  }
}

void kvLayoutTp(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count prefill = actualSize(deployment, role, RoleKind::Prefill, kTpSize);
  const Count decode = actualSize(deployment, role, RoleKind::Decode, kTpSize);
  if (!prefill.above(0) || !decode.above(0)) {
    return;
  }

  if (*decode > *prefill) {
    // With GQA, vllm_ascend/ascend_config.py refuses it for every connector.
    const bool mayTakeIt = deployment.kvConnector.value == kLayerwiseConnector &&
                           !deployment.before(kLayerwiseTakesAnyTp) &&
                           !hasAttention(deployment, Attention::Gqa);
    findings
        .add("kv-layout", {decode, prefill},
             formatted("decode tp {} is above prefill tp {}, which {}", *decode, *prefill,
                       mayTakeIt ? "no vendor recipe has" : "the KV connector refuses"))
        .warningIf(mayTakeIt)
        .help(decodeLayoutHelp(deployment, *prefill));
    return;
  }

  if (hasAttention(deployment, Attention::Gqa) && *prefill % *decode != 0) {
    findings
        .add("kv-layout", {decode, prefill},
             formatted("without MLA, decode tp {} must divide prefill tp {}", *decode, *prefill))
        .help(decodeLayoutHelp(deployment, *prefill));
  }
}

void checkTransferSide(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!movesCacheByMooncake(role)) {
    return;
  }

  if (mustStateSizes(deployment, role)) {
    kvSizes(deployment, role, findings);
    kvConfigSizes(deployment, role, findings);
  }
  kvConnector(deployment, role, findings);
  kvLayoutPipeline(deployment, role, findings);
  kvLayoutTp(deployment, role, findings);
}

// Prefill against decode.

void kvConnectorPair(const Role& prefill, const Role& decode, Findings& findings) {
  const Text sender = connectorNamedBy(prefill);
  const Text receiver = connectorNamedBy(decode);
  if (sender && receiver && *sender != *receiver) {
    findings.add(
        "kv-connector", {receiver, sender},
        formatted("prefill uses {}, but decode {}", inQuotes(*sender), inQuotes(*receiver)));
  }
}

/// The number of parts that context parallelism splits a request's cache into.
Count cacheParts(const Role& role) {
  return product({role.cp, role.sp});
}

bool cachePartsClash(const Role& prefill, const Role& decode) {
  const Count sent = cacheParts(prefill);
  const Count received = cacheParts(decode);
  return sent && received && *sent % *received != 0;
}

void kvLayoutCacheParts(const Deployment& deployment, const Role& prefill, const Role& decode,
                        Findings& findings) {
  if (!cachePartsClash(prefill, decode)) {
    return;
  }

  const Count sent = cacheParts(prefill);
  const Count received = cacheParts(decode);
  findings
      .add("kv-layout", {received, sent},
           formatted("decode splits a cache {} ways, which does not divide prefill's {}; this "
                     "starts, and fails at the first transfer",
                     *received, *sent))
      .help("in decode, " + layoutHelp(deployment, decode));
}

void decodeCpAdvicePair(const Deployment& deployment, const Role& prefill, const Role& decode,
                        Findings& findings) {
  if (!hasAttention(deployment, Attention::SparseMla) || cachePartsClash(prefill, decode)) {
    return;
  }

  const bool onOneSideOnly = prefill.sp && decode.sp && prefill.sp.above(1) != decode.sp.above(1);
  if (onOneSideOnly) {
    findings.add(
        "decode-cp-advice", {prefill.sp, decode.sp},
        "with sparse attention, decode context parallelism on one side only lowers accuracy");
  }
}

/// A block is the unit in which the cache moves, so both sides must lay it out alike.
void kvLayoutBlocks(const Settings& prefill, const Settings& decode, Findings& findings) {
  const auto isStated = [&](std::string_view flag) {
    return prefill.mayBeGiven(flag) || decode.mayBeGiven(flag);
  };
  if (!isStated("--block-size") && !isStated("--enable-chunked-prefill")) {
    return;
  }

  // Some models keep the size that they are given. The shape of those is not known.
  const auto blockOf = [](const Settings& side) {
    const Setting tokens = side["block-tokens"];
    return tokens.isKnown() ? tokens.count() : side["--block-size"].count();
  };
  const Count sent = blockOf(prefill);
  const Count received = blockOf(decode);
  if (!sent.above(0) || !received.above(0) || *sent == *received) {
    return;
  }

  const Deployment& deployment = prefill.deployment();
  const bool oneDividesOther = *sent % *received == 0 || *received % *sent == 0;
  const bool isConverted = oneDividesOther && !deployment.before(kBlockSizesMayDiffer);
  findings
      .add("kv-layout", {received, sent, decode.role().origin.derived()},
           formatted("prefill has the block size {}, but decode {}", *sent, *received))
      .warningIf(isConverted || deployment.kvConnector.value != kPullConnector ||
                 !deployment.model.shape)
      .help("give both roles " + optionSetTo(deployment, "block-size", std::max(*sent, *received)));
}

void kvLayoutCacheType(const Role& prefill, const Role& decode, Findings& findings) {
  const Node& sent = prefill.options["kv-cache-dtype"];
  const Node& received = decode.options["kv-cache-dtype"];
  const bool isInDoubt = sent.isUnknown() || received.isUnknown() || prefill.mayHaveMoreOptions ||
                         decode.mayHaveMoreOptions;
  if (isInDoubt || prefill.tuning.int8Cache == decode.tuning.int8Cache) {
    return;
  }

  findings
      .add("kv-layout", {received, sent},
           "only one of prefill and decode keeps its cache in 8 bits, and the cache moves as it is")
      .warningIf(true)
      .help("give both roles the same kv-cache-dtype");
}

/// The state that a linear layer hands over has room for the draft tokens, and DSpark drafts a
/// whole block at once.
void speculativeAdviceEqualDrafts(const Role& prefill, const Role& decode, std::string_view subject,
                                  Findings& findings) {
  const auto isKnown = [](const Role& role) {
    return role.mtp.is(false) || role.speculativeTokens;
  };
  if (!isKnown(prefill) || !isKnown(decode) || prefill.draftTokens() == decode.draftTokens()) {
    return;
  }

  findings.add("speculative-advice", {prefill.speculativeTokens, decode.speculativeTokens},
               formatted("for {}, the manual advises as many draft tokens on prefill as on decode, "
                         "not {} and {}",
                         subject, prefill.draftTokens(), decode.draftTokens()));
}

void speculativeAdvice(const Model& model, const Role& prefill, const Role& decode,
                       Findings& findings) {
  if (model.outline && model.outline->isHybrid) {
    speculativeAdviceEqualDrafts(prefill, decode, "a model with linear attention", findings);
    return;
  }
  if (prefill.speculativeMethod.is("dspark") || decode.speculativeMethod.is("dspark")) {
    speculativeAdviceEqualDrafts(prefill, decode, "DSpark", findings);
    return;
  }
  if (!prefill.mtp.is(true)) {
    return;
  }

  if (decode.mtp.is(false) || prefill.speculativeTokens.above(1)) {
    findings.add("speculative-advice", {prefill.speculativeTokens, decode.mtp},
                 "the manual advises 1 draft token on prefill, and 1 or more on decode");
  }
}

}  // namespace

void checkTransfer(std::span<const Settings> roles, Findings& findings) {
  for (const Settings& side : roles) {
    checkTransferSide(side.deployment(), side.role(), findings);
    kvConfigInterleave(side, findings);
  }
  if (roles.size() != 2) {
    return;
  }

  const Deployment& deployment = roles.front().deployment();
  const Role& prefill = roles.front().role();
  const Role& decode = roles.back().role();
  kvConnectorPair(prefill, decode, findings);
  kvLayoutCacheParts(deployment, prefill, decode, findings);
  kvLayoutBlocks(roles.front(), roles.back(), findings);
  kvLayoutCacheType(prefill, decode, findings);
  decodeCpAdvicePair(deployment, prefill, decode, findings);
  speculativeAdvice(deployment.model, prefill, decode, findings);
}

}  // namespace moeconf::vllm
