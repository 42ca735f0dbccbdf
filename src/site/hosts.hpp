#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"

// What other folders use of this one. An inventory becomes entries, the entries become hosts, and
// the hosts are placed in a deployment.
namespace moeconf {

/// Reads an inventory of any form as a list of entries under the spec's keys, which `HostKey`
/// lists. Values may still be text, so the caller passes the list through the spec's field table.
/// The result is absent after an error.
Node readInventory(const Text& path, const Reader& reader, Findings& findings);

/// Makes hosts from entries that the field table has typed. It reads their `hccn.conf` files, and
/// checks their names and addresses. The result is empty after an error.
///
/// `nic` and `hccnConf` apply to hosts that have none of their own. In `hccnConf`, `{name}` and
/// `{address}` are replaced by the host's. Paths must already be relative to the working folder.
std::vector<Host> makeHosts(const Node& entries, const Text& nic, const Text& hccnConf,
                            const Reader& reader, Findings& findings);

/// Gives each host its role, instance, node rank, master address and first dp rank. It sorts
/// `deployment.hosts` in that order, and removes the spare hosts. The roles' sizes must be known.
/// If the hosts are too few, small instances share them.
///
/// It reports too few hosts, impossible pins, and hosts with other hardware or the wrong number of
/// devices. After such an error, the deployment has no hosts.
void placeHosts(Deployment& deployment, const Origin& hostsOrigin, Findings& findings);

/// Returns the standard spelling of an IPv4 or IPv6 address, or nothing for any other text.
std::optional<std::string> canonicalAddress(std::string_view text);

/// The dp rank of the first device of a node. It is 0 if the role's sizes are not known.
Int firstDpRank(const Role& role, Int nodeRank);

}  // namespace moeconf
