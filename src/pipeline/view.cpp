#include "pipeline/view.hpp"

namespace moeconf {
namespace {

Node resolvedNamespace(const Deployment& deployment) {
  if (!deployment.launcher().usesNamespace) {
    return {};
  }
  return deployment.jobId.node();
}

Node resolvedLength(const Deployment& deployment) {
  Count length = deployment.requestedSeqLen;
  length.fill(deployment.roles.back().maxSeqLen);
  return length.node();
}

Node resolvedNodes(const Deployment& deployment) {
  const Origin& stated = deployment.nodesOrigin;
  const Int nodes = deployment.hosts.empty() ? deployment.nodes().value_or(0)
                                             : std::ssize(seatsByHost(deployment.hosts));
  return {nodes, stated.fromUser() ? stated : Origin().derived()};
}

Node resolvedModel(const Model& model) {
  return Node::object({{"id", model.id.node()},
                       {"quantization", model.quantization.node()},
                       {"path", model.path.node()},
                       {"mount", model.mount.node()},
                       {"servedName", model.servedName.node()}});
}

/// The sizes come first, and then the other typed fields.
Node resolvedRole(const Role& role) {
  Node fields =
      Node::object({{"instances", role.instances.node()},
                    {"nodesPerInstance", role.nodesPerInstance.node()},
                    {"devicesPerInstance", role.devices().node().stamped(Origin().derived())}});
  merge(fields, fieldsOf(role));
  return fields;
}

Node resolvedHost(const Host& host) {
  return Node::object({{"name", host.name},
                       {"address", host.address.node()},
                       {"nic", host.nic.node()},
                       {"role", host.role.node()},
                       {"instance", host.instance.node()},
                       {"nodeRank", host.nodeRank},
                       {"masterAddress", host.masterAddress},
                       {"dpRankStart", host.dpRankStart},
                       {"firstDevice", host.firstDevice},
                       {"ports", host.ports.present() ? host.ports : Node::object()}});
}

Node presetEntry(const Preset& preset) {
  Node entry = Node::object({{"engine", preset.runtime},
                             {"hardware", preset.hardware},
                             {"bucket", preset.bucket},
                             {"length", preset.length ? Node(*preset.length) : Node()},
                             {"models", Node::array({preset.models.begin(), preset.models.end()})},
                             {"quantization", nameOf(preset.quantization)},
                             {"source", preset.source}});

  // The merge drops the keys that the preset sets to null.
  for (const RolePreset& role : preset.roles) {
    merge(entry, Node::object({{nameOf(role.kind()), role.toSection()}}), Nulls::Delete);
  }
  return entry;
}

const Node& childInAnySpelling(const Node& parent, std::string_view key) {
  if (parent.isObject()) {
    const std::string wanted = folded(key);
    for (const Node& member : parent) {
      if (folded(member.key()) == wanted) {
        return member;
      }
    }
  }
  return parent.at(pointerToken(key));
}

}  // namespace

Node deploymentTree(const Deployment& deployment) {
  Node tree = Node::object({{"name", deployment.name.node()},
                            {"namespace", resolvedNamespace(deployment)},
                            {"image", deployment.image.node()},
                            {"engine", {deployment.engine.name, deployment.engineOrigin}},
                            {"engineVersion", deployment.engineVersion.node()},
                            {"launcher", deployment.launcher().name},
                            {"hardware", {deployment.hardware->name, deployment.hardwareOrigin}},
                            {"bucket", orNull(deployment.bucket.node())},
                            {"requestedSeqLen", resolvedLength(deployment)},
                            {"nodes", resolvedNodes(deployment)},
                            {"model", resolvedModel(deployment.model)},
                            {"kvConnector", deployment.kvConnector.node()},
                            {"logPath", deployment.logPath.node()},
                            {"ignore", deployment.ignore}});

  for (const Role& role : deployment.roles) {
    tree.set(role.name(), resolvedRole(role));
  }

  Node hosts = Node::array();
  for (const Host& host : deployment.hosts) {
    hosts.push(resolvedHost(host));
  }
  tree.set("hosts", std::move(hosts));
  return tree;
}

Node presetsTree(const Presets& presets) {
  Node list = Node::array();
  for (const Preset* preset : presets.all()) {
    list.push(presetEntry(*preset));
  }
  return Node::object({{"version", 1}, {"presets", std::move(list)}});
}

const Node& valueAt(const Node& tree, std::string_view path) {
  const Node* current = &tree;
  for (const std::string_view key : split(path, ".[]")) {
    current = &childInAnySpelling(*current, key);
  }
  return *current;
}

}  // namespace moeconf
