// Gives each host its place in a deployment.
#include <utility>

#include "site/host_checks.hpp"
#include "site/host_pins.hpp"
#include "site/hosts.hpp"
#include "site/seating.hpp"
#include "site/sharing.hpp"

namespace moeconf {
namespace {

/// A pin keeps its origin. A place that moeconf chose points at the host.
template <class Value>
void setPlace(Fact<Value>& place, Value value, const Origin& hostOrigin) {
  if (!place) {
    place.origin = hostOrigin.derived();
  }
  place.value = value;
}

class HostPlacer {
 public:
  HostPlacer(const Deployment& deployment, std::vector<Host> hosts, const Origin& hostsOrigin,
             Findings& findings)
      : deployment_(deployment),
        hosts_(std::move(hosts)),
        hostsOrigin_(hostsOrigin),
        findings_(findings),
        errorsBefore_(findings.fatalCount()) {}

  /// Returns the hosts that are used, or none after an error.
  std::vector<Host> place(Int neededHosts) {
    const bool areTooFew = std::ssize(hosts_) < neededHosts;
    if (areTooFew && !instancesMayShareHosts()) {
      reportHostCount(neededHosts);
      return {};
    }

    Seating seating = seatPinnedHosts(deployment_, hosts_, findings_);
    if (failed()) {
      return {};
    }
    std::vector<Host> placed = areTooFew ? placeSharing(seating) : placeApart(seating);
    if (failed()) {
      return {};
    }

    // Other hardware explains a wrong number of devices, so that is checked first.
    checkHostHardware(deployment_, placed, findings_);
    if (failed()) {
      return {};
    }
    checkHostDevices(deployment_, placed, findings_);
    if (failed()) {
      return {};
    }

    noteUnusedHosts(seating);
    return placed;
  }

 private:
  bool failed() const { return findings_.fatalCount() > errorsBefore_; }

  Finding& reportHostCount(Int neededHosts) {
    return findings_
        .add("host-count", {hostsOrigin_},
             formatted("the deployment needs {}, but has {}", counted(neededHosts, "host"),
                       hosts_.size()))
        .note(describeHostNeeds(deployment_))
        .help("add hosts, or make the deployment smaller");
  }

  std::vector<Host> placeApart(Seating& seating) {
    if (!fillSeats(seating)) {
      reportSurplusPin(deployment_, hosts_, seating, findings_);
      return {};
    }

    std::vector<Host> placed;
    for (const InstanceSeats& instance : seating.instances) {
      appendHostsOf(instance, placed);
      checkSuperPod(instance, seating);
    }
    return placed;
  }

  bool instancesMayShareHosts() const {
    const auto isOfOneNode = [](const Role& role) {
      return role.nodesPerInstance.is(1) && role.devicesPerNode;
    };
    const auto leavesDevices = [&](const Role& role) {
      return *role.devicesPerNode < deployment_.hardware->devicesPerNode;
    };
    return deployment_.hardware != nullptr && !deployment_.launcher().placesRanks &&
           std::ranges::all_of(deployment_.roles, isOfOneNode) &&
           std::ranges::any_of(deployment_.roles, leavesDevices);
  }

  std::vector<Host> placeSharing(Seating& seating) {
    std::vector<Int> devicesByRole;
    for (const Role& role : deployment_.roles) {
      devicesByRole.push_back(*role.devicesPerNode);
    }
    std::vector<Int> devicesByHost;
    for (const Host& host : hosts_) {
      devicesByHost.push_back(host.devices.valueOr(deployment_.hardware->devicesPerNode));
    }

    const auto shares = shareHosts(seating, devicesByRole, devicesByHost);
    if (!shares) {
      reportHostCount(std::ssize(seating.instances))
          .note("instances can share a host, but too few devices are free where the pins allow it");
      return {};
    }

    std::vector<Host> placed;
    for (std::size_t index = 0; index < shares->size(); ++index) {
      InstanceSeats& instance = seating.instances[index];
      instance.hosts = {(*shares)[index].host};
      appendHostsOf(instance, placed);
      placed.back().firstDevice = (*shares)[index].firstDevice;
    }

    findings_.add("shared-host", {hostsOrigin_},
                  formatted("{} instances share {}, with devices of their own", placed.size(),
                            counted(std::ssize(seatsByHost(placed)), "host")));
    return placed;
  }

  const Host& masterOf(const InstanceSeats& instance) const {
    return hosts_[instance.hosts.front()];
  }

  void appendHostsOf(const InstanceSeats& instance, std::vector<Host>& placed) const {
    const Role& role = deployment_.roles[instance.role];

    Int nodeRank = 0;
    for (const std::size_t index : instance.hosts) {
      Host& host = placed.emplace_back(hosts_[index]);
      setPlace(host.role, role.kind, host.origin);
      setPlace(host.instance, static_cast<Int>(instance.number), host.origin);
      host.nodeRank = nodeRank;
      host.masterAddress = masterOf(instance).address.valueOr("");
      host.dpRankStart = firstDpRank(role, nodeRank);
      ++nodeRank;
    }
  }

  void checkSuperPod(const InstanceSeats& instance, const Seating& seating) {
    if (!spansSuperPods(instance, seating.hosts)) {
      return;
    }

    Strings locations;
    for (const std::size_t index : instance.hosts) {
      const Host& host = hosts_[index];
      if (host.superPod) {
        locations.push_back(formatted("{} is in {}", host.name, *host.superPod));
      }
    }

    const Role& role = deployment_.roles[instance.role];
    findings_
        .add("super-pod", {masterOf(instance).origin},
             formatted("{} instance {} spans super pods: {}", role.name(), instance.number,
                       listed(locations, "and")))
        .help(
            "traffic between super pods is much slower; "
            "choose instance sizes that fit them, or pin the hosts");
  }

  void noteUnusedHosts(const Seating& seating) {
    std::vector<bool> isUsed(hosts_.size());
    for (const InstanceSeats& instance : seating.instances) {
      for (const std::size_t index : instance.hosts) {
        isUsed[index] = true;
      }
    }

    Strings names;
    for (std::size_t index = 0; index < hosts_.size(); ++index) {
      if (!isUsed[index]) {
        names.push_back(hosts_[index].name);
      }
    }
    if (names.empty()) {
      return;
    }

    findings_.add(
        "unused-hosts", {hostsOrigin_},
        formatted("{} not needed: {}", counted(std::ssize(names), "host"), listed(names, "and")));
  }

  const Deployment& deployment_;
  std::vector<Host> hosts_;
  const Origin& hostsOrigin_;
  Findings& findings_;
  std::size_t errorsBefore_;
};

}  // namespace

void placeHosts(Deployment& deployment, const Origin& hostsOrigin, Findings& findings) {
  std::vector<Host> hosts = std::exchange(deployment.hosts, {});
  const auto neededHosts = deployment.nodes();

  // An earlier error leaves no hosts. A finding that hosts are missing would then only mislead.
  const bool hostsWereRefused = hosts.empty() && findings.fatalCount() > 0;
  if (!neededHosts || hostsWereRefused) {
    return;
  }

  HostPlacer placer(deployment, std::move(hosts), hostsOrigin, findings);
  deployment.hosts = placer.place(*neededHosts);
}

Int firstDpRank(const Role& role, Int nodeRank) {
  const Count groupDevices = role.groupDevices();
  // `product` bounds the count, so that no input can overflow the multiplication below.
  const Count nodeDevices = product({role.devicesPerNode});
  if (!groupDevices || !nodeDevices) {
    return 0;
  }
  return nodeRank * *nodeDevices / *groupDevices;
}

}  // namespace moeconf
