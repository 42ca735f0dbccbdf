#include "launchers/pymotor/rules.hpp"

#include "launch/completing.hpp"
#include "launchers/pymotor/file_keys.hpp"
#include "rules/advice.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/placement.hpp"

namespace moeconf::pymotor {

void unsupportedValue(const Deployment& deployment, Findings& findings) {
  const std::string& target = deployment.launcher().title;

  if (!deployment.hardware->labels.deployScript) {
    refuse(deployment.hardwareOrigin, "hardware " + deployment.hardware->name, target,
           "use engine: vllm; moeconf knows no hardware_type for it", findings);
  }

  const std::string portHelp =
      "remove it; the deploy script's services expect the coordinator on port 1025";
  refuse(deployment.ports.http.origin, "ports.http", target, portHelp, findings);
  refuse(deployment.ports.proxy.origin, "ports.proxy", target, portHelp, findings);

  if (deployment.mounts.size() > 0) {
    refuse(deployment.mounts.origin, "mounts", target, "put the files under model.mount", findings);
  }

  for (const Role& role : deployment.roles) {
    if (role.launch.is(Launch::Internal)) {
      refuse(role.launch.origin, "launch: internal", target,
             "remove it; each rank gets its own process", findings);
    }
  }
}

void keyType(const Node& config, Findings& findings) {
  for (const std::string_view pointer :
       {"/motor_engine_prefill_config", "/motor_engine_decode_config",
        "/motor_deploy_config/p_instances_num", "/motor_deploy_config/d_instances_num"}) {
    if (const Node& value = config.at(pointer); value.present()) {
      findings.add("key-type", {value.origin.key()},
                   formatted("a mixed deployment must not have {}", value.key()));
    }
  }
}

void kvConfig(const Role& role, const Node& flags, const Origin& origin, Findings& findings) {
  if (role.kind != RoleKind::Mixed && !flags[vllm::kTransferFlag].present()) {
    findings.add("kv-config", {origin.key()},
                 formatted("{} has no kv_transfer_config", role.name()));
  }
}

// From motor/engine_server/core/vllm/vllm_config.py, _process_multi_connector.
void kvConnectorPool(const Role& role, const Node& flags, Findings& findings) {
  const Node& config = flags[vllm::kTransferFlag];
  if (role.kind == RoleKind::Mixed || config["kv_connector"].text() != "MultiConnector") {
    return;
  }

  const Node& connectors = config["kv_connector_extra_config"]["connectors"];
  const Node& store = connectors.item(1);
  const auto report = [&](const Node& place, std::string_view need) {
    findings.add("kv-connector", {place, connectors, config},
                 formatted("in {}'s MultiConnector, PyMotor needs {}", role.name(), need));
  };

  if (connectors.size() < 2) {
    report(connectors, "two connectors");
  } else if (vllm::isMooncake(store["kv_connector"].text())) {
    report(store, "the Mooncake connector first, and the store second");
  } else if (!oneOf(store["kv_connector"].text(),
                    {"AscendStoreConnector", "MooncakeConnectorStoreV1"})) {
    report(store["kv_connector"], "AscendStoreConnector or MooncakeConnectorStoreV1 as the second");
  } else if (!store["kv_connector_extra_config"].present()) {
    report(store, "a kv_connector_extra_config in the store's entry, which may be empty");
  }
}

void instanceMismatch(const Node& prefill, const Node& decode, Findings& findings) {
  for (const std::string_view key : {"model", "served_model_name"}) {
    const Node& ofPrefill = prefill[key];
    const Node& ofDecode = decode[key];
    if (!ofPrefill.isScalar() || !ofDecode.isScalar() || equal(ofPrefill, ofDecode)) {
      continue;
    }

    findings
        .add("instance-mismatch", {ofPrefill, ofDecode},
             formatted("{} is {} for prefill, but {} for decode", key, inQuotes(ofPrefill.text()),
                       inQuotes(ofDecode.text())))
        .warningIf(true)
        .help("both roles must serve the same weights under the same name");
  }
}

// PyMotor starts the dp ranks and leaves the rest of a pod idle. The vendor's own samples rely on
// that, so it is a warning.
std::optional<Int> attentionProduct(const Role& role, Findings& findings) {
  const Count used = product({role.dp, role.groupDevices()});
  if (!used || !role.nodesPerInstance.is(1)) {
    return std::nullopt;
  }

  const Count& devices = role.devicesPerNode;
  const bool usesEvenShare = devices.above(*used) && *devices % *used == 0;
  if (!usesEvenShare) {
    return std::nullopt;
  }

  findings
      .add("attention-product", {devices},
           formatted("{} uses {} of its pod's {} devices", role.name(), *used, *devices))
      .warningIf(true)
      .help(formatted("ask for {} a pod, or raise dp or tp", counted(*used, "device")));
  return *used;
}

// The deploy script does not check that the router goes with the connector.
void kvConnector(const Node& config, const Deployment& deployment, Findings& findings) {
  const bool isMixed = deployment.isMixed();
  if (!isMixed && !vllm::isMooncake(deployment.kvConnector.valueOr(""))) {
    return;
  }

  // The coordinator's default is the layerwise router.
  Text router(config.at(kRouterPointer));
  router.fill(std::string(kLayerwiseRouter));
  const std::string_view wanted = routerFor(deployment);
  if (!router || *router == wanted || contains(*router, "single_container")) {
    return;
  }

  const bool isKnownRouter = oneOf(*router, {kMixedRouter, kLayerwiseRouter, kPullRouter});
  const std::string user = isMixed ? "a mixed role" : *deployment.kvConnector;
  findings
      .add("kv-connector", {router, deployment.kvConnector, deployment.roles.front()},
           formatted("the coordinator's deploy_mode is {}, but {} needs {}", inQuotes(*router),
                     user, wanted))
      .warningIf(!isKnownRouter && !isMixed)
      .help(formatted("set motor_coordinator_config.scheduler_config.deploy_mode to {}", wanted));
}

void dpRank(const Deployment& deployment, const Role& role, Findings& findings) {
  if (!vllm::ranksSpanNodes(role)) {
    return;
  }

  // Other rules report a layout that is wrong in itself.
  const bool layoutIsValid =
      role.devices() && layoutHolds(deployment, role) && vllm::packsIntoNodes(role);
  if (!layoutIsValid) {
    return;
  }

  const Int rankDevices = *role.groupDevices();
  const Int pods = rankDevices / *role.devicesPerNode;
  const bool spreadsByCp = *role.cp % pods == 0 && countIn(role.options["nnodes"]).is(pods);
  if (spreadsByCp) {
    return;
  }

  const auto staysInPod = [](const InstanceLayout& layout) {
    return layout.tp * layout.pp * layout.cp <= layout.devicesPerNode;
  };
  const bool mayWorkAnyway = role.options["enable-multi-endpoints"].present() ||
                             role.options["distributed-executor-backend"].text() == "ray";
  findings
      .add("dp-rank", {role.tp, role.pp, role.cp},
           formatted("{} has ranks of {} devices, but in PyMotor only cp, with nnodes, spreads a "
                     "rank over pods",
                     role.name(), rankDevices))
      .warningIf(mayWorkAnyway)
      .help(layoutHelp(deployment, role, {staysInPod}) + ", or use the engine vllm");
}

}  // namespace moeconf::pymotor
