// The rules on moving the cache from prefill to decode. They come from vLLM-Ascend's
// mooncake_connector.py, utils.py (check_kv_extra_config) and ascend_config.py. Each function's
// name starts with its rule's id.
#include "catalog/hardware_catalog.hpp"
#include "rules/advice.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_rules.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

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
  findings
      .add("kv-sizes", {stated, actual},
           formatted("{} gives {}.{} as {}, but {} runs with {}", role.name(), nameOf(side),
                     key.name, shown(stated), nameOf(side), *actual))
      .warningIf(isOtherSidesDp)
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

  const Node& config = transferConfig(role.options);
  findings
      .add(
          "kv-config", {config},
          formatted("{}'s kv_connector_extra_config lacks {}", role.name(), listed(missing, "and")))
      .warningIf(config["kv_connector"].text() == kLayerwiseConnector);
}

// One role and its connector.

Text connectorNamedBy(const Role& role) {
  return Text(transferConfig(role.options)["kv_connector"]);
}

/// A role reads as mixed if its `kv_role` is neither of the two sides'.
void kvConfigRole(const Role& role, Findings& findings) {
  const Node& config = role.options[kTransferFlag];
  if (config.isObject() && config["kv_role"].text() != "kv_both") {
    findings.add("kv-config", {config}, "kv_role must be kv_producer, kv_consumer or kv_both");
  }
}

void kvConnector(const Deployment& deployment, const Role& role, Findings& findings) {
  Text connector = connectorNamedBy(role);
  connector.fill(deployment.kvConnector);

  if (connector.value == kHybridConnector && deployment.before(kHybridConnectorAdded)) {
    findings.add("kv-connector", {connector},
                 formatted("release {} has no {}", *deployment.engineVersion, kHybridConnector));
    return;
  }

  const Model& model = deployment.model;
  const bool hasInt8GqaCache = model.hasInt8Cache() && hasAttention(deployment, Attention::Gqa);
  if (connector.value == kPullConnector && hasInt8GqaCache) {
    findings
        .add("kv-connector", {connector, model.quantization},
             formatted("{} cannot move the INT8 cache of a GQA model", kPullConnector))
        .help(formatted("use {}", kLayerwiseConnector));
  }
}

void kvConfigInterleave(const Deployment& deployment, const Role& role, Findings& findings) {
  // Without the flag, the devices take turns token by token.
  constexpr Int kStockInterleave = 1;

  if (!splitsCache(role)) {
    return;
  }

  const Count& splittingDegree = role.cp.above(1) ? role.cp : role.sp;
  Count interleave = countIn(role.options["cp-kv-cache-interleave-size"]);
  interleave.fill(kStockInterleave, splittingDegree.origin);
  Count blockTokens = countIn(role.options["block-size"]);
  blockTokens.fill(kStockBlockTokens);
  if (!interleave || !blockTokens || *interleave == *blockTokens) {
    return;
  }

  findings
      .add("kv-config", {interleave},
           formatted("{} moves a cache that context parallelism splits, so "
                     "--cp-kv-cache-interleave-size must be the block size",
                     role.name()))
      .help("set " + optionSetTo(deployment, "cp-kv-cache-interleave-size", *blockTokens));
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
    findings
        .add("kv-layout", {decode, prefill},
             formatted("decode tp {} is above prefill tp {}, which the KV connector refuses",
                       *decode, *prefill))
        .warningIf(deployment.kvConnector.value != kPullConnector)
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

// Mooncake picks ports of its own at random, from a range whose size depends on a node's devices.

constexpr Int kFirstReservedPort = 20000;
constexpr Int kReservedPortsPerDevice = 1000;

/// The side of that range that a help points to. Each kind of port keeps to one, so that they do
/// not clash with each other.
enum class FreePorts { Below, Above };

/// The port after that range. If the hardware is not known, the widest range counts.
Int endOfReservedPorts(const Hardware* hardware) {
  const Int devices = hardware != nullptr ? hardware->devicesPerNode : mostDevicesPerNode();
  return kFirstReservedPort + kReservedPortsPerDevice * devices;
}

void reservedPortRange(std::string_view name, const Count& first, Int count, FreePorts advised,
                       const Hardware* hardware, Findings& findings) {
  if (!first || *first + count <= kFirstReservedPort) {
    return;
  }
  const Int end = endOfReservedPorts(hardware);
  if (*first >= end) {
    return;
  }

  const std::string last = hardware != nullptr ? std::to_string(end - 1) : "27999, or 35999 on A3";
  findings
      .add("reserved-port", {first},
           formatted("{} {} lies where Mooncake picks ports at random ({} to {}), so now and then "
                     "it is taken",
                     name, *first, kFirstReservedPort, last))
      .help(advised == FreePorts::Above
                ? formatted("use {} or above", end)
                : formatted("use a free port below {}", kFirstReservedPort));
}

void reservedPort(const Deployment& deployment, const Role& role, Findings& findings) {
  const Ports& ports = deployment.ports;
  const Node& stated = transferConfig(role.options)["kv_port"];
  const Count kvPort = stated.present() ? countIn(stated) : ports.kv;
  const Int workers = product({role.dp, role.groupDevices()}).valueOr(1);

  reservedPortRange("kv_port", kvPort, workers, FreePorts::Above, deployment.hardware, findings);
  reservedPortRange("the HTTP port", ports.http, 1, FreePorts::Below, deployment.hardware,
                    findings);
  reservedPortRange("the DP handshake port", ports.rpc, 1, FreePorts::Below, deployment.hardware,
                    findings);
}

void checkTransferSide(const Deployment& deployment, const Role& role, Findings& findings) {
  // Other connectors have other needs.
  const Text connector = connectorNamedBy(role);
  const bool usesOtherConnector = connector.given() && !isMooncake(connector.valueOr(""));
  if (!kindIsKnown(role) || usesOtherConnector) {
    return;
  }

  if (mustStateSizes(deployment, role)) {
    kvSizes(deployment, role, findings);
    kvConfigSizes(deployment, role, findings);
  }
  kvConnector(deployment, role, findings);
  kvConfigInterleave(deployment, role, findings);
  kvLayoutPipeline(deployment, role, findings);
  reservedPort(deployment, role, findings);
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

void speculativeAdvice(const Role& prefill, const Role& decode, Findings& findings) {
  if (!prefill.mtp.is(true)) {
    return;
  }

  if (decode.mtp.is(false) || prefill.speculativeTokens.above(1)) {
    findings.add("speculative-advice", {prefill.speculativeTokens, decode.mtp},
                 "the manual advises 1 draft token on prefill, and 1 or more on decode");
  }
}

}  // namespace

void checkTransfer(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    if (role.kind == RoleKind::Mixed) {
      kvConfigRole(role, findings);
    } else {
      checkTransferSide(deployment, role, findings);
    }
  }

  const Role* prefill = deployment.role(RoleKind::Prefill);
  const Role* decode = deployment.role(RoleKind::Decode);
  if (prefill == nullptr || decode == nullptr) {
    return;
  }

  kvConnectorPair(*prefill, *decode, findings);
  kvLayoutCacheParts(deployment, *prefill, *decode, findings);
  decodeCpAdvicePair(deployment, *prefill, *decode, findings);
  speculativeAdvice(*prefill, *decode, findings);
}

}  // namespace moeconf::vllm
