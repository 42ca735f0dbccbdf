// The host's addresses and interfaces.
#include "preflight/inspection.hpp"
#include "site/address.hpp"
#include "site/hosts.hpp"

namespace moeconf::preflight {
namespace {

using Interfaces = std::vector<NetworkInterface>;

/// Null if there is none. A loopback interface answers on all of 127.0.0.0/8.
const NetworkInterface* interfaceWith(const Interfaces& interfaces, const std::string& address) {
  const auto isMeant = [&](const std::string& own) {
    return own == address || (own == "127.0.0.1" && address.starts_with("127."));
  };
  const auto found = std::ranges::find_if(interfaces, [&](const NetworkInterface& each) {
    return std::ranges::any_of(each.addresses, isMeant);
  });
  return found == interfaces.end() ? nullptr : &*found;
}

/// "eth0 (192.0.2.1)", for those that have an address.
std::string describedInterfaces(const Interfaces& interfaces) {
  Strings parts;
  for (const NetworkInterface& each : interfaces) {
    if (!each.addresses.empty()) {
      parts.push_back(formatted("{} ({})", each.name, each.addresses.front()));
    }
  }
  return parts.empty() ? "no interface with an address" : listed(parts, "and");
}

/// The host's own address is best shown where the inventory has it.
Text ownAddressOf(const Inspection& host) {
  const auto isThisHost = [&](const Host& each) { return each.address.is(host.use.address); };
  const auto stated = std::ranges::find_if(host.deployment.hosts, isThisHost);
  return stated != host.deployment.hosts.end() ? stated->address : Text(host.use.address, {});
}

/// The addresses that the machine must have, the host's own first.
std::vector<Text> neededAddresses(const Inspection& host) {
  std::vector<Text> addresses{ownAddressOf(host)};
  std::ranges::copy(host.use.otherAddresses, std::back_inserter(addresses));

  for (Text& address : addresses) {
    address.value = canonicalAddress(address.valueOr(""));
  }
  std::erase_if(addresses, [](const Text& address) { return !address || isWildcard(*address); });
  return addresses;
}

/// From HCCL's manual: `a,b` gives prefixes, `=` exact names, and `^` those to avoid.
bool suitsPattern(std::string_view name, std::string_view pattern) {
  const bool avoids = pattern.starts_with('^');
  pattern.remove_prefix(avoids ? 1 : 0);
  const bool isExact = pattern.starts_with('=');
  pattern.remove_prefix(isExact ? 1 : 0);

  const auto isMeant = [&](std::string_view part) {
    return isExact ? name == part : name.starts_with(part);
  };
  return std::ranges::any_of(split(pattern, ","), isMeant) != avoids;
}

/// Each check returns false after a finding. The others would often repeat it.
class InterfaceCheck {
 public:
  InterfaceCheck(const Interfaces& interfaces, Inspection& host)
      : interfaces_(interfaces), owner_(interfaceWith(interfaces, host.use.address)), host_(host) {}

  bool checkAddress(const Text& address) {
    if (hasAddress(interfaces_, *address)) {
      return true;
    }

    host_.findings
        .add("host-interface", {address},
             formatted("no interface of this host has the address {}", *address))
        .note("it has " + describedInterfaces(interfaces_))
        .help("correct the address, or run preflight on the host that has it");
    return false;
  }

  bool checkNames(const Text& names) {
    const std::string list = names.valueOr("");
    for (const std::string_view name : split(list, ",")) {
      const auto named = std::ranges::find(interfaces_, name, &NetworkInterface::name);
      if (named == interfaces_.end()) {
        return reportMissing(names, name);
      }
      if (!named->isUp) {
        host_.findings.add("host-interface", {names}, formatted("the interface {} is down", name))
            .help(formatted("ip link show {} tells why", name));
        return false;
      }
    }

    if (!names || owner_ == nullptr || holds(split(list, ","), owner_->name)) {
      return true;
    }
    host_.findings
        .add("host-interface", {names},
             formatted("the address {} is on {}, and not on {}", host_.use.address, owner_->name,
                       list))
        .help(formatted("name {}, or give the host the address that {} has", owner_->name, list));
    return false;
  }

  bool checkPattern(const Text& pattern) {
    const auto suits = [&](const NetworkInterface& each) {
      return suitsPattern(each.name, *pattern);
    };
    return !pattern || std::ranges::any_of(interfaces_, suits) || reportMissing(pattern, *pattern);
  }

 private:
  bool reportMissing(const Text& value, std::string_view name) {
    host_.findings
        .add("host-interface", {value}, formatted("this host has no interface {}", inQuotes(name)))
        .help(owner_ != nullptr
                  ? formatted("name {}, which has {}", owner_->name, host_.use.address)
                  : "it has " + describedInterfaces(interfaces_));
    return false;
  }

  const Interfaces& interfaces_;
  /// The one with the host's address. Null if that address is not known.
  const NetworkInterface* owner_;
  Inspection& host_;
};

}  // namespace

bool hasAddress(const Interfaces& interfaces, const std::string& address) {
  return interfaceWith(interfaces, address) != nullptr;
}

void checkInterface(Inspection& host) {
  const HostUse& use = host.use;
  if (std::ranges::any_of(use.interfaces, [](const Text& names) { return !names; })) {
    host.findings.skipped("the network interface", "give the value of its variable with --var");
  }

  const std::optional<Interfaces> interfaces = host.machine.interfaces();
  if (!interfaces) {
    host.findings.skipped("the host's address", "the system does not list its interfaces here");
    return;
  }

  InterfaceCheck check(*interfaces, host);
  if (std::ranges::all_of(neededAddresses(host),
                          [&](const Text& each) { return check.checkAddress(each); }) &&
      std::ranges::all_of(use.interfaces,
                          [&](const Text& each) { return check.checkNames(each); })) {
    check.checkPattern(use.interfacePattern);
  }
}

}  // namespace moeconf::preflight
