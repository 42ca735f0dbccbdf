// Reads each config.json with the rank table and the variables that go with it.
#include <map>

#include "document/path.hpp"
#include "rules/rules.hpp"
#include "runtimes/host_folders.hpp"
#include "runtimes/mindie/host_files.hpp"
#include "runtimes/mindie/host_rules.hpp"
#include "runtimes/mindie/host_use.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/node_configs.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

// The size of an instance.

/// Unknown unless npuDeviceIds lists as many devices.
Count confirmedWorldSize(const Node& config) {
  const Count worldSize(config.at(kModelConfig)[kWorldSize]);
  const bool idsAgree = worldSize.is(std::ssize(config.at(kDeviceIds).at("/0")));
  return {idsAgree ? worldSize.value : std::nullopt, worldSize.origin};
}

OwnAddress ownAddressOf(const Node& config, const Node& variables) {
  const Node& variable = variables[kOwnAddressVariable];
  if (variable.isString()) {
    return {.value = variable, .isCertain = true};
  }
  return {.value = config.at(kServiceAddress), .isCertain = false};
}

/// The table that has this node, or else the only one. Null if there is neither.
const RankTable* tableFor(const OwnAddress& address, const HostFiles& files, Findings& findings) {
  if (const RankTable* table = files.tableWith(addressIn(address.value))) {
    return table;
  }
  if (files.tables().size() != 1) {
    return nullptr;
  }

  const RankTable& only = files.tables().front();
  rankTableHost(address, only, findings);
  return &only;
}

void readSizeOfOneNode(Role& role, const Node& config, const HostFiles& files, Findings& findings) {
  const Node& severalNodes = config.at(kSeveralNodes);
  role.nodesPerInstance = {1, severalNodes.origin};
  role.devicesPerNode = confirmedWorldSize(config);

  const bool tableIsMeantForIt = files.configs().size() == 1 && files.tables().size() == 1;
  if (tableIsMeantForIt) {
    findings.add("distributed-flags", {severalNodes},
                 "multiNodesInferEnabled is false, so the engine will not read the rank table");
  }
}

void readSizeFromTable(Role& role, const Node& config, const RankTable& table, Findings& findings) {
  const Node& serverCount = table.file->tree[kServerCount];
  const Count servers = countIn(serverCount);
  const bool listAgrees = servers.is(std::ssize(table.hosts));
  role.nodesPerInstance = {listAgrees ? servers.value : std::nullopt, serverCount.origin};

  // A list of devices is a less likely mistake than a degree.
  role.devicesPerNode = table.hosts.front().devices;
  Standing& standing = role.devicesPerNode.origin.standing;
  standing = std::min(standing, Standing::Usual);

  if (role.nodesPerInstance.is(1)) {
    findings.add("rank-table", {serverCount, config.at(kSeveralNodes)},
                 "multiNodesInferEnabled needs a rank table of 2 to 60 servers");
  }
}

void readSize(Role& role, const Node& config, const HostFiles& files, const ReadContext& context) {
  const Node& severalNodes = config.at(kSeveralNodes);
  if (severalNodes.boolean() == false) {
    readSizeOfOneNode(role, config, files, context.findings);
    return;
  }

  if (severalNodes.isTrue()) {
    const RankTable* table = tableFor(ownAddressOf(config, role.env), files, context.findings);
    if (table != nullptr && !table->hosts.empty()) {
      readSizeFromTable(role, config, *table, context.findings);
      return;
    }
  }

  // The files do not tell the size. A spec's role has it already.
  if (context.fromSpec()) {
    return;
  }
  if (context.nodes) {
    const Count worldSize = confirmedWorldSize(config);
    role.nodesPerInstance = context.nodes;
    role.devicesPerNode = {worldSize.value, worldSize.origin.derived()};
  } else if (severalNodes.isTrue()) {
    context.findings.skipped("the degrees against the number of devices", kSizeHelp);
  }
}

// One config.json.

/// These differ from host to host, and so they say nothing about the role.
constexpr std::array<std::string_view, 7> kPlacementVariables{
    kOwnAddressVariable, kInterfaceVariable, kRankTableVariable, kOlderRankTableVariable,
    kLeaderVariable,     kWorldSizeVariable, kConfigPathVariable};

