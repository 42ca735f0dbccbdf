#include "site/hosts.hpp"

#include <map>

#include "site/address.hpp"
#include "site/hccn_conf.hpp"

namespace moeconf {
namespace {

bool hasUnknownValue(const Node& node) {
  return node.isUnknown() || std::ranges::any_of(node, hasUnknownValue);
}

std::vector<Text> textsOf(const Node& list) {
  return {list.begin(), list.end()};
}

/// The host as its entry gives it, without a name and with nothing checked.
Host uncheckedHost(const Node& entry) {
  return {.origin = entry.origin,
          .address = Text(entry["address"]),
          .nic = Text(entry["nic"]),
          .role = Fact<RoleKind>(entry["role"]),
          .instance = Count(entry["instance"]),
          .deviceIps = textsOf(entry["deviceIps"]),
          .superDeviceIds = textsOf(entry["superDeviceIds"]),
          .superPod = Text(entry["superPod"]),
          .hardware = Text(entry["hardware"]),
          .devices = Count(entry["devices"])};
}

std::string nameFromAddress(const std::string& address) {
  std::string name = replaced(address, ":", "-");
  // A command would take a name that starts with '-' for an option.
  if (name.starts_with('-')) {
    name.insert(name.begin(), '0');
  }
  return name;
}

std::string deviceLabel(const Host& host, std::size_t id) {
  if (host.name.empty()) {
    return formatted("device {}", id);
  }
  return formatted("device {} of host {}", id, host.name);
}

/// Makes the hosts of one deployment, and checks that no two share a name, an address or a file.
///
/// The work on a host stops at its first mistake, because other mistakes often follow from it. Each
/// step returns false if it found one, or if it met a value that is unknown.
class HostMaker {
 public:
  HostMaker(const Text& nic, const Text& hccnConf, std::size_t hostCount, const Reader& reader,
            Findings& findings)
      : nic_(nic),
        hccnConf_(hccnConf),
        hostCount_(hostCount),
        reader_(reader),
        findings_(findings) {}

  Host make(const Node& entry) {
    Host host = uncheckedHost(entry);
    host.nic.fill(nic_);
    if (entry.isUnknown() || !setNameAndAddress(host, Text(entry["name"]))) {
      return host;
    }
    if (!normaliseDeviceAddresses(host.deviceIps, host)) {
      return host;
    }

    Text hccnConf(entry["hccnConf"]);
    hccnConf.fill(hccnConf_);
    if (hccnConf && !readHccnConf(host, hccnConf)) {
      return host;
    }

    claimDeviceAddresses(host);
    return host;
  }

  /// Checks the devices of a host that has nothing else.
  void checkDevices(std::vector<Text> addresses) {
    Host host{.deviceIps = std::move(addresses)};
    if (normaliseDeviceAddresses(host.deviceIps, host)) {
      claimDeviceAddresses(host);
    }
  }

 private:
  bool setNameAndAddress(Host& host, const Text& name) {
    if (name.given()) {
      return name && setGivenName(host, name);
    }

    if (!normaliseHostAddress(host, "this host")) {
      return false;
    }
    host.name = nameFromAddress(*host.address);
    return claimAddress(host.address, "the host at " + host.origin.describe()) &&
           claimName(host.name, *host.address, host.address.origin);
  }

  bool setGivenName(Host& host, const Text& name) {
    // The name may be a password in the wrong column. So until it has passed these two checks,
    // messages identify the host by its address.
    const auto address = hostAddress(host.address.valueOr(""));
    if (!isSafeName(*name)) {
      report(name.origin, formatted("the name of host {} cannot name a folder",
                                    address.value_or(shown(name.node()))))
          .help("use letters, digits, '.', '_' and '-', and start with a letter or digit");
      return false;
    }
    if (!claimName(*name, address.value_or(""), name.origin)) {
      return false;
    }

    host.name = *name;
    const std::string label = "host " + host.name;
    return normaliseHostAddress(host, label) && claimAddress(host.address, label);
  }

  /// `label` names the host in messages.
  bool normaliseHostAddress(Host& host, const std::string& label) {
    if (!host.address.given()) {
      report(host.origin, label + " has no address");
      return false;
    }
    if (auto address = hostAddress(host.address.valueOr(""))) {
      host.address.value = std::move(address);
    }
    if (!normaliseAddress(host.address, label)) {
      return false;
    }

    if (isLoopback(*host.address) && hostCount_ > 1) {
      report(host.address.origin,
             formatted("{} has the loopback address {}, which other hosts cannot reach", label,
                       *host.address))
          .help("give its address on the cluster's network");
      return false;
    }
    return true;
  }

  bool normaliseDeviceAddresses(std::vector<Text>& addresses, const Host& host) {
    for (std::size_t id = 0; id < addresses.size(); ++id) {
      Text& address = addresses[id];
      const std::string label = deviceLabel(host, id);
      if (!normaliseAddress(address, label)) {
        return false;
      }
      if (isLoopback(*address)) {
        report(address.origin, label + " has a loopback address");
        return false;
      }
    }
    return true;
  }

