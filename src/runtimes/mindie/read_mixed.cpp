// Reads each config.json with the rank table and the environment that go with it.
#include <map>

#include "document/path.hpp"
#include "launch/reading.hpp"
#include "rules/rules.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "runtimes/mindie/mindie.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "site/hosts.hpp"

namespace moeconf::mindie {
namespace {

/// What differs from host to host, and so says nothing about the role.
constexpr std::array<std::string_view, 7> kPlacementVariables{
    "MIES_CONTAINER_IP", "RANK_TABLE_FILE",    "RANKTABLEFILE",        "MASTER_IP",
    "WORLD_SIZE",        "GLOO_SOCKET_IFNAME", "MIES_CONFIG_JSON_PATH"};

struct Table {
  const File* file;
  std::vector<Host> hosts;
};

std::string addressIn(const Node& value) {
  return canonicalAddress(value.text()).value_or("");
}

void checkLaunchVariables(const Node& env, const Origin& where, bool severalNodes,
                          const ReadContext& context) {
  Findings& findings = context.findings;
  const auto report = [&](const Origin& origin, std::string message, std::string help) {
    findings.add("launch-variables", {origin}, std::move(message)).help(std::move(help));
  };
  const Node& current = env["RANK_TABLE_FILE"];
  const Node& older = env["RANKTABLEFILE"];
  if (current.present() != older.present() && !(current.present() && context.known.since({3, 0}))) {
    report(current.present() ? current.origin : older.origin,
           current.present() ? "only RANK_TABLE_FILE is set; MindIE 2.0 reads RANKTABLEFILE"
                             : "only RANKTABLEFILE is set; current MindIE reads RANK_TABLE_FILE",
           "set both");
  }
  Strings missing;
  if (severalNodes && !current.present() && !older.present()) {
    missing.emplace_back("RANK_TABLE_FILE");
  }
  if (severalNodes && !env["MIES_CONTAINER_IP"].present()) {
    missing.emplace_back("MIES_CONTAINER_IP");
  }
  if (!missing.empty()) {
    report(where, formatted("an instance of several nodes needs {}", listed(missing, "and")),
           "export it on each node");
  }
  if ((severalNodes || current.present() || older.present()) &&
      !env["GLOO_SOCKET_IFNAME"].present()) {
    findings
        .add("network-interface", {where.derived()},
             "GLOO_SOCKET_IFNAME is not set, so Gloo may dial 127.0.0.1 in place of its peers")
        .help("set it on each node to the interface that has the node's address");
  }
}

class MixedReader {
 public:
  MixedReader(const Files& files, const ReadContext& context)
      : context_(context), findings_(context.findings) {
    for (const File& file : files) {
      if (file.format == FileFormat::Json && isServerConfig(file.tree)) {
        configs_.push_back(&file);
      } else if (file.format == FileFormat::Json && isRankTable(file.tree)) {
        tables_.push_back({&file, readRankTable(file.tree, context.known, findings_)});
        for (const Host& host : tables_.back().hosts) {
          tableOf_.emplace(addressIn(host.address.node()), tables_.size() - 1);
          tableOf_.emplace(addressIn(Node(host.name)), tables_.size() - 1);
        }
      } else if (file.format == FileFormat::Env) {
        envs_[parentPath(file.path)] = &file.tree;
      } else if (!file.commands.empty()) {
        envs_.emplace(parentPath(file.path), &file.commands.front().env);
      }
    }
    tableOf_.erase("");
  }

  std::vector<Deployment> read() {
    std::vector<Deployment> found;
    Node firstValues;
    for (const File* file : configs_) {
      Deployment one = readConfig(*file);
      const std::string address = addressIn(file->tree.at("/ServerConfig/ipAddress"));
      const Node values = valuesOf(one);
      if (found.empty()) {
        firstValues = values;
      }
      const Node own = differingValues(firstValues, values);
      // For `diff`, which sees the first deployment only.
      if (own.present()) {
        found.front().settings.setAt("/hostFiles" + pointerToken(address), own);
      }
      if (const auto table = tableOf_.find(address);
          table != tableOf_.end() && !one.roles.front().nodesPerInstance.is(1)) {
        compareWithPeer(one, table->second);
      }
      // Hosts' copies mostly agree, and a rule needs to see each version only once.
      if (context_.fromSpec() && !found.empty() && !own.present()) {
        continue;
      }
      found.push_back(std::move(one));
    }
    if (!found.empty() && !context_.fromSpec()) {
      addHosts(found.front());
    }
    checkOwnAddresses();
    if (configs_.empty()) {
      for (const auto& [folder, env] : envs_) {
        checkLaunchVariables(*env, env->origin, false, context_);
      }
    }
    return found;
  }

 private:
  static Node valuesOf(const Deployment& deployment) {
    const Role& role = deployment.roles.front();
    Node values = fieldsOf(role);
    values.set("options", role.options);
    values.set("env", role.env);
    values.set("config", deployment.settings["mixed"]);
    return values;
  }

