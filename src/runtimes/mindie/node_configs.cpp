#include "runtimes/mindie/node_configs.hpp"

#include <set>

#include "document/path.hpp"
#include "runtimes/host_folders.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "site/hosts.hpp"

namespace moeconf::mindie {
namespace {

bool liesInHostFolder(const File* file) {
  return isHostFolder(parentPath(file->path));
}

/// The config at the top of a rendered folder is only a copy.
std::vector<const File*> configsOfHosts(const HostFiles& files) {
  std::vector<const File*> configs = files.configs();
  if (std::ranges::any_of(configs, liesInHostFolder)) {
    std::erase_if(configs, std::not_fn(liesInHostFolder));
  }
  return configs;
}

std::vector<HostWithFiles> hostsOfConfigs(const HostFiles& files) {
  std::vector<HostWithFiles> hosts;
  std::set<Address> seen;
  for (const File* config : configsOfHosts(files)) {
    const Text address(files.ownAddressOf(*config));
    if (seen.insert(addressIn(address.node())).second) {
      const Count instance(std::ssize(hosts), address.origin);
      hosts.push_back({.host = {.origin = address.origin, .address = address, .instance = instance},
                       .config = config});
    }
  }
  return hosts;
}

/// A config goes to the host whose address it has. Many users give every node the leader's config,
/// so those that are left go to the other hosts in order.
void assignConfigs(std::vector<HostWithFiles>& hosts, const HostFiles& files) {
  std::map<Address, HostWithFiles*> hostsByAddress;
  for (HostWithFiles& each : hosts) {
    hostsByAddress.emplace(addressIn(each.host.address.node()), &each);
  }

  std::vector<const File*> left;
  for (const File* config : configsOfHosts(files)) {
    const auto found = hostsByAddress.find(addressIn(files.ownAddressOf(*config)));
    if (found != hostsByAddress.end() && found->second->config == nullptr) {
      found->second->config = config;
    } else {
      left.push_back(config);
    }
  }

  auto next = left.begin();
  for (HostWithFiles& each : hosts) {
    if (each.config == nullptr && next != left.end()) {
      each.config = *next;
      ++next;
    }
  }
}

std::vector<HostWithFiles> hostsOfTables(const HostFiles& files) {
  std::vector<HostWithFiles> hosts;
  Int instance = 0;
  for (const RankTable& table : files.tables()) {
    for (const Host& host : table.hosts) {
      hosts.push_back({.host = host, .table = &table});
      hosts.back().host.instance = {instance, host.origin};
    }
    ++instance;
  }

  assignConfigs(hosts, files);
  return hosts;
}

/// Instances of one node have no table that numbers them, but our start scripts do.
void sortAsWritten(std::vector<HostWithFiles>& hosts, const HostFiles& files) {
  std::ranges::stable_sort(hosts, {}, [&](const HostWithFiles& each) {
    const File* script = files.scriptBeside(*each.config);
    return script != nullptr ? writtenInstanceNumber(*script) : std::nullopt;
  });

  for (std::size_t index = 0; index < hosts.size(); ++index) {
    hosts[index].host.instance.value = static_cast<Int>(index);
  }
}

/// Null if they are not known.
const Node* variablesOf(const HostWithFiles& each, const HostFiles& files) {
  if (const Node* own = files.variablesWith(addressIn(each.host.address.node()))) {
    return own;
  }
  return each.config != nullptr ? files.variablesFor(*each.config) : nullptr;
}

void addNamesAndInterfaces(std::vector<HostWithFiles>& hosts, const HostFiles& files) {
  Strings configPaths;
  for (const HostWithFiles& each : hosts) {
    if (each.config != nullptr) {
      configPaths.push_back(each.config->path);
    }
  }
  const Strings names = namesOfHostFolders(configPaths);

  auto name = names.begin();
  for (HostWithFiles& each : hosts) {
    Host& host = each.host;
    host.role = {RoleKind::Mixed, host.origin};
    host.name.clear();
    if (each.config != nullptr && name != names.end()) {
      host.name = *name;
      ++name;
    }
    if (const Node* variables = variablesOf(each, files)) {
      host.nic = Text((*variables)[kInterfaceVariable]);
    }
  }
}

/// A spec writes the config and the rank table itself, and knows the host's address. So the
/// variables for those are the spec's to choose, unless they come from a rendered folder.
Node variablesToKeep(Node variables, const HostWithFiles& each) {
  variables.take(kConfigPathVariable);
  if (each.config != nullptr && liesInHostFolder(each.config)) {
    return variables;
  }

  for (const std::string_view name :
       {kOwnAddressVariable, kRankTableVariable, kOlderRankTableVariable}) {
    variables.set(name, leftToSpec());
  }
  return variables;
}

/// Absent unless it is known.
Node interfaceOfFirstConfig(const HostFiles& files) {
  const Node* variables = files.variablesFor(*files.configs().front());
  if (variables == nullptr) {
    return {};
  }

  const Node& name = (*variables)[kInterfaceVariable];
  return name.isScalar() && !looksLikePlaceholder(name.text()) ? name : Node();
}

Node pathsOfFiles(const HostWithFiles& each) {
  Node paths = Node::array();
  if (each.config != nullptr) {
    paths.push(each.config->path);
  }
  if (each.table != nullptr) {
    paths.push(each.table->file->path);
  }
  return paths;
}

Node unusedFiles(const std::vector<HostWithFiles>& hosts, const HostFiles& files) {
  std::set<const File*> usedConfigs;
  std::set<const Node*> usedVariables{files.variablesFor(*files.configs().front())};
  for (const HostWithFiles& each : hosts) {
    usedConfigs.insert(each.config);
    usedVariables.insert(variablesOf(each, files));
  }

  // Without hosts, the first config stands for all that are equal to it.
  const File& first = *files.configs().front();
  Node paths = Node::array();
  for (const File* config : configsOfHosts(files)) {
    const bool equalsFirst = hosts.empty() && equal(config->tree, first.tree);
    if (!usedConfigs.contains(config) && !equalsFirst) {
      paths.push(config->path);
    }
  }
  for (const File* file : files.variableFilesBesides(usedVariables)) {
    paths.push(file->path);
  }
  for (const RankTable& table : files.tables()) {
    if (hosts.empty() || hosts.front().table == nullptr) {
      paths.push(table.file->path);
    }
  }
  return paths;
}

}  // namespace

std::vector<HostWithFiles> hostsWithFiles(const HostFiles& files) {
  const bool spansNodes = files.configs().front()->tree.at(kSeveralNodes).isTrue();

  std::vector<HostWithFiles> hosts = spansNodes ? hostsOfTables(files) : hostsOfConfigs(files);
  if (!spansNodes) {
    sortAsWritten(hosts, files);
  }
  addNamesAndInterfaces(hosts, files);
  return hosts;
}

Node recordsOf(const std::vector<HostWithFiles>& hosts, const HostFiles& files) {
  Node entries = Node::object();
  for (const HostWithFiles& each : hosts) {
    Node entry = Node::object({{"files", pathsOfFiles(each)}});
    if (const Node* variables = variablesOf(each, files)) {
      entry.set("env", variablesToKeep(*variables, each));
    }
    entries.set(hostId(each.host), std::move(entry));
  }

  Node records =
      Node::object({{"hosts", std::move(entries)}, {"unusedFiles", unusedFiles(hosts, files)}});
  if (hosts.empty()) {
    records.set("interface", interfaceOfFirstConfig(files));
  }
  return records;
}

Node recordsOfWritten(const HostFiles& files) {
  Node entries = Node::object();
  for (const auto& [folder, variables] : files.variablesByFolder()) {
    entries.set(addressOfVariables(*variables).value_or(""), Node::object({{"env", *variables}}));
  }
  return Node::object({{"hosts", std::move(entries)}});
}

void addVariableKeys(const Deployment& deployment, Node& spec) {
  const Role& role = deployment.roles.front();
  if (role.env.present() && !role.memoryFraction) {
    spec.setAt(formatted("/mixed/env/{}", kFractionVariable), Node(Node::Kind::Null));
  }
}

}  // namespace moeconf::mindie