/// The role before its config is read. For a spec's files, it is taken out of `deployment`.
Role takeInitialRole(Deployment& deployment, const File& config, const HostFiles& files) {
  if (deployment.roles.empty()) {
    const Int instances = std::max<Int>(std::ssize(files.tables()), 1);
    return {.kind = RoleKind::Mixed,
            .origin = config.tree.origin,
            .instances = {instances, Origin::engineDefault()}};
  }

  Role role = std::move(deployment.roles.front());
  deployment.roles.clear();
  return role;
}

void readVariablesAndSize(Role& role, const File& config, const HostFiles& files,
                          const ReadContext& context) {
  const Node* variables = files.variablesFor(config);
  if (variables != nullptr) {
    role.env = *variables;
  }
  checkKeys(role.env, variableKeys(), "the environment", context.known, context.findings);

  readSize(role, config.tree, files, context);

  if (variables != nullptr && !context.fromSpec()) {
    const bool spansNodes = config.tree.at(kSeveralNodes).isTrue();
    const InstanceSize size = spansNodes ? InstanceSize::SeveralNodes : InstanceSize::OneNode;
    checkHostVariables(role.env, variables->origin, size, context);
  }
}

/// The rendered folder is where the rank table lies.
void readDeployDir(Deployment& deployment, const Node& variables) {
  const Node& current = variables[kRankTableVariable];
  const Node& table = current.present() ? current : variables[kOlderRankTableVariable];
  const std::string folder = parentPath(table.text());
  if (!folder.empty()) {
    deployment.deployDir = {folder, table.origin};
  }
}

void removePlacement(Node& config, Node& variables, Findings& findings) {
  for (const std::string_view name : kPlacementVariables) {
    variables.take(name);
  }
  for (const std::string_view pointer : {kServiceAddress, kManagementAddress}) {
    listenAddress(config.takeAt(pointer), config, findings);
  }
}

Deployment readConfig(const File& file, const HostFiles& files, const ReadContext& context) {
  Deployment deployment = context.known;
  Role role = takeInitialRole(deployment, file, files);
  readVariablesAndSize(role, file, files, context);

  Node config = file.tree;
  takeServerConfig(config, deployment, role, context.findings);
  if (!context.fromSpec()) {
    readDeployDir(deployment, role.env);
  }
  portClashOfMetrics(config, role.env, context.findings);
  removePlacement(config, role.env, context.findings);

  deployment.ports.http = Count(config.at(kServicePort));
  deployment.ports.rpc = Count(config.at(kRpcPort));
  deployment.settings.set(nameOf(RoleKind::Mixed), std::move(config));
  deployment.roles.push_back(std::move(role));
  return deployment;
}

// The hosts, for `import` and `diff`.

/// The first host's config comes first, so that the role's values are those of the first host, as
/// they are for a spec. A rendered folder starts with a copy of it anyway.
std::vector<const File*> configsFromFirstHost(const HostFiles& files,
                                              const std::vector<HostWithFiles>& hosts) {
  std::vector<const File*> configs = files.configs();
  const File* first = hosts.empty() ? nullptr : hosts.front().config;
  if (first != nullptr && !isHostFolder(parentPath(first->path))) {
    std::stable_partition(configs.begin(), configs.end(),
                          [&](const File* config) { return config == first; });
  }
  return configs;
}

/// A daemon on one node may run several instances, and its host then has an entry for each.
void addHosts(Deployment& deployment, const std::vector<HostWithFiles>& hosts) {
  Role& role = deployment.roles.front();
  const bool isOfOneNode = role.nodesPerInstance.is(1) && !hosts.empty();

  for (const HostWithFiles& each : hosts) {
    const Int instances =
        isOfOneNode && each.config != nullptr ? instancesIn(each.config->tree) : 1;
    for (Int count = 0; count < instances; ++count) {
      deployment.hosts.push_back(each.host);
      if (isOfOneNode) {
        deployment.hosts.back().instance.value = std::ssize(deployment.hosts) - 1;
      }
    }
  }

  if (isOfOneNode) {
    role.instances.value = std::ssize(deployment.hosts);
  }
}