  /// A node finds its place in the rank table by this address.
  void checkOwnAddresses() {
    std::map<std::string, const Node*> claims;
    for (const auto& [folder, env] : envs_) {
      const Node& claim = (*env)["MIES_CONTAINER_IP"];
      if (!isHostFolder(folder) || !tableOf_.contains(addressIn(claim))) {
        continue;
      }
      const auto [earlier, isNew] = claims.emplace(addressIn(claim), &claim);
      if (isNew) {
        continue;
      }
      findings_
          .add("rank-table-host", {claim, *earlier->second},
               formatted("two hosts have MIES_CONTAINER_IP {}", claim.text()))
          .help("give each host its own address from the rank table");
    }
  }

  /// The nodes of an instance form one model, so they must agree on how it is split.
  void compareWithPeer(const Deployment& deployment, std::size_t table) {
    const Role& role = deployment.roles.front();
    if (!layoutHolds(deployment, role)) {
      return;
    }
    const Node fields = fieldsOf(role);
    const Node& peer = peers_.try_emplace(table, fields).first->second;
    for (const std::string_view key :
         {"dp", "tp", "cp", "sp", "moe_ep", "moe_tp", "ep_level", "MTP", "maxSeqLen"}) {
      if (!fields[key].isScalar() || !peer[key].isScalar() || equal(fields[key], peer[key])) {
        continue;
      }
      findings_
          .add("instance-mismatch", {fields[key], peer[key]},
               formatted("the nodes of one instance disagree: {} is {} in {}, but {} in {}", key,
                         fields[key].text(), fields[key].origin.describe(), peer[key].text(),
                         peer[key].origin.describe()))
          .warningIf(key == "maxSeqLen")
          .help("give every node the same config, apart from its addresses");
      return;
    }
  }

  /// Its neighbour; the root's config.json is the first host's.
  const Node* envFor(const File& config) const {
    if (const auto own = envs_.find(parentPath(config.path)); own != envs_.end()) {
      return own->second;
    }
    const std::string address = addressIn(config.tree.at("/ServerConfig/ipAddress"));
    const auto host = std::ranges::find_if(envs_, [&](const auto& entry) {
      return addressIn((*entry.second)["MIES_CONTAINER_IP"]) == address;
    });
    if (host != envs_.end()) {
      return host->second;
    }
    return envs_.size() == 1 ? envs_.begin()->second : nullptr;
  }

  const Table* tableFor(const Node& address, bool certain) {
    if (const auto found = tableOf_.find(addressIn(address)); found != tableOf_.end()) {
      return &tables_[found->second];
    }
    if (tables_.size() != 1) {
      return nullptr;
    }
    const std::string own = addressIn(address);
    const bool tableIsSound =
        !tables_[0].hosts.empty() &&
        std::ranges::all_of(tables_[0].hosts, [](const Host& host) { return !!host.address; });
    if (tableIsSound && !own.empty() && !own.starts_with("127.") &&
        !oneOf(own, {"0.0.0.0", "::", "::1"})) {
      findings_
          .add("rank-table-host", {address},
               formatted("{} is no server's container_ip or server_id in {}", own,
                         tables_[0].file->path))
          .warningIf(!certain)
          .help(
              "the engine finds its own devices by MIES_CONTAINER_IP, and blames a repeated device "
              "id when "
              "it cannot");
    }
    return tables_.data();
  }

  void readSize(const Node& config, const Node& address, bool addressIsCertain, Role& role) {
    const Node& several = config.at("/BackendConfig/multiNodesInferEnabled");
    const Count worldSize(config.at(kModelConfig)["worldSize"]);
    const bool idsAgree = worldSize.is(std::ssize(config.at("/BackendConfig/npuDeviceIds/0")));
    if (several.boolean() == false) {
      role.nodesPerInstance = {1, several.origin};
      role.devicesPerNode = {idsAgree ? worldSize.value : std::nullopt, worldSize.origin};
      if (configs_.size() == 1 && tables_.size() == 1) {
        findings_.add(
            "distributed-flags", {several},
            "multiNodesInferEnabled is false, so the engine will not read the rank table");
      }
    } else if (const Table* table =
                   several.isTrue() ? tableFor(address, addressIsCertain) : nullptr;
               table != nullptr && !table->hosts.empty()) {
      const Node& count = table->file->tree["server_count"];
      const bool countAgrees = countIn(count).is(std::ssize(table->hosts));
      role.nodesPerInstance = {countAgrees ? countIn(count).value : std::nullopt, count.origin};
      role.devicesPerNode = table->hosts.front().devices;
      role.devicesPerNode.origin.standing =
          std::min(role.devicesPerNode.origin.standing, Standing::Usual);
      if (role.nodesPerInstance.is(1)) {
        findings_.add("rank-table", {count, several},
                      "multiNodesInferEnabled needs a rank table of 2 to 60 servers");
      }
    } else if (!context_.fromSpec() && context_.nodes) {
      role.nodesPerInstance = context_.nodes;
      role.devicesPerNode = {idsAgree ? worldSize.value : std::nullopt, worldSize.origin.derived()};
    } else if (!context_.fromSpec() && several.isTrue()) {
      findings_.skipped("the degrees against the number of devices",
                        "name the rank table too, or give --nodes");
    }
  }

