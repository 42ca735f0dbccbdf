#pragma once

#include "launchers/containers/container.hpp"

// A container without privilege numbers the devices that it gets from 0. So its scripts list
// positions, where the spec and the rules have the host's ids.
namespace moeconf::containers {

/// In rising order, the ids of the host's devices that a container gets.
std::vector<Int> deviceIdsOf(const Container& container);

/// Calls `action` for each value of `kVisibleDevices` in a host's file.
void forEachDeviceList(File& file, const std::function<void(Node& list)>& action);

/// Replaces each number in the list for which `renumbered` gives another.
void renumber(Node& list, const std::function<Int(Int)>& renumbered);

}  // namespace moeconf::containers
