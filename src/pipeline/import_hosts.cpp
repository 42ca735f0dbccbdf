#include "pipeline/import_hosts.hpp"

#include <map>

#include "runtimes/host_folders.hpp"
#include "site/address.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

/// Up to this many nodes, a render takes so little time that the draft can keep its size.
constexpr Int kMostNodesOfSmallDraft = 16;

bool isAnyAddress(std::string_view address) {
  return oneOf(address, {"0.0.0.0", "::"});
}

// The spec's keys.

/// Absent unless there are values and all of them are known.
Node commaSeparated(const std::vector<Text>& values) {
  Strings texts;
  for (const Text& value : values) {
    if (!value || value->empty()) {
      return {};
    }
    texts.push_back(*value);
  }
  return texts.empty() ? Node() : Node(join(texts, ","));
}

/// Absent for a placeholder.
Node interfaceOf(const Host& host) {
  return host.nic && !looksLikePlaceholder(*host.nic) ? host.nic.node() : Node();
}

/// Absent unless all hosts have the same.
Node sharedInterface(const std::vector<Host>& hosts) {
  const auto differ = [](const Host& one, const Host& other) {
    return one.nic.value != other.nic.value;
  };
  if (hosts.empty() || std::ranges::adjacent_find(hosts, differ) != hosts.end()) {
    return {};
  }
  return interfaceOf(hosts.front());
}

/// The placement avoids such an instance if it can, so the hosts must be pinned to theirs.
bool hasInstanceAcrossPods(const std::vector<Host>& hosts) {
  const auto crossesPods = [](const Host& one, const Host& next) {
    return one.instance.value == next.instance.value && one.superPod.value != next.superPod.value;
  };
  return std::ranges::adjacent_find(hosts, crossesPods) != hosts.end();
}

Node specHost(const HostSeats& seats, const std::string& address, const Deployment& deployment) {
  const Host& host = *seats.front();
  const bool hasOwnName = madeOf(host.name, "_.-") && host.name != replaced(address, ":", "-");

  Node entry(Node::Kind::Object, host.origin);
  if (hasOwnName) {
    entry.set("name", host.name);
  }
  entry.set("address", Node(isAnyAddress(address) ? "127.0.0.1" : address, host.address.origin));
  const bool hasOneRole = seats.back()->role.value == host.role.value;
  if (!deployment.isMixed() && hasOneRole) {
    entry.set("role", host.role.node());
  }
  entry.set("deviceIps", commaSeparated(host.deviceIps));
  entry.set("superDeviceIds", commaSeparated(host.superDeviceIds));
  if (host.superPod) {
    entry.set("superPod", host.superPod.node());
  }
  return entry;
}

/// Absent unless the files tell the address of every node.
Node specHosts(const Deployment& deployment) {
  if (deployment.nodes() != std::ssize(deployment.hosts)) {
    return {};
  }
  const bool needsPins = hasInstanceAcrossPods(deployment.hosts);
  const bool sharesInterface = sharedInterface(deployment.hosts).present();

  Node entries = Node::array();
  for (const HostSeats& seats : seatsByHost(deployment.hosts)) {
    const Host& host = *seats.front();
    const auto address = canonicalAddress(host.address.valueOr(""));
    if (!address) {
      return {};
    }

    Node entry = specHost(seats, *address, deployment);
    if (!sharesInterface) {
      entry.set("nic", interfaceOf(host));
    }
    if (needsPins) {
      entry.set("role", host.role.node());
      entry.set("instance", host.instance.node());
    }
    entries.push(std::move(entry));
  }
  return entries;
}

// Matching.

/// New addresses by the ids that they replace.
using NewAddresses = std::map<std::string, std::string>;

/// Hosts by role and instance, each list in the order of the ranks.
using HostsByInstance = std::map<std::pair<RoleKind, Int>, std::vector<const Host*>>;

HostsByInstance groupByInstance(const std::vector<Host>& hosts) {
  HostsByInstance instances;
  for (const Host& host : hosts) {
    instances[{host.role.valueOr(RoleKind::Mixed), host.instance.valueOr(0)}].push_back(&host);
  }
  return instances;
}

NewAddresses addressesInPlace(const std::vector<Host>& ofFiles, const std::vector<Host>& ofSpec) {
  std::set<std::string> kept;
  for (const Host& host : ofSpec) {
    kept.insert(hostId(host));
  }
  const auto isKept = [&](const Host& host) {
    return kept.contains(canonicalAddress(hostId(host)).value_or(host.address.valueOr("")));
  };
  if (std::ranges::all_of(ofFiles, isKept)) {
    return {};
  }

  NewAddresses addresses;
  HostsByInstance specInstances = groupByInstance(ofSpec);
  for (const auto& [instance, hosts] : groupByInstance(ofFiles)) {
    const std::vector<const Host*>& counterparts = specInstances[instance];
    for (std::size_t rank = 0; rank < std::min(hosts.size(), counterparts.size()); ++rank) {
      addresses[hostId(*hosts[rank])] = hostId(*counterparts[rank]);
    }
  }
  return addresses;
}

void replaceAddresses(Node& tree, const NewAddresses& addresses) {
  tree.visit([&](Node& value) {
    if (const auto found = addresses.find(value.text()); found != addresses.end()) {
      value.become({found->second, value.origin});
    }
  });
}

