#pragma once

#include "pipeline/import_host_changes.hpp"

namespace moeconf {

/// Returns whether it added anything. A change that all hosts need is written once.
bool addHostPatch(Node& spec, const HostChanges& changes, const HostMatch& match);

/// For the changes that are left after the patch.
void addLostChanges(const HostChanges& changes, const HostMatch& match, Losses& losses);

}  // namespace moeconf
