#pragma once

#include "deployment/host_use.hpp"
#include "preflight/machine.hpp"

// From the paths that the servers see to those of the host. A `*` stands for any part of a name.
namespace moeconf::preflight {

/// Nothing for a path in a container that none of the host's folders is mounted at.
std::optional<std::string> pathOnHost(std::string_view path, const HostUse& use);

/// The path with its links followed as a server would follow them: in a container, they lead to
/// that container's paths.
std::string resolvedForServer(std::string_view path, const HostUse& use, const Machine& machine);

/// The paths that the pattern stands for. A part without a `*` need not exist.
Strings pathsMatching(std::string_view pattern, const Machine& machine);

}  // namespace moeconf::preflight
