#include "pipeline/meaning.hpp"

#include <map>

#include "launch/reading.hpp"
#include "pipeline/engine.hpp"

namespace moeconf {
namespace {

Node notInFiles() {
  return Node(Node::Kind::Unknown);
}

Node orNotInFiles(Node value) {
  if (!value.present()) {
    return notInFiles();
  }
  return value;
}

Node orNotGiven(Node value) {
  if (!value.present()) {
    return notGiven();
  }
  return value;
}

Node hardwareMeaning(const Deployment& deployment) {
  if (deployment.hardware == nullptr) {
    return notInFiles();
  }
  return {deployment.hardware->family, deployment.hardwareOrigin};
}

Node namespaceMeaning(const Deployment& deployment) {
  if (!deployment.launcher().usesNamespace) {
    return notInFiles();
  }
  return orNotInFiles(deployment.jobId.node());
}

/// Without a config file, a server that is given no name serves the model under its path.
Node servedNameMeaning(const Deployment& deployment) {
  Text name = deployment.model.servedName;
  const bool mayBeHidden = std::ranges::any_of(deployment.roles, &Role::mayHaveMoreOptions);
  if (!deployment.runtime().hasConfigFile && !mayBeHidden) {
    name.fill(deployment.model.path);
  }
  return orNotGiven(name.node());
}

Node modelMeaning(const Deployment& deployment) {
  const Model& model = deployment.model;
  Node mount = deployment.launcher().startsContainers ? model.mount.node() : Node();
  return Node::object({{"path", orNotGiven(model.path.node())},
                       {"servedName", servedNameMeaning(deployment)},
                       {"mount", orNotInFiles(std::move(mount))}});
}

/// Absent where the ports stand in a config file, because they are then among the settings.
Node portsMeaning(const Deployment& deployment) {
  if (deployment.runtime().hasConfigFile) {
    return {};
  }

  const Ports& ports = deployment.ports;
  return Node::object({{"http", orNotInFiles(ports.http.node())},
                       {"rpc", orNotInFiles(ports.rpc.node())},
                       {"kv", orNotInFiles(ports.kv.node())},
                       {"proxy", orNotInFiles(ports.proxy.node())}});
}

/// Every role has a size and a memory fraction, even if the files do not show them.
Node fieldsMeaning(const Role& role, const RuntimeTraits& runtime) {
  Node fields = fieldsOf(role);
  for (const std::string_view size : {"instances", "nodesPerInstance", "devicesPerNode"}) {
    fields.set(size, orNotInFiles(fields[size]));
  }

  // The way to launch means nothing for a single dp rank.
  if (role.launch && role.dp.given() && !role.dp) {
    fields.set("launch", role.dp.node());
  }

  const bool lacksRankTable = runtime.usesRankTable && !role.nodesPerInstance;
  if (lacksRankTable) {
    fields.set("instances", notGiven());
  }
  if (runtime.memoryFractionIsVariable && !role.env.present()) {
    fields.set("memoryFraction", notGiven());
  }
  return fields;
}

/// Moves the role's options and variables, and its part of `settings`, into `fields`.
void moveEngineValues(Role& role, Node& settings, Node& fields) {
  fields.set("options", std::move(role.options));
  fields.set("env", orNotGiven(variablesAsText(std::move(role.env))));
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
    return notInFiles();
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
                                {"master", host.instance ? Node(master) : notInFiles()},
                                {"nic", orNotInFiles(host.nic.node())},
                                {"deviceIps", orNotInFiles(std::move(deviceIps))}}));
  }
  return orNotGiven(std::move(hosts));
}

}  // namespace

Node meaningOf(Deployment deployment, MeaningScope scope) {
  keepMeaning(deployment);

  Node tree = Node::object({{"engine", deployment.engine.name},
                            {"hardware", hardwareMeaning(deployment)},
                            {"namespace", namespaceMeaning(deployment)},
                            {"image", orNotInFiles(deployment.image.node())},
                            {"model", modelMeaning(deployment)},
                            {"kvConnector", deployment.kvConnector.node()},
                            {"ports", portsMeaning(deployment)}});

  for (Role& role : deployment.roles) {
    Node fields = fieldsMeaning(role, deployment.runtime());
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

Node notGiven() {
  return Node(Node::Kind::Unknown, Origin::engineDefault());
}

bool isNotGiven(const Node& value) {
  return value.isUnknown() && value.origin.standing == Standing::Default;
}

bool isNotInFiles(const Node& value) {
  return value.isUnknown() && value.origin.standing == Standing::None;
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
