#include "pipeline/meaning.hpp"

#include <map>

#include "launch/reading.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

Node unknownValue() {
  return Node(Node::Kind::Unknown);
}

Node orUnknown(Node value) {
  if (!value.present()) {
    return unknownValue();
  }
  return value;
}

Node hardwareMeaning(const Deployment& deployment) {
  if (deployment.hardware == nullptr) {
    return unknownValue();
  }
  return {deployment.hardware->family, deployment.hardwareOrigin};
}

Node namespaceMeaning(const Deployment& deployment) {
  if (!deployment.launcher().usesNamespace) {
    return unknownValue();
  }
  return orUnknown(deployment.jobId.node());
}

Node modelMeaning(const Deployment& deployment) {
  const Model& model = deployment.model;
  Node mount = deployment.launcher().startsContainers ? model.mount.node() : Node();
  return Node::object({{"path", orUnknown(model.path.node())},
                       {"servedName", orUnknown(model.servedName.node())},
                       {"mount", orUnknown(std::move(mount))}});
}

/// Absent where the ports stand in a config file, because they are then among the settings.
Node portsMeaning(const Deployment& deployment) {
  if (deployment.runtime().hasConfigFile) {
    return {};
  }

  const Ports& ports = deployment.ports;
  return Node::object({{"http", orUnknown(ports.http.node())},
                       {"rpc", orUnknown(ports.rpc.node())},
                       {"kv", orUnknown(ports.kv.node())},
                       {"proxy", orUnknown(ports.proxy.node())}});
}

/// Every role has a size and a memory fraction, even if the files do not show them.
void markUntoldValuesUnknown(Role& role, const RuntimeTraits& runtime) {
  for (Count* size : {&role.instances, &role.nodesPerInstance, &role.devicesPerNode}) {
    size->fill(std::nullopt);
  }
  if (runtime.memoryFractionIsVariable && !role.env.present()) {
    role.memoryFraction.value.reset();
  }
}

/// Moves the role's options and variables, and its part of `settings`, into `fields`.
void moveEngineValues(Role& role, Node& settings, Node& fields) {
  fields.set("options", std::move(role.options));
  fields.set("env", orUnknown(variablesAsText(std::move(role.env))));
  fields.set("config", settings.take(role.name()));
}

/// The addresses of the host's devices that are in a rank table. Absent if there are none.
Node rankTableAddresses(const Host& host, const Role* role, const RuntimeTraits& runtime) {
  const bool hasRankTable =
      runtime.usesRankTable && role != nullptr && role->nodesPerInstance.above(1);
  if (!hasRankTable) {
    return {};
  }

  const Int devicesInUse = role->devicesPerNode.valueOr(0);
  Node addresses;
  for (const Text& address : host.deviceIps) {
    if (std::ssize(addresses) < devicesInUse) {
      addresses.push(address.node());
    }
  }
  return addresses;
}

Node hostsMeaning(const Deployment& deployment) {
  if (deployment.launcher().placesRanks) {
    return unknownValue();
  }

  // Instance numbers depend on the order of the files, so an instance is named by its first host.
  std::map<std::pair<RoleKind, Int>, std::string> masters;
  Node hosts;
  for (const Host& host : deployment.hosts) {
    const std::string id = host.address.valueOr(host.name);
    const RoleKind kind = host.role.valueOr(RoleKind::Mixed);
    const std::pair instance(kind, host.instance.valueOr(0));
    const std::string& master = masters.try_emplace(instance, id).first->second;
    Node deviceIps = rankTableAddresses(host, deployment.role(kind), deployment.runtime());

    hosts.set(id, Node::object({{"role", nameOf(kind)},
                                {"master", host.instance ? Node(master) : unknownValue()},
                                {"nic", orUnknown(host.nic.node())},
                                {"deviceIps", orUnknown(std::move(deviceIps))}}));
  }
  return orUnknown(std::move(hosts));
}

}  // namespace

Node meaningOf(Deployment deployment, MeaningScope scope) {
  keepMeaning(deployment);

  Node tree = Node::object({{"engine", deployment.engine.name},
                            {"hardware", hardwareMeaning(deployment)},
                            {"namespace", namespaceMeaning(deployment)},
                            {"image", orUnknown(deployment.image.node())},
                            {"model", modelMeaning(deployment)},
                            {"kvConnector", deployment.kvConnector.node()},
                            {"ports", portsMeaning(deployment)}});

  for (Role& role : deployment.roles) {
    markUntoldValuesUnknown(role, deployment.runtime());
    Node fields = fieldsOf(role);
    if (scope == MeaningScope::Everything) {
      moveEngineValues(role, deployment.settings, fields);
    }
    tree.set(role.name(), std::move(fields));
  }

  tree.set("hosts", hostsMeaning(deployment));
  if (scope == MeaningScope::Everything) {
    merge(tree, std::move(deployment.settings), Nulls::Keep);
  }

  pruneEmpty(tree);
  return tree;
}

void pruneEmpty(Node& tree) {
  for (Node& child : tree) {
    pruneEmpty(child);
  }
  if (tree.isObject()) {
    tree.eraseIf([](const Node& member) { return member.isObject() && member.size() == 0; });
  }
}

}  // namespace moeconf
