#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

inline constexpr Int kBytesPerMebibyte = Int{1} << 20U;
inline constexpr Int kBytesPerGibibyte = Int{1} << 30U;

/// The spec's `container`, or what a launcher's files say about their containers.
struct ContainerSettings {
  /// As a size with a unit.
  Text sharedMemory;
  Switch privileged;

  /// What the names of the containers start with. Only files tell this; a spec has its `name`.
  Text namePrefix;
  /// The paths inside the servers' containers at which something is mounted.
  Strings mountPoints;
};

/// The spec's `kubernetes`.
struct ClusterSettings {
  Text resourceName;
  Text scheduler;
  Switch hostNetwork;
  Switch superPod;
  Node nodeSelector;

  /// From a manifest: each `fromSecret`, under the variable through which the scripts get it.
  Node secrets;
};

/// Reads a whole number of MiB, GiB or TiB in any usual spelling: `512m`, `64g`, `64Gi`, `64GB`.
std::optional<Int> parseMemorySize(std::string_view text);

/// `64g` or `512m`.
std::string memorySizeText(Int bytes);

}  // namespace moeconf