void moveRecords(Node& records, const NewAddresses& addresses) {
  Node moved = Node::object();
  for (Node& host : records.take("hosts")) {
    const auto found = addresses.find(host.key());
    const std::string id = found != addresses.end() ? found->second : host.key();
    moved.set(id, std::move(host));
  }
  records.set("hosts", std::move(moved));
}

/// The values that name a former address, such as the one that a server listens on, move too.
void moveValues(Deployment& actual, Node& records, const NewAddresses& byId,
                const HostMatch& match) {
  NewAddresses byAddress = byId;
  std::erase_if(byAddress,
                [&](const auto& entry) { return !match.formerAddresses.contains(entry.first); });

  for (Role& role : actual.roles) {
    replaceAddresses(role.options, byAddress);
  }
  if (Node* hosts = records.find("hosts")) {
    replaceAddresses(*hosts, byAddress);
  }

  // The proxy's lists also have the names of the hosts that have no address.
  if (Node* proxy = records.find("proxy")) {
    replaceAddresses(*proxy, byId);
  }
}

}  // namespace

void addHostKeys(Node& spec, const Deployment& deployment, const Node& given, Findings& findings) {
  if (deployment.launcher().runsInPods) {
    return;
  }

  spec.set("nic", sharedInterface(deployment.hosts));
  spec.set("hosts", given.present() ? given : specHosts(deployment));

  // Instances may share a host whose address the files do not tell.
  const Int known = std::ssize(seatsByHost(deployment.hosts));
  const bool areShared = known < std::ssize(deployment.hosts) && !spec["hosts"].present();
  const Int hosts = areShared ? known : std::ssize(spec["hosts"]);
  if (hosts > 0 && hosts < spec["nodes"].integer()) {
    spec.set("nodes", hosts);
  }

  const bool needsHosts = !deployment.launcher().placesRanks;
  if (needsHosts && !spec["hosts"].present()) {
    findings.add("adjusted-default", {}, "the files do not name every host, so the spec has none")
        .help("give --hosts, or add hosts before rendering it");
  }
}

Node cutDownIfLarge(Node& spec, const Deployment& deployment) {
  if (deployment.launcher().placesRanks || spec["nodes"].integer() <= kMostNodesOfSmallDraft) {
    return {};
  }

  Node fullSize = Node::object({{"nodes", spec["nodes"]}, {"hosts", spec.take("hosts")}});
  Int nodes = 0;
  for (const Role& role : deployment.roles) {
    const std::string instances = formatted("/{}/instances", role.name());
    fullSize.setAt(instances, spec.at(instances));
    spec.setAt(instances, 1);
    nodes += spec[role.name()]["nodesPerInstance"].integer().value_or(1);
  }
  spec.set("nodes", nodes);
  return fullSize;
}

bool needsStandInHosts(const Node& spec, const Deployment& deployment) {
  const bool passesArguments =
      deployment.launcher().needsHosts() && !deployment.runtime().hasConfigFile;
  return passesArguments && !spec["hosts"].present();
}

Node withStandInHosts(Node spec) {
  constexpr Int kHostsPerSubnet = 250;

  // This range is reserved for tests, so no user's host is in it.
  Node hosts = Node::array();
  for (Int index = 0; index < spec["nodes"].integer(); ++index) {
    hosts.push(formatted("198.19.{}.{}", index / kHostsPerSubnet, index % kHostsPerSubnet + 1));
  }
  spec.set("hosts", std::move(hosts));
  return spec;
}

std::set<std::string> reachableAddresses(const std::vector<Host>& hosts) {
  std::set<std::string> addresses;
  for (const Host& host : hosts) {
    const auto address = canonicalAddress(host.address.valueOr(""));
    if (address && !isAnyAddress(*address) && !isLoopback(*address)) {
      addresses.insert(*host.address);
    }
  }
  return addresses;
}

HostMatch matchHosts(Deployment& actual, Node& records, const std::vector<Host>& ofSpec,
                     HostNames names) {
  HostMatch match{
      .names = names, .hostsInFiles = actual.hosts.size(), .hostsInSpec = ofSpec.size()};
  const NewAddresses addresses = addressesInPlace(actual.hosts, ofSpec);
  if (addresses.empty()) {
    return match;
  }

  match.formerAddresses = reachableAddresses(actual.hosts);
  moveRecords(records, addresses);
  moveRecords(actual.settings, addresses);
  moveValues(actual, records, addresses, match);

  std::map<std::string, const Host*> hostsOfSpec;
  for (const Host& host : ofSpec) {
    hostsOfSpec[hostId(host)] = &host;
  }

  // The interface and the devices of a new host are its own.
  for (Host& host : actual.hosts) {
    const auto found = addresses.find(hostId(host));
    if (found == addresses.end()) {
      continue;
    }

    const Host& counterpart = *hostsOfSpec.at(found->second);
    if (counterpart.nic && counterpart.nic.value != host.nic.value) {
      match.hostsWithNewInterface.insert(found->second);
    }
    host.address = counterpart.address;
    host.nic = {};
    host.deviceIps.clear();
  }
  return match;
}

}  // namespace moeconf
