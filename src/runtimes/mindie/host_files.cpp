#include "runtimes/mindie/host_files.hpp"

#include <utility>

#include "document/natural_order.hpp"
#include "document/path.hpp"
#include "rules/key_values.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "site/hosts.hpp"

namespace moeconf::mindie {
namespace {

/// A rendered table has its instance's number in its name, in whichever folder it lies.
bool tableComesEarlier(const File* one, const File* other) {
  const std::string oneName = baseName(one->path);
  const std::string otherName = baseName(other->path);
  if (oneName == otherName) {
    return naturalLess(one->path, other->path);
  }
  return naturalLess(oneName, otherName);
}

/// Both tables have some server. One folder may also hold tables for different uses of its hosts.
bool isCopy(const File& table, const File& earlier) {
  return parentPath(table.path) != parentPath(earlier.path) || equal(table.tree, earlier.tree);
}

/// Reports only the first difference, because one mistake often shifts the later values.
void rankTableCopies(const File& copy, const File& first, Findings& findings) {
  bool isReported = false;
  const auto report = [&](const std::string& pointer, const Node& usual, const Node& own) {
    if (std::exchange(isReported, true)) {
      return;
    }
    findings
        .add("rank-table", {own.present() ? own : copy.tree, usual},
             formatted("this copy of the rank table differs from {} in {}", first.path,
                       join(pointerKeys(pointer), ".")))
        .help("give every node of an instance the same table");
  };
  forEachDifference(first.tree, copy.tree, report);
}

/// What a script exports beyond its env file. Our own script completes the paths of its files, and
/// looks for the models' package.
Node exportsBeyond(const Node& envFile, const Node& exported) {
  Node added;
  for (const Node& variable : exported) {
    const std::string& name = variable.key();
    const bool isPath =
        oneOf(name, {kConfigPathVariable, kRankTableVariable, kOlderRankTableVariable});
    const bool isInFile =
        variable.isScalar() && envFile[name].present() && envFile[name].text() == variable.text();
    const bool isLookedUp = name == "ATB_SPEED_HOME_PATH" && variable.isUnknown();
    if (!isPath && !isLookedUp && !isInFile) {
      added.set(name, variable);
    }
  }
  return added;
}

}  // namespace

bool isServerConfig(const File& file) {
  return file.format == FileFormat::Json &&
         (file.tree["ServerConfig"].present() || file.tree["BackendConfig"].present());
}

bool isRankTable(const File& file) {
  return file.format == FileFormat::Json &&
         (file.tree[kServerList].present() || file.tree[kServerCount].present());
}

Address addressIn(const Node& value) {
  return canonicalAddress(withoutBrackets(value.text()));
}

Address addressOfConfig(const File& config) {
  return addressIn(config.tree.at(kServiceAddress));
}

Address addressOfVariables(const Node& variables) {
  return addressIn(variables[kOwnAddressVariable]);
}

HostFiles::HostFiles(const Files& files, const ReadContext& context) {
  std::vector<const File*> tableFiles;
  for (const File& file : files) {
    if (isServerConfig(file)) {
      configs_.push_back(&file);
    } else if (isRankTable(file)) {
      tableFiles.push_back(&file);
    } else if (file.format == FileFormat::Env) {
      variableFiles_[parentPath(file.path)].envFiles.push_back(&file);
    } else if (!file.commands.empty()) {
      variableFiles_[parentPath(file.path)].scripts.push_back(&file);
    }
  }

  // A spec's files are in the order of its hosts already.
  if (!context.fromSpec()) {
    std::ranges::stable_sort(configs_, naturalLess, &File::path);
    std::ranges::stable_sort(tableFiles, tableComesEarlier);
  }
  for (const File* file : tableFiles) {
    addTable(*file, context);
  }

  for (const auto& [folder, variableFiles] : variableFiles_) {
    const Node& variables = variablesIn(variableFiles);
    variables_.emplace(folder, &variables);
    variablesByAddress_.emplace(addressOfVariables(variables), &variables);
  }
}

/// A script's own exports win over the env file beside it.
const Node& HostFiles::variablesIn(const VariableFiles& files) {
  if (files.envFiles.empty()) {
    return files.scripts.front()->commands.front().env;
  }
  const Node& fromFile = files.envFiles.back()->tree;
  if (files.scripts.empty()) {
    return fromFile;
  }

  const Node added = exportsBeyond(fromFile, files.scripts.front()->commands.front().env);
  if (!added.present()) {
    return fromFile;
  }

  Node& all = extendedVariables_.emplace_back(fromFile);
  for (const Node& variable : added) {
    all.set(variable.key(), variable);
  }
  return all;
}

void HostFiles::addTable(const File& file, const ReadContext& context) {
  // Each node may have its own copy of the table.
  for (const Node& server : file.tree[kServerList]) {
    const RankTable* known = tableWith(addressIn(server[kContainerIp]));
    if (known != nullptr && isCopy(file, *known->file)) {
      rankTableCopies(file, *known->file, context.findings);
      return;
    }
  }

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
  if (const Node* variables = variablesWith(addressOfConfig(config))) {
    return variables;
  }

  return variables_.size() == 1 ? variables_.begin()->second : nullptr;
}

const Node* HostFiles::variablesWith(const Address& address) const {
  const auto found = variablesByAddress_.find(address);
  return found == variablesByAddress_.end() ? nullptr : found->second;
}

const Node& HostFiles::ownAddressOf(const File& config) const {
  if (const auto own = variables_.find(parentPath(config.path)); own != variables_.end()) {
    const Node& address = (*own->second)[kOwnAddressVariable];
    if (addressIn(address)) {
      return address;
    }
  }
  return config.tree.at(kServiceAddress);
}

const File* HostFiles::scriptBeside(const File& config) const {
  const auto found = variableFiles_.find(parentPath(config.path));
  if (found == variableFiles_.end() || found->second.scripts.empty()) {
    return nullptr;
  }
  return found->second.scripts.front();
}

std::vector<const File*> HostFiles::variableFilesBesides(const std::set<const Node*>& used) const {
  std::vector<const File*> unused;
  for (const auto& [folder, files] : variableFiles_) {
    const bool folderIsUsed = used.contains(variables_.at(folder));
    for (const File* file : files.envFiles) {
      if (!folderIsUsed || file != files.envFiles.back()) {
        unused.push_back(file);
      }
    }
    for (const File* file : files.scripts) {
      if (!folderIsUsed || file != files.scripts.front()) {
        unused.push_back(file);
      }
    }
  }
  return unused;
}

}  // namespace moeconf::mindie