  /// Gives a usable address its standard spelling.
  bool normaliseAddress(Text& address, const std::string& owner) {
    if (!address) {
      return false;
    }
    if (isFiller(*address)) {
      report(address.origin, formatted("{} has the filler {} for an address", owner, *address))
          .help("give the real one; on the host, hccn_tool -i N -ip -g shows a device's");
      return false;
    }

    auto canonical = canonicalAddress(*address);
    if (!canonical) {
      report(address.origin, formatted("the address of {} must be IPv4 or IPv6, and {} is neither",
                                       owner, shown(address.node())))
          .help(std::string(kAddressHelp));
      return false;
    }

    address.value = std::move(canonical);
    return true;
  }

  bool readHccnConf(Host& host, const Text& pattern) {
    const std::string path =
        replaced(replaced(*pattern, "{name}", host.name), "{address}", *host.address);
    if (!claimHccnConf(path, host, pattern.origin)) {
      return false;
    }

    const SourcePtr source = readSource(reader_, path, pattern.origin, findings_);
    if (!source) {
      return false;
    }
    std::vector<Text> addresses = parseHccnConf(source, host.name, findings_);
    if (addresses.empty() || !normaliseDeviceAddresses(addresses, host)) {
      return false;
    }
    if (!checkAgreesWithHccnConf(host, addresses, source->name())) {
      return false;
    }

    host.deviceIps = std::move(addresses);
    return true;
  }

  /// The file lists every device, but `deviceIps` may list only those that are used.
  bool checkAgreesWithHccnConf(const Host& host, const std::vector<Text>& fileAddresses,
                               const std::string& fileName) {
    for (std::size_t id = 0; id < host.deviceIps.size(); ++id) {
      const Text& given = host.deviceIps[id];
      const std::string inFile = id < fileAddresses.size() ? *fileAddresses[id] : "none";
      if (given.is(inFile)) {
        continue;
      }

      findings_
          .add("host-devices", {given},
               formatted("{} has the address {} here, but {} in {}", deviceLabel(host, id), *given,
                         inFile, fileName))
          .help(formatted(
              "one of them is stale; on the host, hccn_tool -i {} -ip -g shows the live address",
              id));
      return false;
    }
    return true;
  }

  bool claimName(const std::string& name, const std::string& address, const Origin& origin) {
    // Each host gets a folder, and some file systems ignore letter case.
    const auto [first, isNew] = addressByName_.emplace(lower(name), address);
    if (isNew) {
      return true;
    }

    // The name may be a password, so only the addresses are shown.
    const std::string& firstAddress = first->second;
    if (firstAddress.empty() || address.empty()) {
      report(origin, "an earlier host has the same name");
    } else if (firstAddress == address) {
      report(origin, formatted("host {} is listed twice", address));
    } else {
      report(origin, formatted("hosts {} and {} have the same name", firstAddress, address));
    }
    return false;
  }

  bool claimAddress(const Text& address, const std::string& owner) {
    const auto [first, isNew] = ownerByAddress_.emplace(*address, owner);
    if (!isNew) {
      report(address.origin,
             formatted("{} repeats the address {} of {}", owner, *address, first->second));
    }
    return isNew;
  }

  void claimDeviceAddresses(const Host& host) {
    for (std::size_t id = 0; id < host.deviceIps.size(); ++id) {
      if (!claimAddress(host.deviceIps[id], deviceLabel(host, id))) {
        return;
      }
    }
  }

  bool claimHccnConf(const std::string& path, const Host& host, const Origin& origin) {
    const auto [first, isNew] = hostByHccnConf_.emplace(path, host.name);
    if (!isNew) {
      report(origin,
             formatted("hosts {} and {} share one hccn.conf, so their device addresses repeat",
                       first->second, host.name))
          .help("put {name} or {address} in the path");
    }
    return isNew;
  }

  Finding& report(const Origin& origin, std::string message) {
    return findings_.add("host-address", {origin}, std::move(message));
  }

  const Text& nic_;
  const Text& hccnConf_;
  std::size_t hostCount_;
  const Reader& reader_;
  Findings& findings_;

  // The first host or device that had each name, address and file.
  std::map<std::string, std::string> addressByName_;
  std::map<std::string, std::string> ownerByAddress_;
  std::map<std::string, std::string> hostByHccnConf_;
};

}  // namespace

std::vector<Host> makeHosts(const Node& entries, const Text& nic, const Text& hccnConf,
                            const Reader& reader, Findings& findings) {
  if (std::ssize(entries) > kMaxNodes) {
    findings.add("limit", {entries}, formatted("more than the limit of {} hosts", kMaxNodes));
    return {};
  }

  const std::size_t errorsBefore = findings.fatalCount();
  HostMaker maker(nic, hccnConf, entries.size(), reader, findings);
  std::vector<Host> hosts;
  for (const Node& entry : entries) {
    hosts.push_back(maker.make(entry));
  }

  const bool foundErrors = findings.fatalCount() > errorsBefore;
  if (foundErrors || hasUnknownValue(entries)) {
    return {};
  }
  return hosts;
}

void checkHccnConf(const SourcePtr& source, const Reader& reader, Findings& findings) {
  const Text none;
  HostMaker maker(none, none, /*hostCount=*/1, reader, findings);
  maker.checkDevices(parseHccnConf(source, /*host=*/"", findings));
}

}  // namespace moeconf
