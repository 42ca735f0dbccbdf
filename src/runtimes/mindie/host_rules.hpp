#pragma once

#include "runtimes/mindie/host_files.hpp"

// The rules on what places a mixed server: its addresses, its variables and its rank table. The
// reader runs them, because a `Deployment` does not keep those values.
namespace moeconf::mindie {

enum class InstanceSize { OneNode, SeveralNodes };

/// Checks that a host's variables let it find its rank table and its peers. `where` is the place
/// for a finding about a variable that is missing.
void checkHostVariables(const Node& variables, const Origin& where, InstanceSize size,
                        const ReadContext& context);

/// `address` was taken out of `config`.
void listenAddress(const Node& address, const Node& config, Findings& findings);

/// For a config that still has its addresses.
void portClashOfMetrics(const Node& config, const Node& variables, Findings& findings);

/// The address by which a node looks for itself in the rank table.
struct OwnAddress {
  const Node& value;
  /// False if the variable is not known, and the config's address stands in for it.
  bool isCertain = false;
};

/// For a node whose address is not in the only table.
void rankTableHost(const OwnAddress& address, const RankTable& table, Findings& findings);
/// Reports two hosts that claim the same place in a rank table.
void rankTableHostRepeated(const HostFiles& files, Findings& findings);

/// The nodes of an instance form one model, so they must agree on how it is split. Both arguments
/// are from `fieldsOf`.
void instanceMismatch(const Node& fields, const Node& peerFields, Findings& findings);

}  // namespace moeconf::mindie
