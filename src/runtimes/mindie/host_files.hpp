#pragma once

#include <deque>
#include <map>
#include <set>

#include "launch/reading.hpp"

// The files of a mixed deployment's hosts, and which of them belong together.
namespace moeconf::mindie {

/// What a user can add where the files do not tell an instance's size.
inline constexpr std::string_view kSizeHelp = "name the rank table too, or give --nodes";

inline constexpr std::string_view kConfigPathVariable = "MIES_CONFIG_JSON_PATH";

bool isServerConfig(const File& file);
bool isRankTable(const File& file);

/// An address in its standard spelling. Nothing for a value that is no address.
using Address = std::optional<std::string>;

Address addressIn(const Node& value);
/// The address on which a config.json listens.
Address addressOfConfig(const File& config);
/// The address that a host's variables give as its own.
Address addressOfVariables(const Node& variables);

struct RankTable {
  const File* file = nullptr;
  std::vector<Host> hosts;
};

/// It points into the files, which must outlive it.
class HostFiles {
 public:
  /// Sorts the files by kind, and checks the rank tables. The copies of a table count as one.
  HostFiles(const Files& files, const ReadContext& context);

  const std::vector<const File*>& configs() const { return configs_; }
  const std::vector<RankTable>& tables() const { return tables_; }
  /// From env files and scripts.
  const std::map<std::string, const Node*>& variablesByFolder() const { return variables_; }

  /// The first table that has a server with this address. Null if there is none.
  const RankTable* tableWith(const Address& address) const;
  /// The variables that a config runs with. Null if they are not known.
  const Node* variablesFor(const File& config) const;
  /// The variables that give this address as their own. Null if there are none.
  const Node* variablesWith(const Address& address) const;
  /// The address of the host that a config runs on, as far as the files tell it.
  const Node& ownAddressOf(const File& config) const;
  /// The first start script in the config's folder. Null if there is none.
  const File* scriptBeside(const File& config) const;
  /// The env files and scripts whose variables are none of `used`.
  std::vector<const File*> variableFilesBesides(const std::set<const Node*>& used) const;

 private:
  /// The files of one folder that give variables.
  struct VariableFiles {
    std::vector<const File*> envFiles;
    std::vector<const File*> scripts;
  };

  void addTable(const File& file, const ReadContext& context);
  const Node& variablesIn(const VariableFiles& files);

  std::vector<const File*> configs_;
  std::vector<RankTable> tables_;
  std::map<std::string, std::size_t> tableIndexByAddress_;
  std::map<std::string, VariableFiles> variableFiles_;
  std::map<std::string, const Node*> variables_;
  std::map<Address, const Node*> variablesByAddress_;
  /// Those of env files to which a script adds. A deque keeps them in their places.
  std::deque<Node> extendedVariables_;
};

}  // namespace moeconf::mindie
