#include "runtimes/vllm/proxy.hpp"

#include <set>

#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

constexpr std::array kProxySides{std::pair("prefiller", RoleKind::Prefill),
                                 std::pair("decoder", RoleKind::Decode)};

/// The `host` or `port` list of one side, which the proxy takes under a singular name too.
Node proxyList(const Node& proxy, std::string_view side, std::string_view what) {
  const std::string name = formatted("{}-{}", side, what);
  const Node& value = proxy[name + "s"].present() ? proxy[name + "s"] : proxy[name];
  return value.isArray() || !value.present() ? value : Node::array({value});
}

/// Without a closing `"$@"`, which would otherwise read as one more port.
Node proxyPorts(const Node& proxy, std::string_view side) {
  Node ports = proxyList(proxy, side, "port");
  const std::size_t hosts = proxyList(proxy, side, "host").size();
  const bool forwards = hosts > 0 && ports.size() == hosts + 1 && ports.item(hosts).isUnknown();
  return forwards ? Node::array({ports.begin(), ports.end() - 1}) : ports;
}

void checkEndpoints(const Node& proxy, const ProcessesByHost& hosts, Findings& findings) {
  for (const auto& [side, kind] : kProxySides) {
    const Node addresses = proxyList(proxy, side, "host");
    const Node ports = proxyPorts(proxy, side);
    if (!ports.present() || std::ranges::any_of(addresses, &Node::isUnknown) ||
        std::ranges::any_of(ports, &Node::isUnknown)) {
      continue;
    }
    if (addresses.size() != ports.size()) {
      findings
          .add("flag-value", {ports.item(0)},
               formatted("the proxy has {} {} hosts but {} ports", addresses.size(), side,
                         ports.size()))
          .help("give one host and one port for each HTTP endpoint");
      continue;
    }
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto host = hosts.find(canonicalAddress(addresses.item(i).text()).value_or(""));
      const auto serves = [&, wanted = kind](const Process* process) {
        return !process->headless.is(true) &&
               (!process->port ||
                (process->port.value == countIn(ports.item(i)).value &&
                 (process->kind == wanted || (*process->flags)["kv-transfer-config"].isUnknown())));
      };
      if (host == hosts.end() || std::ranges::any_of(host->second, serves)) {
        continue;
      }
      findings
          .add("headless", {addresses.item(i)},
               formatted("the proxy lists {} port {}, where none of these scripts serves {}",
                         host->first, ports.item(i).text(), nameOf(kind)))
          .warningIf(!host->second.front()->headless.is(true));
    }
  }
}

}  // namespace

Node routingGaps(const Node& proxy, const std::vector<Process>& processes) {
  std::map<std::string, Origin> served;
  for (const Process& process : processes) {
    if (process.headless.is(true)) {
      continue;
    }
    if (process.address.empty() || !process.port) {
      return {};
    }
    served.emplace(formatted("{} port {}", process.address, *process.port), process.port.origin);
  }
  Node gaps;
  std::set<std::string> routed;
  for (const auto& [side, kind] : kProxySides) {
    const Node addresses = proxyList(proxy, side, "host");
    const Node ports = proxyPorts(proxy, side);
    if (!ports.present() || addresses.size() != ports.size()) {
      return {};
    }
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto address = canonicalAddress(addresses.item(i).text());
      if (!address || !ports.item(i).isScalar()) {
        return {};
      }
      const std::string endpoint = formatted("{} port {}", *address, ports.item(i).text());
      routed.insert(endpoint);
      if (!served.contains(endpoint)) {
        gaps.setAt("/unserved" + pointerToken(endpoint), {side, addresses.item(i).origin});
      }
    }
  }
  for (const auto& [endpoint, origin] : served) {
    if (!routed.contains(endpoint)) {
      gaps.setAt("/unlisted" + pointerToken(endpoint), {true, origin});
    }
  }
  return gaps;
}

void checkProxy(const Node& proxy, const std::vector<Process>& processes,
                const ProcessesByHost& hosts, Findings& findings) {
  checkEndpoints(proxy, hosts, findings);
  // One kind of gap alone may only mean that not all scripts were named.
  const Node gaps = routingGaps(proxy, processes);
  if (!gaps["unserved"].present() || !gaps["unlisted"].present()) {
    return;
  }
  const Node& stranger = *gaps["unserved"].begin();
  findings
      .add("headless", {stranger},
           formatted("the proxy lists {}, which none of these scripts serves, and leaves out {}",
                     stranger.key(), gaps["unlisted"].begin()->key()))
      .warningIf(true);
}

}  // namespace moeconf::vllm
