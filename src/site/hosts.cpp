#include "site/hosts.hpp"

#include <map>

#include "site/address.hpp"
#include "site/hccn_conf.hpp"

namespace moeconf {
namespace {

bool hasUnknown(const Node& node) {
  return node.isUnknown() || std::ranges::any_of(node, hasUnknown);
}

std::vector<Text> textsOf(const Node& list) {
  return {list.begin(), list.end()};
}

std::string shownText(const Text& text) {
  return shown(text.node());
}

class HostMaker {
 public:
  HostMaker(const Text& nic, const Text& hccnConf, const Reader& reader, Findings& findings)
      : nic_(nic), hccnConf_(hccnConf), reader_(reader), findings_(findings) {}

  /// Stops at a host's first mistake, since the rest often follows from it.
  Host make(const Node& entry, bool alone) {
    Host host{.origin = entry.origin,
              .address = Text(entry["address"]),
              .nic = Text(entry["nic"]),
              .role = Fact<RoleKind>(entry["role"]),
              .instance = Count(entry["instance"]),
              .deviceIps = textsOf(entry["deviceIps"]),
              .superDeviceIds = textsOf(entry["superDeviceIds"]),
              .superPod = Text(entry["superPod"]),
              .hardware = Text(entry["hardware"]),
              .devices = Count(entry["devices"])};
    host.nic.fill(nic_);
    if (entry.isUnknown() || !identify(host, Text(entry["name"]), alone)) {
      return host;
    }
    Text file(entry["hccnConf"]);
    file.fill(hccnConf_);
    if (!checkDevices(host.deviceIps, host) || (file && !readHccnConf(host, file))) {
      return host;
    }
    for (std::size_t id = 0; id < host.deviceIps.size(); ++id) {
      if (!claim(host.deviceIps[id], deviceLabel(host, id))) {
        break;
      }
    }
    return host;
  }

 private:
  static std::string deviceLabel(const Host& host, std::size_t id) {
    return formatted("device {} of host {}", id, host.name);
  }

  /// Settles the name and the address.
  bool identify(Host& host, const Text& name, bool alone) {
    if (name.given() && !name) {
      return false;
    }
    const std::string address = hostAddress(host.address.valueOr("")).value_or("");
    if (name && !isSafeName(*name)) {
      findings_
          .add("host-address", {name},
               formatted("the name of host {} cannot name a folder",
                         address.empty() ? shownText(name) : address))
          .help("use letters, digits, '.', '_' and '-', and start with a letter or digit");
      return false;
    }
    // A repeated word may be a shared password in the place of the name, so it is not shown.
    if (name && !claimName(*name, address, name.origin)) {
      return false;
    }
    const std::string label = name ? "host " + *name : "this host";
    if (!host.address.given()) {
      findings_.add("host-address", {host.origin}, label + " has no address");
    }
    if (!address.empty()) {
      host.address.value = address;
    }
    if (!check(host.address, label)) {
      return false;
    }
    if (isLoopback(address) && !alone) {
      findings_
          .add("host-address", {host.address},
               formatted("{} has the loopback address {}, which other hosts cannot reach", label,
                         address))
          .help("give its address on the cluster's network");
      return false;
    }
    // A name that starts with '-' would be taken for an option.
    host.name = name.valueOr((address.starts_with(':') ? "0" : "") + replaced(address, ":", "-"));
    return claim(host.address, name ? label : "the host at " + host.origin.describe()) &&
           (name || claimName(host.name, address, host.address.origin));
  }

  bool claimName(const std::string& name, const std::string& address, const Origin& origin) {
    // Some file systems ignore letter case.
    const auto [first, isNew] = names_.emplace(lower(name), address);
    if (isNew) {
      return true;
    }
    if (first->second == address) {
      findings_.add("host-address", {origin}, formatted("host {} is listed twice", address));
    } else {
      findings_.add("host-address", {origin},
                    formatted("hosts {} and {} have the same name", first->second, address));
    }
    return false;
  }

