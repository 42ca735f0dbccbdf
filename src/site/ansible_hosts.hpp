#pragma once

#include "site/ansible_file.hpp"

namespace moeconf::ansible {

/// One host, with what all its lines, its groups and their ancestors say about it.
struct MergedHost {
  /// The name or address by which the file lists it.
  std::string id;
  /// The line that gives it its place in the order of the hosts.
  Origin origin;
  GroupKind kind = GroupKind::Other;
  Variables variables;
};

/// Returns each host of a complete file once, in the order of the inventory.
std::vector<MergedHost> mergeHosts(std::map<std::string, Group> groups,
                                   const std::vector<HostLine>& lines, Inventory& inventory);

/// Adds the hosts that can serve to the inventory (ansible_entries.cpp).
void addServingHosts(File file, Inventory& inventory);

/// Names the folders `group_vars` and `host_vars` beside the inventory, which are not read.
void passOverVariableFolders(Inventory& inventory);

}  // namespace moeconf::ansible
