#pragma once

#include <map>

#include "launch/reading.hpp"

// The files of a mixed deployment's hosts, and which of them belong together.
namespace moeconf::mindie {

/// What a user can add where the files do not tell an instance's size.
inline constexpr std::string_view kSizeHelp = "name the rank table too, or give --nodes";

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
  /// Sorts the files by kind, and checks the rank tables.
  HostFiles(const Files& files, const ReadContext& context);

  const std::vector<const File*>& configs() const { return configs_; }
  const std::vector<RankTable>& tables() const { return tables_; }
  /// From env files and scripts.
  const std::map<std::string, const Node*>& variablesByFolder() const { return variables_; }

  /// The first table that has a server with this address. Null if there is none.
  const RankTable* tableWith(const Address& address) const;
  /// The variables that a config runs with. Null if they are not known.
  const Node* variablesFor(const File& config) const;

 private:
  void addTable(const File& file, const ReadContext& context);

  std::vector<const File*> configs_;
  std::vector<RankTable> tables_;
  std::map<std::string, std::size_t> tableIndexByAddress_;
  std::map<std::string, const Node*> variables_;
};

}  // namespace moeconf::mindie
