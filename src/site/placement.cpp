#include <map>

#include "catalog/hardware_catalog.hpp"
#include "site/hosts.hpp"
#include "site/seating.hpp"

namespace moeconf {
namespace {

class Placer {
 public:
  Placer(const Deployment& deployment, std::vector<Host> hosts, const Origin& hostsOrigin,
         Findings& findings)
      : deployment_(deployment),
        hosts_(std::move(hosts)),
        hostsOrigin_(hostsOrigin),
        findings_(findings),
        errorsBefore_(findings.fatalCount()) {}

  std::vector<Host> place(Int nodes) {
    if (std::ssize(hosts_) < nodes) {
      findings_
          .add("host-count", {hostsOrigin_},
               formatted("the deployment needs {}, but has {}", counted(nodes, "host"),
                         hosts_.size()))
          .note(needs())
          .help("add hosts, or make the deployment smaller");
      return {};
    }
    makeInstances();
    for (std::size_t index = 0; index < hosts_.size(); ++index) {
      addCandidate(index);
    }
    if (failed()) {
      return {};
    }
    if (!seatHosts(instances_, candidates_)) {
      reportSurplusPin();
      return {};
    }
    std::vector<Host> placed;
    for (std::size_t index = 0; index < instances_.size(); ++index) {
      settle(index, placed);
    }
    checkHardware(placed);
    if (failed()) {
      return {};
    }
    for (const Host& host : placed) {
      checkDevices(host);
    }
    reportDeviceFlaws();
    if (failed()) {
      return {};
    }
    noteSpares();
    return placed;
  }

 private:
  bool failed() const { return findings_.fatalCount() > errorsBefore_; }

  std::string needs() const {
    Strings parts;
    for (const Role& role : deployment_.roles) {
      parts.push_back(formatted("{} takes {} × {}", role.name(),
                                counted(*role.instances, "instance"),
                                counted(*role.nodesPerInstance, "host")));
    }
    return join(parts, "; ");
  }

  void makeInstances() {
    for (const Role& role : deployment_.roles) {
      const InstanceSeats empty{firstInstance_.size(),
                                static_cast<std::size_t>(*role.nodesPerInstance)};
      firstInstance_.push_back(instances_.size());
      instances_.insert(instances_.end(), static_cast<std::size_t>(*role.instances), empty);
    }
  }

  void addCandidate(std::size_t index) {
    const Host& host = hosts_[index];
    HostToSeat& candidate = candidates_.emplace_back();
    if (host.superPod && !deployment_.hardwareLacks(&Hardware::superPods)) {
      candidate.superPod = superPods_.emplace(*host.superPod, superPods_.size()).first->second;
    }
    if (!host.role && !host.instance) {
      return;
    }
    if (!host.role && deployment_.roles.size() != 1) {
      findings_
          .add("host-pin", {host.instance},
               formatted("host {} has an instance but no role", host.name))
          .help("add its role: instances count from 0 within each");
      return;
    }
    const Role* role = host.role ? deployment_.role(*host.role) : deployment_.roles.data();
    if (role == nullptr) {
      findings_
          .add("host-pin", {host.role},
               formatted("host {} is pinned to {}, but the deployment has no such role", host.name,
                         nameOf(*host.role)))
          .note(needs());
      return;
    }
    candidate.role = static_cast<std::size_t>(role - deployment_.roles.data());
    if (!host.instance) {
      return;
    }
    const std::string pin =
        formatted("host {} is pinned to {} instance {}", host.name, role->name(), *host.instance);
    if (*host.instance < 0 || *host.instance >= *role->instances) {
      findings_
          .add("host-pin", {host.instance},
               formatted("{}, but the last is {}", pin, *role->instances - 1))
          .help("instances count from 0");
      return;
    }
    InstanceSeats& instance =
        instances_[firstInstance_[*candidate.role] + static_cast<std::size_t>(*host.instance)];
    if (instance.hosts.size() == instance.size) {
      findings_.add(
          "host-pin", {host.instance},
          formatted("{}, which already has its {}", pin, counted(*role->nodesPerInstance, "host")));
    } else {
      instance.hosts.push_back(index);
    }
  }

  /// There are hosts enough, so some role has more pinned to it than it takes.
  void reportSurplusPin() {
    std::vector<Int> pinned(deployment_.roles.size());
    for (std::size_t index = 0; index < hosts_.size(); ++index) {
      const auto pin = candidates_[index].role;
      if (!pin) {
        continue;
      }
      const Role& role = deployment_.roles[*pin];
      const Int takes = *role.instances * *role.nodesPerInstance;
      if (++pinned[*pin] <= takes) {
        continue;
      }
      findings_
          .add("host-pin", {hosts_[index].role, hosts_[index].origin},
               formatted("host {} is pinned to {}, which already has its {}, and another role is "
                         "left short",
                         hosts_[index].name, role.name(), counted(takes, "host")))
          .note(needs());
      return;
    }
  }

