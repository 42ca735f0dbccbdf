// Prefill against decode, from mooncake_connector.py, utils.py (check_kv_extra_config) and
// ascend_config.py.
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// A side's degree: from its own flags if we have them, else from what `role` says of it.
Count degreeOf(RoleKind side, std::string_view key, const Deployment& deployment,
               const Role& role) {
  const Role* own = deployment.role(side);
  if (own == nullptr) {
    return Count(transferConfig(role.options)["kv_connector_extra_config"][nameOf(side)][key]);
  }
  if (key == "dp_size") {
    return own->dp;
  }
  return key == "tp_size" ? own->tp : own->pp;
}

void checkSizes(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& config = transferConfig(role.options);
  // A spec without hosts has no files yet, and so none of what the writer adds.
  if (!role.options.at("/kv-transfer-config/kv_role").present() ||
      deployment.launcher().placesRanks) {
    return;
  }
  Strings missing;
  for (const RoleKind side : {RoleKind::Prefill, RoleKind::Decode}) {
    for (const std::string_view key : {"dp_size", "tp_size", "pp_size"}) {
      const Node& stated = config["kv_connector_extra_config"][nameOf(side)][key];
      const Count actual = degreeOf(side, key, deployment, role);
      if (!stated.present() &&
          (key != "pp_size" || (side == RoleKind::Prefill && actual.above(1)))) {
        missing.push_back(formatted("{}.{}", nameOf(side), key));
      }
      if (!stated.present() || stated.isUnknown() || !actual || stated.integer() == *actual) {
        continue;
      }
      findings
          .add("kv-sizes", {stated, actual},
               formatted("{} gives {}.{} as {}, but {} runs with {}", role.name(), nameOf(side),
                         key, shown(stated), nameOf(side), *actual))
          .warningIf(side != role.kind && key == "dp_size")  // Transfers go by the other side's tp.
          .help(formatted("set it to {}", *actual));
    }
  }
  if (missing.empty()) {
    return;
  }
  findings
      .add(
          "kv-config", {config},
          formatted("{}'s kv_connector_extra_config lacks {}", role.name(), listed(missing, "and")))
      .warningIf(config["kv_connector"].text() == kLayerwiseConnector);
}

void checkConnector(const Deployment& deployment, const Role& role, Findings& findings) {
  const Node& config = transferConfig(role.options);
  Text connector(config["kv_connector"]);
  connector.fill(deployment.kvConnector);
  const Model& model = deployment.model;
  if (connector.is(std::string(kHybridConnector)) && deployment.before({0, 20})) {
    findings.add("kv-connector", {connector},
                 formatted("release {} has no {}", *deployment.engineVersion, kHybridConnector));
  } else if (connector.is(std::string(kPullConnector)) && model.hasInt8Cache() && model.shape &&
             model.shape->attention == Attention::Gqa) {
    findings
        .add("kv-connector", {connector, model.quantization},
             formatted("{} cannot move the INT8 cache of a GQA model", kPullConnector))
        .help(formatted("use {}", kLayerwiseConnector));
  }
  Count interleave = countIn(role.options["cp-kv-cache-interleave-size"]);
  interleave.fill(1, (role.cp.above(1) ? role.cp : role.sp).origin);
  Count block = countIn(role.options["block-size"]);
  block.fill(kStockBlockTokens);
  if ((role.cp.above(1) || role.sp.above(1)) && interleave && block && *interleave != *block) {
    findings
        .add("kv-config", {interleave},
             formatted("{} moves a cache that context parallelism splits, so "
                       "--cp-kv-cache-interleave-size "
                       "must be the block size",
                       role.name()))
        .help(formatted("pass --cp-kv-cache-interleave-size {}", *block));
  }
  if (role.pp.above(1) && (role.kind == RoleKind::Decode || role.cp.above(1))) {
    findings.add("kv-layout", {role.pp},
                 role.kind == RoleKind::Decode ? "the KV connector takes no pp on decode"
                                               : "the KV connector takes pp or cp, not both");
  }
}

