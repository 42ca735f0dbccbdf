#include "resolve/stated.hpp"

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "resolve/given.hpp"
#include "site/hosts.hpp"
#include "spec/normalise.hpp"

namespace moeconf {
namespace {

EngineFacts statedEngine(const Text& name) {
  return name ? findEngineFacts(*name).value() : defaultEngine();
}

const Hardware* statedHardware(const Text& name) {
  return name ? findHardware(*name) : nullptr;
}

Model statedModel(const Node& section) {
  return {.id = Text(section["id"]),
          .quantization = Fact<Quantization>(section["quantization"]),
          .path = Text(section["path"]),
          .mount = Text(section["mount"]),
          .servedName = Text(section["servedName"]),
          .expertMap = Text(section["expertMap"]),
          .draftPath = Text(section["draftPath"])};
}

Ports statedPorts(const Node& section) {
  return {.http = Count(section["http"]),
          .rpc = Count(section["rpc"]),
          .kv = Count(section["kv"]),
          .proxy = Count(section["proxy"])};
}

Workload statedWorkload(const Node& section) {
  return {.inputTokens = Count(section["inputTokens"]),
          .outputTokens = Count(section["outputTokens"]),
          .concurrency = Count(section["concurrency"]),
          .ttftMs = Real(section["ttftMs"]),
          .tpotMs = Real(section["tpotMs"]),
          .outputTokensPerSecond = Real(section["outputTokensPerSecond"]),
          .trace = Text(section["trace"])};
}

/// The built-in constants with the spec's overrides. Absent if the spec has none.
Node statedCalibration(const Node& section) {
  if (section.size() == 0) {
    return {};
  }

  Node constants = builtIn("sizing.json");
  for (const Node& constant : section) {
    if (constant.number()) {
      constants.set(constant.key(), constant);
    }
  }
  return constants;
}

Node withoutNulls(const Node& tree) {
  Node result;
  merge(result, tree, Nulls::Delete);
  return result;
}

ClusterSettings statedCluster(const Node& section) {
  const Node& labels = section["nodeSelector"];
  return {.resourceName = Text(section["resourceName"]),
          .scheduler = Text(section["scheduler"]),
          .hostNetwork = Switch(section["hostNetwork"]),
          .superPod = Switch(section["superPod"]),
          .nodeSelector = labels.isObject() ? withoutNulls(labels) : Node()};
}

/// The entries under `hosts`, or those of the inventory that it names. Absent after an error.
Node hostEntriesOf(const Node& hosts, const Reader& reader, Findings& findings) {
  if (!hosts.isString()) {
    return hosts;
  }

  const Node inventory = readInventory(Text(hosts), reader, findings);
  if (!inventory.present()) {
    return {};
  }
  const Node asSpec = Node::object({{"hosts", inventory}});
  return normalise(asSpec, specFields(), "", findings).take("hosts");
}

void applyWaiver(const Node& id, Findings& findings) {
  const Rule* rule = findRule(id.text());
  if (rule == nullptr) {
    findings.add("invalid-value", {id}, formatted("there is no rule {}", inQuotes(id.text())))
        .help(ruleSuggestion(id.text()));
    return;
  }
  if (!rule->waivable) {
    findings.add(
        "invalid-value", {id},
        formatted("{} cannot be ignored: there would be nothing sound to write", id.text()));
    return;
  }
  findings.waive(id.text());
}

}  // namespace

Deployment statedFacts(const Node& spec) {
  Deployment deployment;
  deployment.engine = statedEngine(Text(spec["engine"]));
  deployment.specVersion = Count(spec["version"]);
  deployment.engineOrigin = spec["engine"].origin;
  deployment.engineVersion = Text(spec["engineVersion"]);
  deployment.hardware = statedHardware(Text(spec["hardware"]));
  deployment.hardwareOrigin = spec["hardware"].origin;
  deployment.nodesOrigin = spec["nodes"].origin;
  deployment.model = statedModel(spec["model"]);
  deployment.requestedSeqLen = Count(spec["maxSeqLen"]);

  deployment.name = Text(spec["name"]);
  deployment.jobId = Text(spec["namespace"]);
  deployment.image = Text(spec["image"]);
  deployment.logPath = Text(spec["logPath"]);
  deployment.ignore = spec["ignore"];
  deployment.deployDir = Text(spec["deployDir"]);
  deployment.kvConnector = Text(spec["kvConnector"]);
  deployment.wantsProxy = Switch(spec["proxy"]);
  deployment.ports = statedPorts(spec["ports"]);

  if (spec["env"].isObject()) {
    deployment.env = spec["env"];
  }
  if (isGiven(spec["tls"])) {
    deployment.tls = withoutNulls(spec["tls"]);
  }
  if (spec["mounts"].isObject()) {
    deployment.mounts = withoutNulls(spec["mounts"]);
  }

  deployment.container = {.sharedMemory = Text(spec["container"]["shmSize"]),
                          .privileged = Switch(spec["container"]["privileged"])};
  deployment.cluster = statedCluster(spec["kubernetes"]);

  deployment.workload = statedWorkload(spec["workload"]);
  deployment.pricePerDeviceHour = Real(spec["pricePerDeviceHour"]);
  deployment.calibration = statedCalibration(spec["calibration"]);
  return deployment;
}

std::vector<Host> hostsOf(const Node& spec, const Reader& reader, Findings& findings) {
  Node entries = hostEntriesOf(spec["hosts"], reader, findings);
  if (!entries.isArray()) {
    return {};
  }
  if (std::ssize(entries) > kMaxNodes) {
    findings.add("limit", {spec["hosts"]},
                 formatted("{} hosts are more than the limit of {}", entries.size(), kMaxNodes));
    return {};
  }

  // An entry of another shape has been reported.
  entries.eraseIf([](const Node& entry) { return !entry.isObject(); });
  return makeHosts(entries, Text(spec["nic"]), Text(spec["hccnConf"]), reader, findings);
}

void applyWaivers(const Node& spec, Findings& findings) {
  for (const Node& id : spec["ignore"]) {
    if (!id.isUnknown()) {
      applyWaiver(id, findings);
    }
  }
}

}  // namespace moeconf
