#include "launch/launch_plan.hpp"

#include "document/path.hpp"

namespace moeconf {
namespace {

Node symbolOn(const Host& host, Symbol symbol) {
  switch (symbol) {
    case Symbol::OwnAddress:
      return host.address.node();
    case Symbol::OwnInterface:
      return host.nic.node();
    case Symbol::AnyAddress:
      return contains(host.address.valueOr(""), ":") ? "::" : "0.0.0.0";
    case Symbol::LeaderAddress:
      return host.masterAddress;
  }
  return {};
}

}  // namespace

Int plannedInstances(const Deployment& deployment, const Role& role) {
  if (deployment.launcher().placesRanks) {
    return 1;
  }
  return deployment.hosts.empty() ? 0 : *role.instances;
}

std::span<const Host> instanceHosts(const Deployment& deployment, RoleKind role, Int instance) {
  const auto placeOf = [](const Host& host) { return std::pair(*host.role, *host.instance); };
  const std::pair place(role, instance);
  return {std::ranges::lower_bound(deployment.hosts, place, {}, placeOf),
          std::ranges::upper_bound(deployment.hosts, place, {}, placeOf)};
}

std::vector<Mount> mountsOf(const Deployment& deployment) {
  std::vector<Mount> mounts;
  for (const Text* folder : {&deployment.model.mount, &deployment.logPath}) {
    if (*folder) {
      mounts.push_back({.hostPath = **folder, .containerPath = **folder});
    }
  }

  const Model& model = deployment.model;
  if (model.draftPath && !(model.mount && isUnder(*model.draftPath, *model.mount))) {
    mounts.push_back({.hostPath = *model.draftPath, .containerPath = *model.draftPath});
  }

  for (const Node& mount : deployment.mounts) {
    mounts.push_back({.hostPath = mount.key(), .containerPath = mount.text()});
  }
  return mounts;
}

Node valueOn(const Host& host, const PlannedValue& value) {
  if (const auto* symbol = std::get_if<Symbol>(&value)) {
    return symbolOn(host, *symbol);
  }
  if (const auto* number = std::get_if<ByRank>(&value)) {
    return {number->at(host.nodeRank), number->origin};
  }
  return std::get<Node>(value);
}

void setValues(Node& map, const NamedValues& values, const Host& host) {
  for (const NamedValue& each : values) {
    map.set(each.name, valueOn(host, each.value));
  }
}

Node portsOn(const Host& host, const std::vector<PortRange>& ranges) {
  Node byKind;
  for (const PortRange& range : ranges) {
    Node ports = Node::array();
    ports.reserve(static_cast<std::size_t>(range.count));
    for (Int i = 0; i < range.count; ++i) {
      ports.push({range.start.at(host.nodeRank) + i, range.start.origin});
    }
    byKind.set(nameOf(range.kind), std::move(ports));
  }
  return byKind;
}

}  // namespace moeconf