  void settle(std::size_t index, std::vector<Host>& placed) {
    const InstanceSeats& instance = instances_[index];
    const Role& role = deployment_.roles[instance.role];
    const auto number = static_cast<Int>(index - firstInstance_[instance.role]);
    const Host& master = hosts_[instance.hosts[0]];
    const Count groupDevices = role.groupDevices();
    Strings pods;
    Int rank = 0;
    for (const std::size_t member : instance.hosts) {
      Host& host = placed.emplace_back(hosts_[member]);
      host.role = {role.kind, host.role ? host.role.origin : host.origin.derived()};
      host.instance = {number, host.instance ? host.instance.origin : host.origin.derived()};
      host.nodeRank = rank++;
      host.masterAddress = master.address.valueOr("");
      host.dpRankStart =
          groupDevices ? host.nodeRank * product({role.devicesPerNode}).valueOr(0) / *groupDevices
                       : 0;
      if (host.superPod) {
        pods.push_back(formatted("{} is in {}", host.name, *host.superPod));
      }
    }
    if (spansSuperPods(instance, candidates_)) {
      findings_
          .add("super-pod", {master.origin},
               formatted("{} instance {} spans super pods: {}", role.name(), number,
                         listed(pods, "and")))
          .help(
              "traffic between super pods is much slower; choose instance sizes that fit them, or "
              "pin the "
              "hosts");
    }
  }

  void checkHardware(const std::vector<Host>& placed) {
    const Hardware* wanted = deployment_.hardware;
    std::string wantedBy = "the deployment is for";
    for (const Host& host : placed) {
      if (!host.hardware) {
        continue;
      }
      const auto hardware = findHardware(*host.hardware);
      if (!hardware) {
        findings_
            .add("host-hardware", {host.hardware},
                 formatted("the hardware of host {} is not known", host.name))
            .help(suggestion(*host.hardware, hardwareNames()));
      } else if (!wanted) {
        wanted = hardware;
        wantedBy = formatted("host {} is", host.name);
      } else if (hardware->generation != wanted->generation ||
                 hardware->visibleBytes != wanted->visibleBytes) {
        findings_
            .add("host-hardware", {host.hardware},
                 formatted("host {} is {}, but {} {}", host.name, hardware->name, wantedBy,
                           wanted->name))
            .help("all hosts of a deployment must be of one kind");
      }
    }
  }

  void checkDevices(const Host& host) {
    const Role& role = *deployment_.role(*host.role);
    const Int used = role.devicesPerNode.valueOr(0);
    const Int addresses = std::ssize(host.deviceIps);
    const auto report = [&](const Origin& origin, Int count, std::string_view what,
                            const std::string& but) {
      const std::string flaw = formatted("{}, but {}", counted(count, what), but);
      deviceFlaws_.try_emplace(flaw, origin, Strings()).first->second.second.push_back(host.name);
    };
    const std::string uses = formatted("{} uses {} on each host", role.name(), used);
    const auto& hardware = deployment_.hardware;
    if (host.devices && *host.devices < used) {
      report(host.devices.origin, *host.devices, "device", uses);
    } else if (addresses > 0 && addresses < used) {
      report(host.deviceIps[0].origin, addresses, "device IP", uses);
    } else if (addresses > 0 && addresses != used && hardware &&
               addresses != hardware->devicesPerNode) {
      report(host.deviceIps[0].origin, addresses, "device IP",
             formatted("{} has {} devices and {}", hardware->name, hardware->devicesPerNode, uses));
    } else if (!host.superDeviceIds.empty() && std::ssize(host.superDeviceIds) != addresses) {
      report(host.superDeviceIds[0].origin, std::ssize(host.superDeviceIds), "super device id",
             counted(addresses, "device IP"));
    }
  }

  /// Hosts from one inventory tend to share a flaw, which is then one mistake.
  void reportDeviceFlaws() {
    for (const auto& [flaw, hosts] : deviceFlaws_) {
      const bool one = hosts.second.size() == 1;
      findings_.add(
          "host-devices", {hosts.first},
          formatted("{} {} has {}", one ? "host" : "each of", listed(hosts.second, "and"), flaw));
    }
  }

  void noteSpares() {
    std::vector<bool> used(hosts_.size());
    for (const InstanceSeats& instance : instances_) {
      for (const std::size_t host : instance.hosts) {
        used[host] = true;
      }
    }
    Strings names;
    for (std::size_t index = 0; index < hosts_.size(); ++index) {
      if (!used[index]) {
        names.push_back(hosts_[index].name);
      }
    }
    if (!names.empty()) {
      findings_.add(
          "unused-hosts", {hostsOrigin_},
          formatted("{} not needed: {}", counted(std::ssize(names), "host"), listed(names, "and")));
    }
  }

  const Deployment& deployment_;
  std::vector<Host> hosts_;
  const Origin& hostsOrigin_;
  Findings& findings_;
  std::size_t errorsBefore_;
  /// Each flaw, with where it was first seen and the hosts that have it.
  std::map<std::string, std::pair<Origin, Strings>> deviceFlaws_;
  std::vector<HostToSeat> candidates_;
  std::vector<InstanceSeats> instances_;
  /// Where each role starts in `instances_`.
  std::vector<std::size_t> firstInstance_;
  std::map<std::string, std::size_t> superPods_;
};

}  // namespace

void placeHosts(Deployment& deployment, const Origin& hostsOrigin, Findings& findings) {
  std::vector<Host> hosts = std::exchange(deployment.hosts, {});
  const auto nodes = deployment.nodes();
  // Hosts that an earlier error took away are not missing.
  if (!nodes || (hosts.empty() && findings.fatalCount() > 0)) {
    return;
  }
  deployment.hosts = Placer(deployment, std::move(hosts), hostsOrigin, findings).place(*nodes);
}

}  // namespace moeconf
