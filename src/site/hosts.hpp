#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"

namespace moeconf {

/// Any inventory as a list of host entries under the spec's keys (`name`, `address`, `nic`, `role`,
/// `instance`, `hccnConf`, `deviceIps`, `superDeviceIds`, `superPod`, `hardware`, `devices`).
/// Values may still be text: the caller passes the list through the spec's field table. Absent
/// after an error.
Node readInventory(const Text& path, const Reader& reader, Findings& findings);

/// Hosts from entries that the field table has typed, with their `hccn.conf` files read and their
/// names and addresses checked. `nic` and `hccnConf` (in which `{name}` and `{address}` stand for
/// the host's) serve hosts that have none of their own. Paths are already relative to the working
/// folder.
std::vector<Host> makeHosts(const Node& entries, const Text& nic, const Text& hccnConf,
                            const Reader& reader, Findings& findings);

/// Gives each host its role, instance, node rank, master address and first dp rank, and sorts
/// `deployment.hosts` that way, without the spare ones. Reports too few hosts, impossible pins, and
/// hosts of other hardware or with the wrong number of devices; it then leaves no hosts. The roles'
/// sizes must be known.
void placeHosts(Deployment& deployment, const Origin& hostsOrigin, Findings& findings);

/// The one spelling of an IPv4 or IPv6 address. Nothing for anything else.
std::optional<std::string> canonicalAddress(std::string_view text);

}  // namespace moeconf
