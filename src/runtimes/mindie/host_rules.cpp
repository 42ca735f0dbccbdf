#include "runtimes/mindie/host_rules.hpp"

#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "site/address.hpp"

namespace moeconf::mindie {
namespace {

bool namesRankTable(const Node& variables) {
  return variables[kRankTableVariable].present() || variables[kOlderRankTableVariable].present();
}

void launchVariablesOfRelease(const Node& variables, const ReadContext& context) {
  const Node& current = variables[kRankTableVariable];
  const Node& older = variables[kOlderRankTableVariable];

  const bool mayReadOlder = !context.known.since({3, 0});
  if (current.present() && !older.present() && mayReadOlder) {
    context.findings
        .add("launch-variables", {current},
             "only RANK_TABLE_FILE is set; MindIE 2.0 reads RANKTABLEFILE")
        .help("set both");
  }

  if (older.present() && !current.present()) {
    context.findings
        .add("launch-variables", {older},
             "only RANKTABLEFILE is set; current MindIE reads RANK_TABLE_FILE")
        .help("set both");
  }
}

void launchVariablesOfSeveralNodes(const Node& variables, const Origin& where, Findings& findings) {
  Strings missing;
  if (!namesRankTable(variables)) {
    missing.emplace_back(kRankTableVariable);
  }
  if (!variables[kOwnAddressVariable].present()) {
    missing.emplace_back(kOwnAddressVariable);
  }
  if (missing.empty()) {
    return;
  }

  findings
      .add("launch-variables", {where},
           formatted("an instance of several nodes needs {}", listed(missing, "and")))
      .help("export it on each node");
}

void networkInterface(const Node& variables, const Origin& where, Findings& findings) {
  if (variables[kInterfaceVariable].present()) {
    return;
  }

  findings
      .add("network-interface", {where.derived()},
           "GLOO_SOCKET_IFNAME is not set, so Gloo may dial 127.0.0.1 in place of its peers")
      .help("set it on each node to the interface that has the node's address");
}

/// The variables override the config.
bool managesOnServiceAddress(const Node& config, const Node& variables) {
  const Node& written = config.at(kServiceAddress);
  const Address service = addressIn(firstPresent(variables[kOwnAddressVariable], written));
  const Address management =
      addressIn(firstPresent(variables["MIES_CONTAINER_MANAGEMENT_IP"],
                             firstPresent(config.at(kManagementAddress), written)));
  return service && service == management;
}

bool hasAllAddresses(const RankTable& table) {
  const auto hasAddress = [](const Host& host) { return host.address.value.has_value(); };
  return !table.hosts.empty() && std::ranges::all_of(table.hosts, hasAddress);
}

}  // namespace

void checkHostVariables(const Node& variables, const Origin& where, InstanceSize size,
                        const ReadContext& context) {
  launchVariablesOfRelease(variables, context);

  const bool spansNodes = size == InstanceSize::SeveralNodes;
  if (spansNodes) {
    launchVariablesOfSeveralNodes(variables, where, context.findings);
  }
  if (spansNodes || namesRankTable(variables)) {
    networkInterface(variables, where, context.findings);
  }
}

void listenAddress(const Node& address, const Node& config, Findings& findings) {
  const Node& allowed = config.at("/ServerConfig/allowAllZeroIpListening");
  if (!isWildcard(addressIn(address).value_or("")) || allowed.boolean() != false) {
    return;
  }

  findings
      .add("listen-address", {address, allowed},
           formatted("{} listens on all addresses, which allowAllZeroIpListening forbids",
                     address.key()))
      .help("use the host's address, or set allowAllZeroIpListening to true");
}

// From http_server.cpp, which has no arrangement of its listeners for this case.
void portClashOfMetrics(const Node& config, const Node& variables, Findings& findings) {
  const Count service(config.at(kServicePort));
  const Count management(config.at(kManagementPort));
  const Count metrics(config.at(kMetricsPort));
  const bool onlyMetricsShare =
      service && management && metrics.is(*service) && !management.is(*service);
  if (!onlyMetricsShare || !managesOnServiceAddress(config, variables)) {
    return;
  }

  findings
      .add("port-clash", {metrics, service},
           formatted("port {} is both the service's port and metricsPort, which MindIE allows only "
                     "if it is managementPort too",
                     *service))
      .help("give metricsPort its own port, or make all three equal");
}

void rankTableHost(const OwnAddress& address, const RankTable& table, Findings& findings) {
  const Address own = addressIn(address.value);
  const bool identifiesHost = own && !isLoopback(*own) && !isWildcard(*own);
  if (!identifiesHost || !hasAllAddresses(table)) {
    return;
  }

  findings
      .add("rank-table-host", {address.value},
           formatted("{} is no server's container_ip or server_id in {}", *own, table.file->path))
      .warningIf(!address.isCertain)
      .help(
          "the engine finds its own devices by MIES_CONTAINER_IP, and blames a repeated device "
          "id when it cannot");
}

void rankTableHostRepeated(const HostFiles& files, Findings& findings) {
  std::map<Address, const Node*> claims;
  for (const auto& [folder, variables] : files.variablesByFolder()) {
    const Node& claim = (*variables)[kOwnAddressVariable];
    const Address address = addressIn(claim);
    if (!isHostFolder(folder) || files.tableWith(address) == nullptr) {
      continue;
    }

    const auto [earlier, isNew] = claims.emplace(address, &claim);
    if (!isNew) {
      findings
          .add("rank-table-host", {claim, *earlier->second},
               formatted("two hosts have MIES_CONTAINER_IP {}", claim.text()))
          .help("give each host its own address from the rank table");
    }
  }
}

void instanceMismatch(const Node& fields, const Node& peerFields, Findings& findings) {
  for (const std::string_view key :
       {"dp", "tp", "cp", "sp", "moe_ep", "moe_tp", "ep_level", "MTP", "maxSeqLen"}) {
    const Node& own = fields[key];
    const Node& peer = peerFields[key];
    if (!own.isScalar() || !peer.isScalar() || equal(own, peer)) {
      continue;
    }

    findings
        .add("instance-mismatch", {own, peer},
             formatted("the nodes of one instance disagree: {} is {} in {}, but {} in {}", key,
                       own.text(), own.origin.describe(), peer.text(), peer.origin.describe()))
        .warningIf(key == "maxSeqLen")
        .help("give every node the same config, apart from its addresses");
    return;
  }
}

}  // namespace moeconf::mindie
