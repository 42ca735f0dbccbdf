#include "runtimes/vllm/kv_transfer.hpp"

namespace moeconf::vllm {
namespace {

/// Where a MultiConnector lists its connectors.
constexpr std::string_view kConnectorsPointer = "/kv_connector_extra_config/connectors";

constexpr std::string_view kProducerRole = "kv_producer";
constexpr std::string_view kConsumerRole = "kv_consumer";

bool namesMooncake(const Node& connector) {
  return isMooncake(connector["kv_connector"].text());
}

/// Numbers the instances of both roles. Prefill takes the even numbers and decode the odd ones, so
/// that adding instances of one role moves no port of the other.
Int engineIdOf(const Role& role, Int instance) {
  const Int even = 2 * instance;
  return role.kind == RoleKind::Decode ? even + 1 : even;
}

/// Each worker of an instance takes one port. Ranges are whole hundreds, which are easy to read.
Int kvPortsPerInstance(const Deployment& deployment) {
  constexpr Int kHundred = 100;

  Int mostWorkers = 1;
  for (const Role& role : deployment.roles) {
    mostWorkers = std::max(mostWorkers, *role.devices());
  }
  return divideRoundingUp(mostWorkers, kHundred) * kHundred;
}

Node kvPortText(const Deployment& deployment, const Role& role, Int instance) {
  const Count& port = deployment.ports.kv;
  if (!port) {
    return port.node();
  }
  return {std::to_string(firstKvPort(deployment, role, instance)), port.origin};
}

Node connectorSizes(const Role& role) {
  Node sizes = Node::object({{"dp_size", role.dp.node()}, {"tp_size", role.tp.node()}});
  if (role.pp.above(1)) {
    sizes.set("pp_size", role.pp.node());
  }
  return sizes;
}

Node derivedConnector(const Deployment& deployment, const Role& role, Int instance) {
  Node connector =
      Node::object({{"kv_connector", deployment.kvConnector.node()},
                    {"kv_role", role.kind == RoleKind::Prefill ? kProducerRole : kConsumerRole},
                    {"kv_port", kvPortText(deployment, role, instance)}});

  // A launcher that places the ranks works these out itself.
  if (!deployment.launcher().placesRanks) {
    connector.set("engine_id", std::to_string(engineIdOf(role, instance)));
    connector.set("kv_connector_extra_config",
                  Node::object({{"prefill", connectorSizes(*deployment.role(RoleKind::Prefill))},
                                {"decode", connectorSizes(*deployment.role(RoleKind::Decode))}}));
  }
  return connector;
}

/// Puts our connector among those that the user lists, such as a cache pool's.
Node multiConnector(Node connector, Node usersConfig) {
  Node multi = Node::object({{"kv_connector", "MultiConnector"},
                             {"kv_role", connector["kv_role"]},
                             {"engine_id", connector.take("engine_id")}});

  if (Node* entry = innerConnector(usersConfig)) {
    merge(connector, std::move(*entry));
    *entry = std::move(connector);
  } else {
    Node connectors = Node::array();
    connectors.push(std::move(connector));
    for (Node& other : *usersConfig.findAt(kConnectorsPointer)) {
      connectors.push(std::move(other));
    }
    usersConfig.setAt(kConnectorsPointer, std::move(connectors));
  }

  merge(multi, std::move(usersConfig));
  return multi;
}

void dropDerivedKeys(Node& connector) {
  for (const std::string_view pointer :
       {"/kv_role", "/kv_port", "/engine_id", "/kv_connector_extra_config/prefill",
        "/kv_connector_extra_config/decode"}) {
    connector.takeAt(pointer);
  }

  if (connector["kv_connector_extra_config"].size() == 0) {
    connector.take("kv_connector_extra_config");
  }
}

}  // namespace

bool isMooncake(std::string_view connector) {
  return oneOf(connector, {kPullConnector, kLayerwiseConnector, kHybridConnector});
}

Node* innerConnector(Node& config) {
  Node* connectors = config.findAt(kConnectorsPointer);
  if (connectors == nullptr) {
    return nullptr;
  }

  const auto found = std::ranges::find_if(*connectors, namesMooncake);
  return found == connectors->end() ? nullptr : &*found;
}

const Node& transferConfig(const Node& flags) {
  const Node& config = flags[kTransferFlag];
  const Node& connectors = config["kv_connector_extra_config"]["connectors"];

  const auto found = std::ranges::find_if(connectors, namesMooncake);
  return found == connectors.end() ? config : *found;
}

RoleKind kindOf(const Node& flags) {
  const std::string& kvRole = flags[kTransferFlag]["kv_role"].text();
  if (kvRole == kProducerRole) {
    return RoleKind::Prefill;
  }
  if (kvRole == kConsumerRole) {
    return RoleKind::Decode;
  }
  return RoleKind::Mixed;
}

bool kindIsKnown(const Role& role) {
  return !role.options[kTransferFlag].isUnknown();
}

bool hasConnector(const Role& role) {
  return role.kind != RoleKind::Mixed || role.options[kTransferFlag].isObject();
}

bool movesCacheByMooncake(const Role& role) {
  const Node& connector = transferConfig(role.options)["kv_connector"];
  return role.kind != RoleKind::Mixed && kindIsKnown(role) &&
         (!connector.present() || isMooncake(connector.text()));
}

Int firstKvPort(const Deployment& deployment, const Role& role, Int instance) {
  const Int lowest = *deployment.ports.kv;
  const Int rangeSize = kvPortsPerInstance(deployment);

  // Only a few instances share a host, so the ranges may repeat when the ports run out.
  const Int ranges = std::max<Int>((kLastPort + 1 - lowest) / rangeSize, 1);
  return lowest + (engineIdOf(role, instance) % ranges) * rangeSize;
}

Node transferConfigFor(const Deployment& deployment, const Role& role, Int instance) {
  Node connector = derivedConnector(deployment, role, instance);

  const Node& usersConfig = role.options[kTransferFlag];
  if (usersConfig.at(kConnectorsPointer).isArray()) {
    return multiConnector(std::move(connector), usersConfig);
  }

  merge(connector, usersConfig);
  return connector;
}

void dropDerivedTransferKeys(Node& config) {
  if (Node* entry = innerConnector(config)) {
    dropDerivedKeys(*entry);
  }
  dropDerivedKeys(config);
  config.take("kv_connector");
}

}  // namespace moeconf::vllm
