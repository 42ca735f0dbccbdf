// Rules on network interfaces and ports.
#include "rules/rules.hpp"

namespace moeconf {
namespace {

bool lacksInterface(const Deployment& deployment, const Host& host) {
  const Role* role = host.role ? deployment.role(*host.role) : nullptr;
  if (role == nullptr) {
    return false;
  }

  const bool talksToOtherHosts = role->nodesPerInstance.above(1) || !deployment.isMixed();
  const bool hasInterface = host.nic.given() || role->env["GLOO_SOCKET_IFNAME"].present();
  return talksToOtherHosts && !hasInterface;
}

/// Reports only the first such host, because one setting mends all of them.
void networkInterface(const Deployment& deployment, Findings& findings) {
  const auto host = std::ranges::find_if(
      deployment.hosts, [&](const Host& each) { return lacksInterface(deployment, each); });
  if (host == deployment.hosts.end()) {
    return;
  }

  findings
      .add("network-interface", {*host},
           formatted("{} has no nic, so Gloo may dial 127.0.0.1 in place of its peers", host->name))
      .help("set nic, for all hosts or for each, to the interface that has the host's address");
}

/// `earlier` is null, or a use that does not start after this one.
void portClash(const PortUse& use, const PortUse* earlier, std::string_view where,
               Findings& findings) {
  if (use.last() > kLastPort) {
    findings.add("port-clash", {use.origin}, formatted("{} runs past port {}", use.use, kLastPort))
        .help("start lower");
    return;
  }

  if (earlier != nullptr && use.first <= earlier->last()) {
    findings
        .add("port-clash", {use.origin, earlier->origin},
             formatted("port {} is both {} and {}{}", use.first, earlier->use, use.use, where))
        .help("give each its own port");
  }
}

}  // namespace

void checkInterfaces(const Deployment& deployment, Findings& findings) {
  if (deployment.launcher().needsHosts()) {
    networkInterface(deployment, findings);
  }
}

void checkPortClashes(std::vector<PortUse> uses, std::string_view where, Findings& findings) {
  std::ranges::stable_sort(uses, {}, &PortUse::first);

  // If a use overlaps any earlier one, it overlaps the one that ends last.
  const PortUse* endsLast = nullptr;
  for (const PortUse& use : uses) {
    portClash(use, endsLast, where, findings);
    if (endsLast == nullptr || use.last() > endsLast->last()) {
      endsLast = &use;
    }
  }
}

}  // namespace moeconf