// Comparing the hosts' configs.

/// All that one host's files say about the role.
Node valuesOfHost(const Deployment& deployment) {
  const Role& role = deployment.roles.front();
  Node values = fieldsOf(role);
  values.set("options", role.options);
  values.set("env", role.env);
  values.set("config", configOf(deployment, role));
  return values;
}

/// Compares each config with the first one of the same rank table.
class InstancePeers {
 public:
  void compare(const Deployment& deployment, const RankTable* table, Findings& findings) {
    const Role& role = deployment.roles.front();
    if (table == nullptr || role.nodesPerInstance.is(1) || !layoutHolds(deployment, role)) {
      return;
    }

    if (const auto first = firstFields_.find(table); first != firstFields_.end()) {
      instanceMismatch(fieldsOf(role), first->second, findings);
    } else {
      firstFields_.emplace(table, fieldsOf(role));
    }
  }

 private:
  std::map<const RankTable*, Node> firstFields_;
};

std::vector<Deployment> readConfigs(const std::vector<const File*>& configs, const HostFiles& files,
                                    const ReadContext& context) {
  std::vector<Deployment> found;
  std::vector<HostUse> hostUses;
  InstancePeers peers;
  Node firstValues;

  // A rendered folder also has a copy of the first host's config at its top.
  const auto isInHostFolder = [](const File* config) {
    return isHostFolder(parentPath(config->path));
  };
  const bool hasHostFolders = std::ranges::any_of(configs, isInHostFolder);

  for (const File* config : configs) {
    Deployment deployment = readConfig(*config, files, context);
    peers.compare(deployment, files.tableWith(addressOfConfig(*config)), context.findings);
    if (!hasHostFolders || isInHostFolder(config)) {
      hostUses.push_back(hostUseOf(*config, files, deployment.roles.front()));
    }

    if (found.empty()) {
      firstValues = valuesOfHost(deployment);
      found.push_back(std::move(deployment));
      continue;
    }

    // The hosts of a spec mostly agree, and the rules need to see each version only once.
    Node ownValues = differingValues(firstValues, valuesOfHost(deployment));
    if (context.fromSpec() && !ownValues.present()) {
      continue;
    }

    // `diff` sees only the first deployment, so that one also holds the others' own values.
    const Address address = addressIn(files.ownAddressOf(*config));
    const std::string pointer = "/hostFiles" + pointerToken(address.value_or(""));
    found.front().settings.setAt(pointer, std::move(ownValues));
    found.push_back(std::move(deployment));
  }

  if (!found.empty()) {
    found.front().hostUses = std::move(hostUses);
  }
  return found;
}

}  // namespace

std::vector<Deployment> readMixed(const Files& files, const ReadContext& context) {
  const HostFiles hostFiles(files, context);

  std::vector<HostWithFiles> hosts;
  if (!context.fromSpec() && !hostFiles.configs().empty()) {
    hosts = hostsWithFiles(hostFiles);
  }

  std::vector<Deployment> found =
      readConfigs(configsFromFirstHost(hostFiles, hosts), hostFiles, context);
  if (!found.empty()) {
    addHosts(found.front(), hosts);
  }
  if (!found.empty() && context.needsHostDifferences) {
    found.front().settings.set(kRecordsKey, context.fromSpec() ? recordsOfWritten(hostFiles)
                                                               : recordsOf(hosts, hostFiles));
  }
  rankTableHostRepeated(hostFiles, context.findings);

  const auto startsDaemon = [](const File& file) { return !file.commands.empty(); };
  if (hostFiles.configs().empty() && std::ranges::any_of(files, startsDaemon)) {
    context.findings.skipped("the config that MindIE's daemon reads", "name its config.json too");
  }

  // Without a config, nothing has checked the variables yet.
  if (hostFiles.configs().empty()) {
    for (const auto& [folder, variables] : hostFiles.variablesByFolder()) {
      checkHostVariables(*variables, variables->origin, InstanceSize::OneNode, context);
    }
  }
  return found;
}

}  // namespace moeconf::mindie
