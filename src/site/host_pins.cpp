#include "site/host_pins.hpp"

#include <map>

namespace moeconf {
namespace {

class PinReader {
 public:
  PinReader(const Deployment& deployment, Findings& findings)
      : deployment_(deployment), findings_(findings) {}

  Seating read(const std::vector<Host>& hosts) {
    for (std::size_t index = 0; index < hosts.size(); ++index) {
      const Host& host = hosts[index];
      const auto role = pinnedRole(host);
      seating_.hosts.push_back({.role = role, .superPod = superPodIndex(host)});
      if (role && host.instance) {
        seatInPinnedInstance(host, index, *role);
      }
    }

    for (std::size_t role = 0; role < deployment_.roles.size(); ++role) {
      addInstancesOf(role);
    }
    return std::move(seating_);
  }

 private:
  /// A role's instances by their numbers.
  using Instances = std::map<std::size_t, InstanceSeats>;

  InstanceSeats& instanceNumbered(std::size_t role, std::size_t number) {
    const auto size = static_cast<std::size_t>(*deployment_.roles[role].nodesPerInstance);
    const InstanceSeats empty{.role = role, .number = number, .size = size};
    return instancesByRole_[role].try_emplace(number, empty).first->second;
  }

  /// The instances that no pin names take the lowest free numbers.
  void addInstancesOf(std::size_t role) {
    Instances& instances = instancesByRole_[role];
    const Int count = *deployment_.roles[role].instances;
    for (std::size_t number = 0; std::ssize(instances) < count; ++number) {
      instanceNumbered(role, number);
    }

    for (auto& [number, instance] : instances) {
      seating_.instances.push_back(std::move(instance));
    }
  }

  std::optional<std::size_t> superPodIndex(const Host& host) {
    if (!host.superPod || deployment_.hardwareLacks(&Hardware::superPods)) {
      return std::nullopt;
    }

    const std::size_t nextIndex = superPodIndexByName_.size();
    return superPodIndexByName_.emplace(*host.superPod, nextIndex).first->second;
  }

  /// Returns the index of the role. It is nothing for a host without a pin, and after an error.
  std::optional<std::size_t> pinnedRole(const Host& host) {
    if (host.role) {
      return namedRole(host);
    }
    if (!host.instance) {
      return std::nullopt;
    }

    // With one role, an instance alone is a complete pin.
    if (deployment_.roles.size() == 1) {
      return 0;
    }
    report(host.instance.origin, formatted("host {} has an instance but no role", host.name))
        .help("add its role: instances count from 0 within each");
    return std::nullopt;
  }

  std::optional<std::size_t> namedRole(const Host& host) {
    const auto& roles = deployment_.roles;
    const auto role = std::ranges::find(roles, *host.role, &Role::kind);
    if (role != roles.end()) {
      return static_cast<std::size_t>(role - roles.begin());
    }

    report(host.role.origin,
           formatted("host {} is pinned to {}, but the deployment has no such role", host.name,
                     nameOf(*host.role)))
        .note(describeHostNeeds(deployment_));
    return std::nullopt;
  }

  void seatInPinnedInstance(const Host& host, std::size_t hostIndex, std::size_t roleIndex) {
    const Role& role = deployment_.roles[roleIndex];
    const auto number = static_cast<std::size_t>(*host.instance);
    const std::string pin =
        formatted("host {} is pinned to {} instance {}", host.name, role.name(), number);

    // The numbers may have gaps, so that one instance can go while the others keep their files.
    const Instances& pinned = instancesByRole_[roleIndex];
    if (!pinned.contains(number) && std::ssize(pinned) == *role.instances) {
      report(host.instance.origin, formatted("{}, but {} has {}, and other pins name them all", pin,
                                             role.name(), counted(*role.instances, "instance")))
          .help("add an instance, or remove this pin");
      return;
    }

    InstanceSeats& instance = instanceNumbered(roleIndex, number);
    if (instance.freeSeats() == 0) {
      report(host.instance.origin, formatted("{}, which already has its {}", pin,
                                             counted(*role.nodesPerInstance, "host")));
      return;
    }
    instance.hosts.push_back(hostIndex);
  }

  Finding& report(const Origin& origin, std::string message) {
    return findings_.add("host-pin", {origin}, std::move(message));
  }

  const Deployment& deployment_;
  Findings& findings_;
  Seating seating_;
  std::map<std::size_t, Instances> instancesByRole_;
  std::map<std::string, std::size_t> superPodIndexByName_;
};

}  // namespace

std::string describeHostNeeds(const Deployment& deployment) {
  Strings needs;
  for (const Role& role : deployment.roles) {
    needs.push_back(formatted("{} takes {} × {}", role.name(), counted(*role.instances, "instance"),
                              counted(*role.nodesPerInstance, "host")));
  }
  return join(needs, "; ");
}

Seating seatPinnedHosts(const Deployment& deployment, const std::vector<Host>& hosts,
                        Findings& findings) {
  return PinReader(deployment, findings).read(hosts);
}

void reportSurplusPin(const Deployment& deployment, const std::vector<Host>& hosts,
                      const Seating& seating, Findings& findings) {
  std::vector<Int> pinsByRole(deployment.roles.size());
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    const auto roleIndex = seating.hosts[index].role;
    if (!roleIndex) {
      continue;
    }

    const Role& role = deployment.roles[*roleIndex];
    const Int hostsOfRole = *role.instances * *role.nodesPerInstance;
    ++pinsByRole[*roleIndex];
    if (pinsByRole[*roleIndex] <= hostsOfRole) {
      continue;
    }

    const Host& host = hosts[index];
    findings
        .add("host-pin", {host.role, host.origin},
             formatted("host {} is pinned to {}, which already has its {}, "
                       "and another role is left short",
                       host.name, role.name(), counted(hostsOfRole, "host")))
        .note(describeHostNeeds(deployment));
    return;
  }
}

}  // namespace moeconf
