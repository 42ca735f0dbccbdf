// The ports that the servers and the proxy listen on.
#include "preflight/inspection.hpp"
#include "preflight/sockets.hpp"
#include "site/address.hpp"

namespace moeconf::preflight {
namespace {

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
