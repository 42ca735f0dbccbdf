#include "pipeline/import_draft.hpp"

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/engine_files.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

Node known(const auto& fact) {
  return fact ? fact.node() : Node();
}

/// Scripts tell their degrees and hosts, from which the size follows.
bool settleSizes(Deployment& deployment, Findings& findings) {
  for (Role& role : deployment.roles) {
    const Count devices = product({role.dp, role.groupDevices()});
    const Int hosts = std::ranges::count_if(deployment.hosts, [&](const Host& host) {
      return host.role.is(role.kind) && host.instance.is(0);
    });
    const Int perNode = deployment.hardware ? deployment.hardware->devicesPerNode : 0;
    if (!role.devices() && devices && (hosts > 0 || perNode > 0)) {
      const Int nodes = std::max(hosts, perNode > 0 ? divideRoundingUp(*devices, perNode) : 1);
      role.nodesPerInstance = {nodes, role.origin};
      role.devicesPerNode = {divideRoundingUp(*devices, nodes), role.origin};
    }
    if (role.devices() && role.instances && role.tp) {
      continue;
    }
    findings
        .add("missing-value", {role},
             formatted("the files do not tell the size and degrees of {}", role.name()))
        .help(std::string(runtimeOf(deployment).sizeHelp()));
    return false;
  }
  if (deployment.roles.size() == 2 || deployment.isMixed()) {
    return true;
  }
  findings.add("missing-value", {deployment.roles.front()}, "a spec needs both prefill and decode")
      .help("name the other role's scripts too");
  return false;
}

void settleHardware(Deployment& deployment, Findings& findings) {
  if (deployment.hardware) {
    return;
  }
  const Hardware* smaller = findHardware("A2");
  const bool larger =
      std::ranges::any_of(
          deployment.roles,
          [&](const Role& role) { return role.devicesPerNode.above(smaller->devicesPerNode); }) ||
      std::ranges::any_of(deployment.hosts,
                          [](const Host& host) { return !host.superDeviceIds.empty(); });
  deployment.hardware = larger ? findHardware("A3") : smaller;
  findings
      .add("adjusted-default", {},
           formatted("the files do not name the hardware; their devices per node suggest {}",
                     deployment.hardware->name))
      .help("give --hardware if that is wrong");
}

Node hostEntries(const Deployment& deployment) {
  if (deployment.nodes() != std::ssize(deployment.hosts)) {
    return {};
  }
  Node entries = Node::array();
  for (const Host& host : deployment.hosts) {
    const auto address = canonicalAddress(host.address.valueOr(""));
    if (!address) {
      return {};
    }
    const auto list = [](const std::vector<Text>& values) {
      Strings texts;
      for (const Text& value : values) {
        texts.push_back(value.valueOr(""));
      }
      return values.empty() || holds(texts, "") ? Node() : Node(join(texts, ","));
    };
    const bool named = madeOf(host.name, "_.-") && host.name != *address;
    entries.push(Node::object(
        {{"name", named ? Node(host.name) : Node()},
         {"address", oneOf(*address, {"0.0.0.0", "::"}) ? "127.0.0.1" : *address},
         {"nic", looksLikePlaceholder(host.nic.valueOr("")) ? Node() : known(host.nic)},
         {"role", deployment.isMixed() ? Node() : known(host.role)},
         {"deviceIps", list(host.deviceIps)},
         {"superDeviceIds", list(host.superDeviceIds)},
         {"superPod", known(host.superPod)}}));
  }
  return entries;
}

