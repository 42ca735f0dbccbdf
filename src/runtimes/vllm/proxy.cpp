#include "runtimes/vllm/proxy.hpp"

#include <map>
#include <span>

#include "rules/key_values.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/proxy_programs.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

// Reading the proxy's lists.

/// The endpoints that the proxy lists for one role. Its nth host goes with its nth port.
struct ProxySide {
  /// The role, as the proxy's flags call it.
  std::string_view name;
  RoleKind kind = RoleKind::Prefill;
  std::span<const Node> hosts;
  std::span<const Node> ports;
  bool hasPortsFlag = false;
  /// The canonical form of each host. Nothing for one that is not an address.
  std::vector<std::optional<std::string>> addresses;
};
using ProxySides = std::vector<ProxySide>;

/// The proxy takes each list under a singular name too.
const Node& proxyListFlag(const Node& proxy, const std::string& singularName) {
  return firstPresent(proxy[singularName + "s"], proxy[singularName]);
}

std::span<const Node> valuesOfFlag(const Node& flag) {
  if (flag.isArray()) {
    return {flag.begin(), flag.end()};
  }
  if (flag.present()) {
    return {&flag, 1};
  }
  return {};
}

std::vector<std::optional<std::string>> canonicalAddresses(std::span<const Node> hosts) {
  std::vector<std::optional<std::string>> addresses;
  addresses.reserve(hosts.size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    // A host is listed once for each of its ports, and need not be parsed again.
    const bool repeats = i > 0 && hosts[i].text() == hosts[i - 1].text();
    addresses.push_back(repeats ? addresses.back()
                                : canonicalAddress(withoutBrackets(hosts[i].text())));
  }
  return addresses;
}

ProxySide readProxySide(const Node& proxy, std::string_view name, RoleKind kind) {
  const Node& portsFlag = proxyListFlag(proxy, formatted("{}-port", name));
  const auto hosts = valuesOfFlag(proxyListFlag(proxy, formatted("{}-host", name)));
  auto ports = valuesOfFlag(portsFlag);

  // A "$@" at the end of the command reads as one more port.
  const bool hasOneMorePort = !hosts.empty() && ports.size() == hosts.size() + 1;
  if (hasOneMorePort && ports.back().isUnknown()) {
    ports = ports.first(hosts.size());
  }

  return {.name = name,
          .kind = kind,
          .hosts = hosts,
          .ports = ports,
          .hasPortsFlag = portsFlag.present(),
          .addresses = canonicalAddresses(hosts)};
}

ProxySides readProxySides(const Node& proxy) {
  ProxySides sides;
  for (const ProxyList& list : proxyListsIn(proxy)) {
    sides.push_back(readProxySide(proxy, list.name, list.kind));
  }
  return sides;
}

// Comparing the lists with the processes.

std::string endpointName(const std::string& address, const std::string& port) {
  return address + " port " + port;
}

struct ServedEndpoint {
  const Process* process = nullptr;
  bool isListed = false;
};
using ServedEndpoints = std::map<std::string, ServedEndpoint>;

/// Nothing if the address or the port of a process that may serve is not known.
std::optional<ServedEndpoints> servedEndpoints(const std::vector<Process>& processes) {
  ServedEndpoints served;
  for (const Process& process : processes) {
    if (process.headless.is(true)) {
      continue;
    }
    if (process.address.empty() || !process.port) {
      return std::nullopt;
    }

    served.emplace(endpointName(process.address, std::to_string(*process.port)),
                   ServedEndpoint{.process = &process});
  }
  return served;
}

bool knowsAllEndpoints(const ProxySide& side) {
  const bool formsPairs = side.hasPortsFlag && side.hosts.size() == side.ports.size();
  return formsPairs && !holds(side.addresses, std::optional<std::string>()) &&
         std::ranges::all_of(side.ports, &Node::isScalar);
}

Node gapsBetween(const ProxySides& sides, const std::vector<Process>& processes) {
  auto served = servedEndpoints(processes);
  if (!served || !std::ranges::all_of(sides, knowsAllEndpoints)) {
    return {};
  }

  Node gaps;
  for (const ProxySide& side : sides) {
    for (std::size_t i = 0; i < side.ports.size(); ++i) {
      const std::string name = endpointName(*side.addresses[i], side.ports[i].text());
      if (const auto found = served->find(name); found != served->end()) {
        found->second.isListed = true;
      } else {
        gaps.setAt("/unserved" + pointerToken(name), {side.name, side.hosts[i].origin});
      }
    }
  }

  for (const auto& [name, endpoint] : *served) {
    if (!endpoint.isListed) {
      gaps.setAt("/unlisted" + pointerToken(name), {true, endpoint.process->port.origin});
    }
  }
  return gaps;
}

// The rules. Each function's name starts with its rule's id.

/// A port or a role that is not known may be the one that the proxy wants.
bool mayServe(const Process& process, const Count& port, RoleKind kind) {
  if (process.headless.is(true)) {
    return false;
  }
  if (!process.port) {
    return true;
  }
  if (process.port.value != port.value) {
    return false;
  }
  return process.kind == kind || otherFlag(process, kTransferFlag).isUnknown();
}

/// For a flag that is missing, the proxy takes a list of one.
std::size_t listLength(std::span<const Node> values) {
  return std::max<std::size_t>(values.size(), 1);
}

