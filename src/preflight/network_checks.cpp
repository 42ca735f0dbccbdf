// The host's interface and its ports.
#include "preflight/inspection.hpp"
#include "preflight/sockets.hpp"
#include "site/address.hpp"
#include "site/hosts.hpp"

namespace moeconf::preflight {
namespace {

using Interfaces = std::vector<NetworkInterface>;

bool isWildcard(std::string_view address) {
  return oneOf(address, {"0.0.0.0", "::"});
}

// The interface.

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

/// From the HCCL guide of CANN 8.2: `a,b` gives prefixes, `=` exact names, and `^` those to avoid.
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

// Ports.

/// The socket that keeps a server from this port. A listener comes before a connection. Null if
/// the port is free.
const Socket* socketAt(Int port, const std::string& address, const std::vector<Socket>& sockets) {
  const Socket* found = nullptr;
  for (const Socket& socket : sockets) {
    const bool overlaps = address.empty() || isWildcard(address) || isWildcard(socket.address) ||
                          socket.address == address;
    if (socket.port == port && overlaps && (found == nullptr || socket.listens)) {
      found = &socket;
    }
  }
  return found;
}

/// The needed ports that one process holds.
struct TakenPorts {
  const PortUse* use = nullptr;
  const Socket* socket = nullptr;
  std::optional<std::string> holder;
  std::vector<Int> ports;
};

void addTakenPort(std::vector<TakenPorts>& all, const PortUse& use, const Socket& socket,
                  const Machine& machine) {
  const std::optional<std::string> holder = holderOf(socket, machine);
  const auto isAlike = [&](const TakenPorts& each) {
    return each.holder == holder && each.socket->owner == socket.owner &&
           each.socket->listens == socket.listens && each.use->mayStayUnused == use.mayStayUnused;
  };

  const auto alike = std::ranges::find_if(all, isAlike);
  if (alike == all.end()) {
    all.push_back({&use, &socket, holder, {socket.port}});
  } else if (!holds(alike->ports, socket.port)) {
    alike->ports.push_back(socket.port);
  }
}

void reportTakenPorts(const TakenPorts& taken, Findings& findings) {
  const Socket& socket = *taken.socket;
  const std::string holder = taken.holder.value_or(formatted("a process of user {}", socket.owner));

  Finding& finding = findings.add("busy-port", {taken.use->origin.derived()},
                                  formatted("{} {} port {}, which is needed as {}", holder,
                                            socket.listens ? "listens on" : "has a connection from",
                                            socket.port, taken.use->use));
  finding.warningIf(!socket.listens || taken.use->mayStayUnused);

  if (taken.ports.size() > 1) {
    finding.note(formatted("of the needed ports, it has {}", firstFewOf(asText(taken.ports))));
  }
  if (!taken.holder) {
    finding.note("only root, outside any container, can see every process");
  }
  finding.help(socket.listens
                   ? formatted("stop that process or choose other ports; if it is this deployment, "
                               "pass --still-running {}",
                               taken.use->isOfProxy ? "proxy" : "servers")
                   : "reserve the port under net.ipv4.ip_local_reserved_ports, or choose another");
}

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

void checkPorts(Inspection& host) {
  const auto hasProxy = [](const HostUse& use) {
    return std::ranges::any_of(use.ports, &PortUse::isOfProxy);
  };
  if (host.deployment.ports.proxy.given() && !host.use.folder.empty() &&
      std::ranges::none_of(host.deployment.hostUses, hasProxy)) {
    host.findings.skipped("the proxy's port",
                          "the proxy does not name the address of a server's host");
  }

  std::vector<PortUse> uses = host.use.ports;
  const auto isStillRunning = [&](const PortUse& use) {
    return use.isOfProxy ? host.stillRunning.proxy : host.stillRunning.servers;
  };
  if (std::erase_if(uses, isStillRunning) > 0) {
    host.findings.skipped("the ports of what still runs",
                          "run preflight again once it has stopped");
  }
  if (uses.empty()) {
    return;
  }

  const std::optional<std::vector<Socket>> sockets = tcpSockets(host.machine);
  if (!sockets) {
    host.findings.skipped("the ports", "make /proc/net/tcp readable");
    return;
  }

  std::vector<TakenPorts> taken;
  for (const PortUse& use : uses) {
    const std::string address =
        use.address.empty() ? host.use.address : hostAddress(use.address).value_or(use.address);
    for (Int port = use.first; port <= std::min(use.last(), kLastPort); ++port) {
      if (const Socket* socket = socketAt(port, isIpAddress(address) ? address : "", *sockets)) {
        addTakenPort(taken, use, *socket, host.machine);
      }
    }
  }

  for (const TakenPorts& each : taken) {
    reportTakenPorts(each, host.findings);
  }
}

}  // namespace moeconf::preflight
