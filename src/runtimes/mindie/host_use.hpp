#pragma once

#include "runtimes/mindie/host_files.hpp"

// What one daemon takes of its host.
namespace moeconf::mindie {

/// The instances that a daemon runs. It is 1 unless the config says soundly that there are more.
Int instancesIn(const Node& config);

/// The size of /dev/shm that a host with this many instances needs.
Int sharedMemoryBytes(const Role& role, Int instances);

/// `role` has been read from `config`.
HostUse hostUseOf(const File& config, const HostFiles& files, const Role& role);

}  // namespace moeconf::mindie