void flagValueProxyLists(const ProxySide& side, Findings& findings) {
  const Origin origin = (side.ports.empty() ? side.hosts : side.ports).front().origin;
  const std::string ports = side.hasPortsFlag ? formatted("{} ports", side.ports.size())
                                              : formatted("no --{}-ports", side.name);
  findings
      .add("flag-value", {origin},
           formatted("the proxy has {} {} hosts but {}", side.hosts.size(), side.name, ports))
      .help("give one host and one port for each HTTP endpoint");
}

/// Returns false if it reports a port.
bool flagValueProxyPorts(const ProxySide& side, Findings& findings) {
  const std::string flag = formatted("{}-ports", side.name);
  return std::ranges::all_of(side.ports, [&](const Node& port) {
    // The rules on a spec's ports report a range that runs too far.
    const bool isDerived = port.integer() && !port.origin.fromUser();
    return isDerived || readCount(port, flag, 1, kLastPort, findings).value.has_value();
  });
}

/// The example proxies differ in their default port, so none is assumed.
void flagValueProxyDefaultPort(const ProxySide& side, Findings& findings) {
  findings
      .add("flag-value", {side.hosts.front()},
           formatted("the proxy has no --{}-ports, so it sends requests to its own default port",
                     side.name))
      .warningIf(true)
      .help("give the port of this host's server");
}

/// Looks only at the hosts whose scripts were read.
void headlessEndpoints(const ProxySide& side, const ProcessesByHost& hosts, Findings& findings) {
  for (std::size_t i = 0; i < side.ports.size(); ++i) {
    const std::optional<std::string>& address = side.addresses[i];
    const auto host = address ? hosts.find(*address) : hosts.end();
    if (host == hosts.end()) {
      continue;
    }

    const std::vector<const Process*>& processes = host->second;
    const Count port = countIn(side.ports[i]);
    const auto serves = [&](const Process* process) { return mayServe(*process, port, side.kind); };
    if (std::ranges::any_of(processes, serves)) {
      continue;
    }

    findings
        .add("headless", {side.hosts[i]},
             formatted("the proxy lists {} port {}, where none of these scripts serves {}",
                       *address, side.ports[i].text(), nameOf(side.kind)))
        .warningIf(!processes.front()->headless.is(true));
  }
}

void headlessGaps(const Node& gaps, Findings& findings) {
  // One kind of gap alone may only mean that some scripts were not given.
  if (!gaps["unserved"].present() || !gaps["unlisted"].present()) {
    return;
  }

  const Node& unserved = *gaps["unserved"].begin();
  const Node& unlisted = *gaps["unlisted"].begin();
  findings
      .add("headless", {unserved},
           formatted("the proxy lists {}, which none of these scripts serves, and leaves out {}",
                     unserved.key(), unlisted.key()))
      .warningIf(true);
}

/// It gives decode its own address in a URL, and puts no brackets around it.
void listenAddressOfLayerwiseProxy(const Node& host, Findings& findings) {
  if (oneOf(host.text(), {"0.0.0.0", "::", "0:0:0:0:0:0:0:0"})) {
    findings
        .add("listen-address", {host},
             "the layerwise proxy refuses a wildcard address, because decode calls it back")
        .help("give its host's own address");
  } else if (contains(host.text(), ":")) {
    findings
        .add("listen-address", {host},
             "decode cannot call the layerwise proxy back at an IPv6 address")
        .help(formatted("give the proxy's host an IPv4 address, or use {}", kPullConnector));
  }
}

bool mayHaveMoreFlags(const Node& flags) {
  return std::ranges::any_of(flags, [](const Node& flag) {
    return std::ranges::any_of(valuesOfFlag(flag), &Node::isUnknown);
  });
}

void checkProxySide(const ProxySide& side, const ProcessesByHost& hosts, Findings& findings) {
  // A word that is known only at run time may stand for any number of values.
  const bool hasUnknownWord = std::ranges::any_of(side.hosts, &Node::isUnknown) ||
                              std::ranges::any_of(side.ports, &Node::isUnknown);
  if (hasUnknownWord || !flagValueProxyPorts(side, findings)) {
    return;
  }

  if (listLength(side.hosts) != listLength(side.ports)) {
    flagValueProxyLists(side, findings);
  } else if (side.hosts.size() == side.ports.size()) {
    headlessEndpoints(side, hosts, findings);
  } else if (!side.hasPortsFlag) {
    flagValueProxyDefaultPort(side, findings);
  }
}

}  // namespace

Node routingGaps(const Node& proxyFlags, const std::vector<Process>& processes) {
  return gapsBetween(readProxySides(proxyFlags), processes);
}

void checkProxy(const Proxy& proxy, const ProcessesByHost& hosts, Findings& findings) {
  for (const ProxySide& side : readProxySides(proxy.flags)) {
    // A word that is known only at run time may hold the ports.
    if (side.hasPortsFlag || !mayHaveMoreFlags(proxy.flags)) {
      checkProxySide(side, hosts, findings);
    }
  }
  headlessGaps(proxy.gaps, findings);

  if (proxy.isLayerwise) {
    listenAddressOfLayerwiseProxy(proxy.flags["host"], findings);
  }
}

}  // namespace moeconf::vllm