  /// Gives a usable address its one spelling.
  bool check(Text& address, const std::string& owner) {
    if (!address) {
      return false;
    }
    const auto canonical = canonicalAddress(*address);
    if (isFiller(*address)) {
      findings_
          .add("host-address", {address},
               formatted("{} has the filler {} for an address", owner, *address))
          .help("give the real one; on the host, hccn_tool -i N -ip -g shows a device's");
      return false;
    }
    if (!canonical) {
      findings_
          .add("host-address", {address},
               formatted("the address of {} must be IPv4 or IPv6, and {} is neither", owner,
                         shownText(address)))
          .help(
              "write the address alone, without a port, a mask or leading zeros; names are never "
              "looked up");
      return false;
    }
    address.value = canonical;
    return true;
  }

  bool checkDevices(std::vector<Text>& addresses, const Host& host) {
    for (std::size_t id = 0; id < addresses.size(); ++id) {
      if (!check(addresses[id], deviceLabel(host, id))) {
        return false;
      }
      if (!isLoopback(*addresses[id])) {
        continue;
      }
      findings_.add("host-address", {addresses[id]},
                    deviceLabel(host, id) + " has a loopback address");
      return false;
    }
    return true;
  }

  bool claim(const Text& address, const std::string& owner) {
    const auto [first, isNew] = owners_.emplace(*address, owner);
    if (!isNew) {
      findings_.add("host-address", {address},
                    formatted("{} repeats the address {} of {}", owner, *address, first->second));
    }
    return isNew;
  }

  bool readHccnConf(Host& host, const Text& file) {
    const std::string path =
        replaced(replaced(*file, "{name}", host.name), "{address}", *host.address);
    if (const auto [first, isNew] = files_.emplace(path, host.name); !isNew) {
      findings_
          .add("host-address", {file},
               formatted("hosts {} and {} share one hccn.conf, so their device addresses repeat",
                         first->second, host.name))
          .help("put {name} or {address} in the path");
      return false;
    }
    const SourcePtr source = readSource(reader_, path, file.origin, findings_);
    std::vector<Text> addresses =
        source ? parseHccnConf(source, host.name, findings_) : std::vector<Text>();
    if (addresses.empty() || !checkDevices(addresses, host)) {
      return false;
    }
    // The file lists every device, and deviceIps may stop at those in use.
    for (std::size_t id = 0; id < host.deviceIps.size(); ++id) {
      const Text& given = host.deviceIps[id];
      if (id < addresses.size() && addresses[id].is(*given)) {
        continue;
      }
      findings_
          .add("host-devices", {given},
               formatted("{} has the address {} here, but {} in {}", deviceLabel(host, id), *given,
                         id < addresses.size() ? *addresses[id] : "none", source->name()))
          .help(formatted(
              "one of them is stale; on the host, hccn_tool -i {} -ip -g shows the live address",
              id));
      return false;
    }
    host.deviceIps = std::move(addresses);
    return true;
  }

  const Text& nic_;
  const Text& hccnConf_;
  const Reader& reader_;
  Findings& findings_;
  /// Who had each address, name and file first.
  std::map<std::string, std::string> owners_;
  std::map<std::string, std::string> names_;
  std::map<std::string, std::string> files_;
};

}  // namespace

std::vector<Host> makeHosts(const Node& entries, const Text& nic, const Text& hccnConf,
                            const Reader& reader, Findings& findings) {
  if (std::ssize(entries) > kMaxNodes) {
    findings.add("limit", {entries}, formatted("more than the limit of {} hosts", kMaxNodes));
    return {};
  }
  const std::size_t errorsBefore = findings.fatalCount();
  HostMaker maker(nic, hccnConf, reader, findings);
  std::vector<Host> hosts;
  for (const Node& entry : entries) {
    hosts.push_back(maker.make(entry, entries.size() == 1));
  }
  if (findings.fatalCount() > errorsBefore || hasUnknown(entries)) {
    return {};
  }
  return hosts;
}

}  // namespace moeconf
