#include "pipeline/view.hpp"

namespace moeconf {
namespace {

Node hostEntry(const Host& host) {
  return Node::object({{"name", host.name},
                       {"address", host.address.node()},
                       {"nic", host.nic.node()},
                       {"role", host.role.node()},
                       {"instance", host.instance.node()},
                       {"nodeRank", host.nodeRank},
                       {"masterAddress", host.masterAddress},
                       {"dpRankStart", host.dpRankStart},
                       {"ports", host.ports.present() ? host.ports : Node::object()}});
}

}  // namespace

Node deploymentTree(const Deployment& deployment) {
  const Model& model = deployment.model;
  const Origin derived = Origin().derived();
  Count length = deployment.requestedSeqLen;
  length.fill(deployment.roles.back().maxSeqLen);
  Node tree = Node::object(
      {{"name", deployment.name.node()},
       {"namespace", deployment.launcher().usesNamespace ? deployment.jobId.node() : Node()},
       {"image", deployment.image.node()},
       {"engine", {deployment.engine.name, deployment.engineOrigin}},
       {"engineVersion", deployment.engineVersion.node()},
       {"hardware", {deployment.hardware->name, deployment.hardwareOrigin}},
       {"bucket", orNull(deployment.bucket.node())},
       {"requestedSeqLen", length.node()},
       {"nodes",
        {deployment.nodes().value_or(0),
         deployment.nodesOrigin.fromUser() ? deployment.nodesOrigin : derived}},
       {"model", Node::object({{"id", model.id.node()},
                               {"quantization", model.quantization.node()},
                               {"path", model.path.node()},
                               {"mount", model.mount.node()},
                               {"servedName", model.servedName.node()}})},
       {"kvConnector", deployment.kvConnector.node()}});
  for (const Role& role : deployment.roles) {
    Node fields = Node::object({{"instances", role.instances.node()},
                                {"nodesPerInstance", role.nodesPerInstance.node()},
                                {"devicesPerInstance", role.devices().node().stamped(derived)}});
    merge(fields, fieldsOf(role));
    tree.set(role.name(), std::move(fields));
  }
  Node hosts = Node::array();
  for (const Host& host : deployment.hosts) {
    hosts.push(hostEntry(host));
  }
  tree.set("hosts", std::move(hosts));
  return tree;
}

Node presetsTree(const Presets& presets) {
  Node list = Node::array();
  for (const Preset* preset : presets.all()) {
    Node entry =
        Node::object({{"engine", preset->runtime},
                      {"hardware", preset->hardware},
                      {"bucket", preset->bucket},
                      {"length", preset->length ? Node(*preset->length) : Node()},
                      {"models", Node::array({preset->models.begin(), preset->models.end()})},
                      {"quantization", nameOf(preset->quantization)},
                      {"source", preset->source}});
    for (const RolePreset& role : preset->roles) {
      merge(entry, Node::object({{nameOf(role.kind()), role.toSection()}}));
    }
    list.push(std::move(entry));
  }
  return Node::object({{"version", 1}, {"presets", list}});
}

const Node& valueAt(const Node& tree, std::string_view path) {
  const Node* at = &tree;
  for (const std::string_view key : split(path, ".[]")) {
    const auto member = at->isObject()
                            ? std::ranges::find(*at, folded(key),
                                                [](const Node& each) { return folded(each.key()); })
                            : at->end();
    at = member != at->end() ? &*member : &at->at(pointerToken(key));
  }
  return *at;
}

}  // namespace moeconf
