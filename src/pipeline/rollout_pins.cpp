#include "pipeline/rollout_pins.hpp"

#include <map>

namespace moeconf {
namespace {

using WantedHosts = std::map<std::string, const Host*>;

/// The hosts of one running instance, by rank.
struct RunningInstance {
  RoleKind role = RoleKind::Mixed;
  Int number = 0;
  std::vector<const Host*> hosts;
};

std::vector<RunningInstance> instancesAmong(const std::vector<Host>& hosts) {
  std::vector<RunningInstance> instances;
  for (const Host& host : hosts) {
    const RoleKind role = host.role.valueOr(RoleKind::Mixed);
    const Int number = host.instance.valueOr(0);
    if (instances.empty() || instances.back().role != role || instances.back().number != number) {
      instances.push_back({role, number});
    }
    instances.back().hosts.push_back(&host);
  }
  return instances;
}

/// Its size still fits, and the spec has all its hosts and pins none of them elsewhere.
bool canBeKept(const RunningInstance& instance, const Deployment& wanted,
               const WantedHosts& hosts) {
  const auto isFree = [&](const Host* running) {
    const auto found = hosts.find(hostId(*running));
    if (found == hosts.end()) {
      return false;
    }

    const Host& host = *found->second;
    return (!host.role.origin.fromUser() || host.role.is(instance.role)) &&
           (!host.instance.origin.fromUser() || host.instance.is(instance.number));
  };

  const Role* role = wanted.role(instance.role);
  return role != nullptr && role->nodesPerInstance.is(std::ssize(instance.hosts)) &&
         std::ranges::all_of(instance.hosts, isFree);
}

}  // namespace

std::vector<Host> pinsThatKeepPlaces(const std::vector<Host>& running, const Deployment& wanted) {
  WantedHosts hosts;
  for (const Host& host : wanted.hosts) {
    hosts.emplace(hostId(host), &host);
  }

  // An entry can pin a host to one instance only.
  if (hosts.size() < wanted.hosts.size() || seatsByHost(running).size() < running.size()) {
    return {};
  }

  std::vector<Host> pins;
  std::map<RoleKind, Int> keptInstances;
  bool movesAny = false;
  for (const RunningInstance& instance : instancesAmong(running)) {
    if (!canBeKept(instance, wanted, hosts) ||
        !wanted.role(instance.role)->instances.above(keptInstances[instance.role]++)) {
      continue;
    }

    Int rank = 0;
    for (const Host* each : instance.hosts) {
      Host& pin = pins.emplace_back(*hosts.at(hostId(*each)));
      movesAny = movesAny || !pin.role.is(instance.role) || !pin.instance.is(instance.number) ||
                 pin.nodeRank != rank;
      pin.role.value = instance.role;
      pin.instance.value = instance.number;
      ++rank;
    }
  }
  return movesAny ? pins : std::vector<Host>();
}

}  // namespace moeconf
