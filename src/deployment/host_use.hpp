#pragma once

#include <map>

#include "deployment/fact.hpp"

// One host's part of a launch plan, as it was read back from the files. So it follows a patch, and
// a user's own scripts have one too.
namespace moeconf {

/// Consecutive ports that something listens on.
struct PortUse {
  Int first = 0;
  Int count = 1;
  /// What listens, for messages.
  std::string use;
  Origin origin;
  /// The address that they are bound to. Empty for the host's own.
  std::string address;
  bool isOfProxy = false;
  /// Whether they are opened depends on more than the files tell.
  bool mayStayUnused = false;

  Int last() const { return first + count - 1; }
};

/// A host's folder that the processes must see.
struct Mount {
  std::string hostPath;
  std::string containerPath;
  bool isReadOnly = false;
  Origin origin;
  /// The folder is made if the host lacks it.
  bool isCreated = false;
};

/// What a runtime demands of a file's owner and mode.
struct AccessRule {
  static constexpr unsigned kAnyMode = 0777;

  unsigned loosestMode = kAnyMode;
  bool mustBeOwn = false;
  bool refusesLink = false;
};

/// A file that a host's servers open.
struct NeededFile {
  enum class IfMissing { Fails, IsInDoubt, IsPassedOver };

  /// As the servers see it. A `*` stands for any part of a name. A relative path lies below the
  /// runtime's install folder.
  std::string path;
  /// What it is, for messages.
  std::string_view use;
  AccessRule forUser;
  AccessRule forRoot;
  IfMissing ifMissing = IfMissing::Fails;
};

/// Where a runtime may be installed.
struct InstallFolders {
  /// The variables that name the folder.
  Strings variables;
  /// As `NeededFile::path`.
  Strings paths;
};

/// What a launcher's container takes of its host.
struct ContainerUse {
  /// Empty if a cluster chooses the devices.
  std::vector<Text> deviceFiles;
  std::vector<Mount> mounts;
  bool usesHostsSharedMemory = false;
};

/// Adds a value that is given, unless the list has it.
inline void addOnce(std::vector<Text>& list, Text value) {
  if (value.given() && std::ranges::count(list, value.value, &Text::value) == 0) {
    list.push_back(std::move(value));
  }
}

/// What a deployment's files take of one host, as far as they tell.
struct HostUse {
  /// A server in a container that a user wrote.
  struct Contained {
    /// As `Site::container`.
    std::shared_ptr<const Node> container;
    /// Not given if it names its devices.
    Count devices;
    Text weights;
  };

  /// Empty if it is not known.
  std::string address;
  /// The network interfaces that are to have the address. None is listed twice.
  std::vector<Text> interfaces;
  /// In the form of HCCL_SOCKET_IFNAME, which may give a prefix or the names to avoid. Not given
  /// where HCCL does not use it.
  Text interfacePattern;
  /// Further addresses that the servers listen on, or give to their peers.
  std::vector<Text> otherAddresses;
  /// A user's script starts them in a container, or on a host that it does not identify.
  bool runsElsewhere = false;
  /// The folder of the host's files.
  std::string folder;
  std::vector<PortUse> ports;
  /// The ports on which its servers answer health checks. Nothing if one of them is not known.
  std::optional<std::vector<Int>> healthPorts;
  std::vector<Count> devices;
  /// From a rank table, by physical device id.
  std::map<Int, Text> deviceAddresses;
  /// Below this size of /dev/shm, the runtime does not start.
  Int sharedMemoryBytes = 0;

  /// As the servers see them. None is listed twice.
  std::vector<Text> weightFolders;
  /// Besides those that its roles need on any host.
  std::vector<NeededFile> files;
  InstallFolders installFolders;

  /// Nothing unless a launcher puts the servers into a container.
  std::optional<ContainerUse> container;
  std::vector<Contained> contained;
};

}  // namespace moeconf