Node roleSection(const Role& role, const Preset* preset, const Deployment& deployment) {
  Node fields = fieldsOf(role);
  fields.eraseIf([&](const Node& field) {
    const bool stock = field.origin.standing == Standing::Default &&
                       (field.key().starts_with("max") || field.key() == "memoryFraction");
    const bool copied = role.kind == RoleKind::Prefill && field.key() == "maxIterTimes";
    const bool ignored = field.key() == "pp" && !deployment.runtime().appliesPp;
    return field.isUnknown() || stock || copied || ignored ||
           (field.key() == "speculativeTokens" && field.integer() == 0);
  });
  if (preset == nullptr) {
    return fields;
  }
  for (const PresetKey& key : preset->role(role.kind).keys()) {
    const bool optional = oneOf(key.name, {"enable_init_routing_cutoff", "topk_scaling_factor"});
    if (optional && !fields[key.name].present()) {
      fields.set(key.name, Node(Node::Kind::Null));
    }
  }
  return fields;
}

Node modelSection(const Deployment& deployment, const Node& flags, Findings& findings) {
  const Model& model = deployment.model;
  const Node& config = flags.at("/model/config");
  if (!model.id) {
    findings.skipped("the model's heads, experts, context and memory",
                     "name the model with --model or --model-config");
  }
  const auto absolute = [](const Text& path) {
    return path && path->starts_with('/') && normalPath(*path) != "/" ? path.node() : Node();
  };
  Node section =
      Node::object({{config.present() ? "config" : "id",
                     config.present() ? config : Node(model.id.valueOr("other"))},
                    {"quantization", nameOf(model.quantization.valueOr(Quantization::Other))},
                    {"path", absolute(model.path)},
                    {"mount", absolute(model.mount)},
                    {"servedName", known(model.servedName)}});
  section.set("path", flags.at("/model/path"));
  return section;
}

}  // namespace

Node draftSpec(const Deployment& read, const Node& flags, const Presets& presets,
               Findings& findings) {
  Deployment deployment = read;

  if (!settleSizes(deployment, findings)) {
    return {};
  }
  settleHardware(deployment, findings);
  const Preset* preset = deployment.isMixed() ? nullptr : nearestPreset(deployment, presets);
  const Count& length = deployment.roles.back().maxSeqLen;
  if (preset != nullptr && (!length || length.above(*preset->length))) {
    preset = nullptr;
  }

  Node spec = Node::object(
      {{"name", Text(flags["name"])
                    .valueOr(deployment.jobId.valueOr(
                        baseName(deployment.model.servedName.valueOr("imported"))))},
       {"namespace", known(deployment.jobId)},
       {"engine",
        deployment.engine.name == defaultEngine().name ? Node() : Node(deployment.engine.name)},
       {"engineVersion", known(deployment.engineVersion)},
       {"hardware", deployment.hardware->name},
       {"maxSeqLen", flags["maxSeqLen"].present() ? flags["maxSeqLen"] : known(length)},
       {"nodes", *deployment.nodes()},
       {"preset", preset != nullptr ? preset->bucket : "none"},
       {"image", flags["image"].present() ? flags["image"] : known(deployment.image)},
       {"model", modelSection(deployment, flags, findings)}});
  addSpecKeys(read, spec);
  keepMeaning(deployment);
  spec.set("nodes", *deployment.nodes());  // A pending scale step has now been counted.

  for (const Role& role : deployment.roles) {
    spec.set(role.name(), roleSection(role, preset, deployment));
  }
  if (deployment.kvConnector && holds(deployment.runtime().connectors, *deployment.kvConnector)) {
    spec.set("kvConnector", deployment.kvConnector.node());
  }
  const Ports& ports = deployment.ports;
  for (const auto& [key, port] : {std::pair("http", ports.http), std::pair("rpc", ports.rpc),
                                  std::pair("kv", ports.kv), std::pair("proxy", ports.proxy)}) {
    spec.setAt(formatted("/ports/{}", key), known(port));
  }
  spec.set("hosts", flags["hosts"].present() ? flags["hosts"] : hostEntries(deployment));
  if (!deployment.launcher().placesRanks && !spec["hosts"].present()) {
    findings.add("adjusted-default", {}, "the files do not name every host, so the spec has none")
        .help("add hosts before rendering it");
  }
  return spec;
}

}  // namespace moeconf
