#pragma once

#include "launch/file.hpp"
#include "launch/runtime.hpp"

// What a container that a user wrote says about the servers in it.
namespace moeconf::forms {

/// A container without privilege numbers its devices from 0. This puts the host's numbers into the
/// command's list of visible devices, and reports one that the container lacks.
void useHostsDeviceIds(ShellCommand& command, Findings& findings);

/// The containers in which the files start this runtime, each once.
std::vector<const Node*> containersOf(const Files& files, const Runtime& runtime);

/// Holds their devices, mounts and shared memory against the deployment that was read from them.
void checkContainers(const std::vector<const Node*>& trees, const Deployment& deployment,
                     Findings& findings);

/// Not given unless all have the same.
Text imageOf(const std::vector<const Node*>& trees);

/// What their images and resources suggest, under the spec's keys `engineVersion` and `hardware`.
/// Each value's origin is the text that suggests it.
Node factsSuggestedBy(const std::vector<const Node*>& trees, const RuntimeTraits& runtime);

}  // namespace moeconf::forms
