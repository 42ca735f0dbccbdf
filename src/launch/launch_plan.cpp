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

std::vector<Int> plannedInstances(const Deployment& deployment, const Role& role) {
  if (deployment.launcher().placesRanks) {
    return {0};
  }

  std::vector<Int> numbers;
  for (const Host& host : deployment.hosts) {
    if (host.role.is(role.kind) && host.nodeRank == 0) {
      numbers.push_back(*host.instance);
    }
  }
  return numbers;
}

std::span<const Host> instanceHosts(const Deployment& deployment, RoleKind role, Int instance) {
  const auto placeOf = [](const Host& host) { return std::pair(*host.role, *host.instance); };
  const std::pair place(role, instance);
  return {std::ranges::lower_bound(deployment.hosts, place, {}, placeOf),
          std::ranges::upper_bound(deployment.hosts, place, {}, placeOf)};
}

std::vector<Mount> mountsOf(const Deployment& deployment) {
  std::vector<Mount> mounts;
  const auto addWeights = [&](const Text& folder) {
    if (folder) {
      mounts.push_back({*folder, *folder, true, folder.origin});
    }
  };

  const Model& model = deployment.model;
  addWeights(model.mount);
  if (const Text& logs = deployment.logPath) {
    mounts.push_back(
        {.hostPath = *logs, .containerPath = *logs, .origin = logs.origin, .isCreated = true});
  }
  if (!(model.draftPath && model.mount && isUnder(*model.draftPath, *model.mount))) {
    addWeights(model.draftPath);
  }

  for (const Node& mount : deployment.mounts) {
    mounts.push_back({mount.key(), mount.text(), false, mount.origin});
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
