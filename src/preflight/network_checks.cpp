// The host's interface and its ports.
#include "preflight/inspection.hpp"
#include "preflight/sockets.hpp"
#include "site/address.hpp"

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

void reportMissingAddress(const Interfaces& interfaces, Inspection& host) {
  const auto isThisHost = [&](const Host& each) { return each.address.is(host.use.address); };
  const auto stated = std::ranges::find_if(host.deployment.hosts, isThisHost);

  host.findings
      .add("host-interface",
           {stated == host.deployment.hosts.end() ? Origin() : stated->address.origin},
           formatted("no interface of this host has the address {}", host.use.address))
      .note("it has " + describedInterfaces(interfaces))
      .help("correct the host's address, or run preflight on the host that has it");
}

/// `owner` is the interface that has the host's address. It is null if that address is not known.
void checkNamedInterface(const Interfaces& interfaces, const NetworkInterface* owner,
                         Inspection& host) {
  const Text& names = host.use.interface;
  for (const std::string_view name : split(*names, ",")) {
    const auto named = std::ranges::find(interfaces, name, &NetworkInterface::name);
    if (named == interfaces.end()) {
      host.findings
          .add("host-interface", {names},
               formatted("this host has no interface {}", inQuotes(name)))
          .help(owner != nullptr ? formatted("name {}, which has {}", owner->name, host.use.address)
                                 : "it has " + describedInterfaces(interfaces));
      return;
    }
    if (!named->isUp) {
      host.findings.add("host-interface", {names}, formatted("the interface {} is down", name))
          .help(formatted("ip link show {} tells why", name));
      return;
    }
  }

  if (owner != nullptr && !holds(split(*names, ","), owner->name)) {
    host.findings
        .add("host-interface", {names},
             formatted("the address {} is on {}, and not on {}", host.use.address, owner->name,
                       *names))
        .help(formatted("name {}, or give the host the address that {} has", owner->name, *names));
  }
}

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
                   ? "stop that process or choose other ports; if it is this deployment, pass "
                     "--still-running"
                   : "reserve the port under net.ipv4.ip_local_reserved_ports, or choose another");
}

}  // namespace

bool hasAddress(const Interfaces& interfaces, const std::string& address) {
  return interfaceWith(interfaces, address) != nullptr;
}

void checkInterface(Inspection& host) {
  const std::string& address = host.use.address;
  const bool isAddressKnown = !address.empty() && !isWildcard(address);
  if (host.use.interface.given() && !host.use.interface) {
    host.findings.skipped("the network interface", "give the value of its variable with --var");
  }
  if (!isAddressKnown && !host.use.interface) {
    return;
  }

  const std::optional<Interfaces> interfaces = host.machine.interfaces();
  if (!interfaces) {
    host.findings.skipped("the host's address", "the system does not list its interfaces here");
    return;
  }

  const NetworkInterface* owner = isAddressKnown ? interfaceWith(*interfaces, address) : nullptr;
  if (isAddressKnown && owner == nullptr) {
    reportMissingAddress(*interfaces, host);
  } else if (host.use.interface) {
    checkNamedInterface(*interfaces, owner, host);
  }
}

void checkPorts(Inspection& host) {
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
