#pragma once

#include "launchers/containers/container.hpp"

// The rules on what a container gives its servers, and on values that several formats have.
namespace moeconf::containers {

/// A container's start script and the files beside it.
using HostFolder = std::vector<File*>;

/// A privileged container sees all the host's devices. A container runtime for the devices may
/// bring them too.
bool getsOnlyNamedDevices(const Container& container);

void containerDevicesOfDriver(const Container& container, const Hardware& hardware,
                              Findings& findings);
void sharedMemory(const Container& container, const HostUse& use, Findings& findings);

/// Puts the host's ids back into a list of visible devices, and reports a position for which the
/// container has no device.
void restoreDeviceList(const Container& container, Node& list, Findings& findings);
/// The same for each list in the folder.
void restoreDeviceIds(const Container& container, const HostFolder& files, Findings& findings);

/// `use` is null if the runtime read nothing from the folder. `hardware` is null if it is not
/// known.
void checkContainer(const Container& container, const HostFolder& files, const HostUse* use,
                    const Hardware* hardware, Findings& findings);

/// `choices` has the allowed texts by a pattern for `pointersMatching`. A choice may be followed by
/// a colon and a count.
void checkChoices(const Node& tree, const Node& choices, Findings& findings);

/// Reads a size of memory. It is unknown after an error.
Count readMemorySize(const Node& size, Findings& findings);

/// The host's file in `HOST[:CONTAINER][:RIGHTS]`.
Text readDeviceFile(const Node& mapping, Findings& findings);

/// `HOST:CONTAINER[:OPTIONS]`, for which Docker makes a folder that the host lacks.
Mount readShortMount(const Node& mount);

/// For a container on a host.
struct HostContainerForm {
  const Node& network;
  const Node& publishedPorts;
  const Node& command;
};

void checkHostContainer(const Container& container, const HostContainerForm& form,
                        Findings& findings);

}  // namespace moeconf::containers