  Deployment readConfig(const File& file) {
    Deployment deployment = context_.known;
    Role role{.kind = RoleKind::Mixed,
              .origin = file.tree.origin,
              .instances = {std::max<Int>(std::ssize(tables_), 1), Origin::engineDefault()}};
    const Node* env = envFor(file);
    if (context_.fromSpec()) {
      role = deployment.roles.front();
    }
    if (env != nullptr) {
      role.env = *env;
    }
    checkKeys(role.env, variableKeys(), "the environment", deployment, findings_);
    const Node& container = role.env["MIES_CONTAINER_IP"];
    readSize(file.tree, container.isString() ? container : file.tree.at("/ServerConfig/ipAddress"),
             container.isString(), role);
    if (env != nullptr && !context_.fromSpec()) {
      checkLaunchVariables(role.env, env->origin,
                           file.tree.at("/BackendConfig/multiNodesInferEnabled").isTrue(),
                           context_);
    }
    Node config = file.tree;
    takeServerConfig(config, deployment, role, findings_);
    Node placement = Node::object();
    for (const std::string_view name : kPlacementVariables) {
      placement.set(name, role.env.take(name));
    }
    if (const std::string& table = placement["RANK_TABLE_FILE"].text();
        !context_.fromSpec() && !parentPath(table).empty()) {
      deployment.deployDir = {parentPath(table), placement["RANK_TABLE_FILE"].origin};
    }
    for (const std::string_view key : {"ipAddress", "managementIpAddress"}) {
      placement.set(key, config.takeAt(formatted("/ServerConfig/{}", key)));
    }
    checkListenAddresses(placement, config, findings_);
    deployment.ports.http = Count(config.at("/ServerConfig/port"));
    deployment.ports.rpc = Count(config.at("/BackendConfig/multiNodesInferPort"));
    deployment.settings.set("mixed", std::move(config));
    deployment.roles = {std::move(role)};
    return deployment;
  }

  static void checkListenAddresses(const Node& placement, const Node& config, Findings& findings) {
    const Node& allowed = config.at("/ServerConfig/allowAllZeroIpListening");
    for (const std::string_view key : {"ipAddress", "managementIpAddress"}) {
      if (!oneOf(addressIn(placement[key]), {"0.0.0.0", "::"}) || allowed.boolean() != false) {
        continue;
      }
      findings
          .add("listen-address", {placement[key], allowed},
               formatted("{} listens on all addresses, which allowAllZeroIpListening forbids", key))
          .help("use the host's address, or set allowAllZeroIpListening to true");
    }
  }

  /// For `import` and `diff`.
  void addHosts(Deployment& deployment) const {
    std::map<std::string, Text> interfaces;
    for (const auto& [folder, env] : envs_) {
      interfaces[addressIn((*env)["MIES_CONTAINER_IP"])] = Text((*env)["GLOO_SOCKET_IFNAME"]);
    }
    for (const Table& table : tables_) {
      for (const Host& host : table.hosts) {
        deployment.hosts.push_back(host);
        deployment.hosts.back().instance = {&table - tables_.data(), host.origin};
      }
    }
    if (deployment.roles.front().nodesPerInstance.is(1)) {
      deployment.hosts.clear();
      for (const File* config : configs_) {
        const Text address(config->tree.at("/ServerConfig/ipAddress"));
        if (std::ranges::none_of(deployment.hosts, [&](const Host& host) {
              return host.address.value == address.value;
            })) {
          deployment.hosts.push_back({.origin = address.origin, .address = address});
        }
      }
      deployment.roles.front().instances.value = std::ssize(deployment.hosts);
    }
    std::map<std::string, std::string> names;
    for (const File* config : configs_) {
      const std::string folder = parentPath(config->path);
      if (isHostFolder(folder)) {
        names[addressIn(config->tree.at("/ServerConfig/ipAddress"))] = baseName(folder);
      }
    }
    for (Host& host : deployment.hosts) {
      host.nic = interfaces[addressIn(host.address.node())];
      host.name = names[addressIn(host.address.node())];
    }
  }

  const ReadContext& context_;
  Findings& findings_;
  std::vector<const File*> configs_;
  std::vector<Table> tables_;
  std::map<std::string, std::size_t> tableOf_;
  /// By rank table, the fields of the first config that belongs to it.
  std::map<std::size_t, Node> peers_;
  /// By folder.
  std::map<std::string, const Node*> envs_;
};

}  // namespace

bool isServerConfig(const Node& tree) {
  return tree["ServerConfig"].present() || tree["BackendConfig"].present();
}

bool isRankTable(const Node& tree) {
  return tree["server_list"].present() || tree["server_count"].present();
}

std::vector<Deployment> readMixed(const Files& files, const ReadContext& context) {
  return MixedReader(files, context).read();
}

}  // namespace moeconf::mindie
