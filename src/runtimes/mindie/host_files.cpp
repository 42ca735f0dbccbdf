#include "runtimes/mindie/host_files.hpp"

#include "document/path.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "site/hosts.hpp"

namespace moeconf::mindie {

bool isServerConfig(const File& file) {
  return file.format == FileFormat::Json &&
         (file.tree["ServerConfig"].present() || file.tree["BackendConfig"].present());
}

bool isRankTable(const File& file) {
  return file.format == FileFormat::Json &&
         (file.tree[kServerList].present() || file.tree[kServerCount].present());
}

Address addressIn(const Node& value) {
  return canonicalAddress(value.text());
}

Address addressOfConfig(const File& config) {
  return addressIn(config.tree.at(kServiceAddress));
}

Address addressOfVariables(const Node& variables) {
  return addressIn(variables[kOwnAddressVariable]);
}

HostFiles::HostFiles(const Files& files, const ReadContext& context) {
  for (const File& file : files) {
    if (isServerConfig(file)) {
      configs_.push_back(&file);
    } else if (isRankTable(file)) {
      addTable(file, context);
    } else if (file.format == FileFormat::Env) {
      // An env file wins over a script in the same folder.
      variables_.insert_or_assign(parentPath(file.path), &file.tree);
    } else if (!file.commands.empty()) {
      variables_.emplace(parentPath(file.path), &file.commands.front().env);
    }
  }
}

void HostFiles::addTable(const File& file, const ReadContext& context) {
  const std::size_t index = tables_.size();
  tables_.push_back({&file, readRankTable(file.tree, context.known, context.findings)});

  // A server is found by its container_ip, and by its server_id if that is an address.
  for (const Host& host : tables_.back().hosts) {
    for (const Address& address : {addressIn(host.address.node()), canonicalAddress(host.name)}) {
      if (address) {
        tableIndexByAddress_.emplace(*address, index);
      }
    }
  }
}

const RankTable* HostFiles::tableWith(const Address& address) const {
  if (!address) {
    return nullptr;
  }
  const auto found = tableIndexByAddress_.find(*address);
  return found == tableIndexByAddress_.end() ? nullptr : &tables_[found->second];
}

const Node* HostFiles::variablesFor(const File& config) const {
  if (const auto own = variables_.find(parentPath(config.path)); own != variables_.end()) {
    return own->second;
  }

  // The config.json at the top of a rendered folder is a copy of the first host's.
  const Address address = addressOfConfig(config);
  for (const auto& [folder, variables] : variables_) {
    if (addressOfVariables(*variables) == address) {
      return variables;
    }
  }

  return variables_.size() == 1 ? variables_.begin()->second : nullptr;
}

}  // namespace moeconf::mindie