void checkReservedPorts(const Deployment& deployment, const Role& role, Findings& findings) {
  constexpr Int kFirstReserved = 20000;
  constexpr Int kReservedPerDevice = 1000;
  constexpr Int kFewestDevices = 8;
  const Int end = kFirstReserved +
                  kReservedPerDevice *
                      (deployment.hardware ? deployment.hardware->devicesPerNode : kFewestDevices);
  const Node& stated = transferConfig(role.options)["kv_port"];
  const Count kv = stated.present() ? countIn(stated) : deployment.ports.kv;
  const Int workers = product({role.dp, role.groupDevices()}).valueOr(1);
  for (const auto& [name, port, count] :
       {std::tuple("kv_port", kv, workers),
        std::tuple("the HTTP port", deployment.ports.http, Int{1}),
        std::tuple("the DP handshake port", deployment.ports.rpc, Int{1})}) {
    if (!port || *port + count <= kFirstReserved ||
        (deployment.hardware ? *port >= end
                             : *port >= kFirstReserved + 2 * (end - kFirstReserved))) {
      continue;
    }
    findings
        .add("reserved-port", {port},
             formatted("{} {} lies where Mooncake picks ports at random ({} to {}), so now and "
                       "then it is taken",
                       name, *port, kFirstReserved,
                       deployment.hardware ? std::to_string(end - 1) : "27999, or 35999 on A3"))
        .help(formatted("use {} or above", deployment.hardware ? end : 36000));
  }
}

void checkTensorSplit(const Deployment& deployment, const Role& role, Findings& findings) {
  const Count prefill = degreeOf(RoleKind::Prefill, "tp_size", deployment, role);
  const Count decode = degreeOf(RoleKind::Decode, "tp_size", deployment, role);
  if (!prefill.above(0) || !decode.above(0)) {
    return;
  }
  const auto& shape = deployment.model.shape;
  if (*prefill < *decode) {
    findings
        .add("kv-layout", {decode, prefill},
             formatted("decode tp {} is above prefill tp {}, which the KV connector refuses",
                       *decode, *prefill))
        .warningIf(!deployment.kvConnector.is(std::string(kPullConnector)))
        .help(formatted("set decode tp to {} or less", *prefill));
  } else if (*prefill % *decode != 0 && shape && shape->attention == Attention::Gqa) {
    findings.add(
        "kv-layout", {decode, prefill},
        formatted("without MLA, decode tp {} must divide prefill tp {}", *decode, *prefill));
  }
}

void checkPair(const Deployment& deployment, const Role& prefill, const Role& decode,
               Findings& findings) {
  const Text first(transferConfig(prefill.options)["kv_connector"]);
  const Text second(transferConfig(decode.options)["kv_connector"]);
  if (first && second && *first != *second) {
    findings.add("kv-connector", {second, first},
                 formatted("prefill uses {}, but decode {}", inQuotes(*first), inQuotes(*second)));
  }
  const Count sent = product({prefill.cp, prefill.sp});
  const Count received = product({decode.cp, decode.sp});
  const auto& shape = deployment.model.shape;
  if (sent && received && *sent % *received != 0) {
    findings.add(
        "kv-layout", {received, sent},
        formatted("decode splits a cache {} ways, which does not divide prefill's {}; this starts, "
                  "and fails at the first transfer",
                  *received, *sent));
  } else if (shape && shape->attention == Attention::SparseMla && prefill.sp && decode.sp &&
             prefill.sp.above(1) != decode.sp.above(1)) {
    findings.add(
        "decode-cp-advice", {prefill.sp, decode.sp},
        "with sparse attention, decode context parallelism on one side only lowers accuracy");
  }
  if (prefill.mtp.is(true) && (decode.mtp.is(false) || prefill.speculativeTokens.above(1))) {
    findings.add("speculative-advice", {prefill.speculativeTokens, decode.mtp},
                 "the manual advises 1 draft token on prefill, and 1 or more on decode");
  }
}

}  // namespace

void checkTransfer(const Deployment& deployment, Findings& findings) {
  for (const Role& role : deployment.roles) {
    const Node& config = role.options["kv-transfer-config"];
    if (role.kind == RoleKind::Mixed) {
      if (config.isObject() && config["kv_role"].text() != "kv_both") {
        findings.add("kv-config", {config}, "kv_role must be kv_producer, kv_consumer or kv_both");
      }
      continue;
    }
    // Other connectors have their own needs.
    const Text connector(transferConfig(role.options)["kv_connector"]);
    if (config.isUnknown() || (connector.given() && !isMooncake(connector.valueOr("")))) {
      continue;
    }
    checkSizes(deployment, role, findings);
    checkConnector(deployment, role, findings);
    checkReservedPorts(deployment, role, findings);
    checkTensorSplit(deployment, role, findings);
  }
  if (deployment.roles.size() == 2) {
    checkPair(deployment, deployment.roles[0], deployment.roles[1], findings);
  }
}

}  // namespace moeconf::vllm
