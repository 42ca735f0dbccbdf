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

/// A deploy script follows from the engine and the roles.
Node launcherMeaning(const Deployment& deployment) {
  return deployment.launcher().placesRanks ? notInFiles() : Node(deployment.launcher().name);
}

/// Absent where a variable or a config file names the folder. Only a script of ours tells it.
Node logPathMeaning(const Deployment& deployment) {
  if (deployment.runtime().hasConfigFile || deployment.launcher().placesRanks ||
      deployment.logPath.is("")) {
    return {};
  }
  const bool isSpec = deployment.engine.writtenAs == WrittenAs::Spec;
  return isSpec ? deployment.logPath.node() : orNotInFiles(deployment.logPath.node());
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
  struct Members {
    std::string master;
    Int count = 0;
  };
  std::map<std::pair<RoleKind, Int>, Members> instances;

  Node hosts;
  for (const HostSeats& seats : seatsByHost(deployment.hosts)) {
    const Host& host = *seats.front();
    const std::string id = hostId(host);
    const RoleKind kind = host.role.valueOr(RoleKind::Mixed);
    Members& members =
        instances.try_emplace({kind, host.instance.valueOr(0)}, Members{id}).first->second;
    Node deviceIps = rankTableAddresses(host, deployment.role(kind), deployment.runtime());

    Node meaning = Node::object({{"role", nameOf(kind)},
                                 {"master", host.instance ? Node(members.master) : notInFiles()},
                                 {"nic", orNotInFiles(host.nic.node())},
                                 {"deviceIps", orNotInFiles(std::move(deviceIps))}});

    // The master tells the ranks of the first two nodes.
    if (const Int rank = members.count++; rank > 1 && host.instance) {
      meaning.set("nodeRank", rank);
    }
    if (seats.size() > 1) {
      meaning.set("sharedBy", Int{std::ssize(seats)});
    }
    hosts.set(id, std::move(meaning));
  }
  return orNotGiven(std::move(hosts));
}

}  // namespace

Node meaningOf(Deployment deployment, MeaningScope scope) {
  keepMeaning(deployment);

  Node tree = Node::object({{"engine", deployment.engine.name},
                            {"launcher", launcherMeaning(deployment)},
                            {"hardware", hardwareMeaning(deployment)},
                            {"namespace", namespaceMeaning(deployment)},
                            {"image", orNotInFiles(deployment.image.node())},
                            {"model", modelMeaning(deployment)},
                            {"kvConnector", deployment.kvConnector.node()},
                            {"ports", portsMeaning(deployment)},
                            {"logPath", logPathMeaning(deployment)}});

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
