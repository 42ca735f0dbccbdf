#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

/// How other tools name a kind of hardware.
struct HardwareLabels {
  /// The `hardware_type` of the vendor's Kubernetes deploy scripts, if they have one for it.
  std::optional<std::string> deployScript;
  /// Part of the tag of an image that was built for it, in lower case.
  std::string imageTag;
  /// Part of a Kubernetes node's accelerator label, in lower case.
  std::optional<std::string> nodeAccelerator;
  /// The start of that node's memory label, where only the memory tells two kinds apart.
  std::optional<std::string> nodeMemory;
};

/// How MindCluster's scheduler knows one form of a kind of node.
struct NodeClass {
  /// The node's label `accelerator-type`.
  std::string type;
  std::string schedulePolicy;
};

/// One kind of node, from configs/hardware.json. Code asks for a capability, and never for a name.
/// Figures are per logical device; some cards hold two.
struct Hardware {
  std::string name;
  /// The name under which presets list it: a variant shares its family's.
  std::string family;
  /// The family's short name, which the vendor's manuals use. A runtime's defaults go by it.
  std::string generation;
  /// Set for an entry that differs from another only in the rates of one chip.
  std::optional<std::string> chip;

  Int devicesPerNode = 0;
  /// A few hosts have more devices than is usual.
  Int mostDevicesPerNode = 0;
  /// The devices can compute in FP8.
  bool fp8 = false;
  /// Nodes can be joined into super pods, in which each device has a super device id.
  bool superPods = false;
  /// The links between nodes are fast enough to send tokens to the experts all-to-all.
  bool fastAllToAll = false;

  /// With a device's id after it, this is that device's file.
  std::string deviceFilePrefix;
  /// The device files that every process needs, whichever devices it uses.
  Strings driverFiles;
  /// A container gets the devices of one card together.
  Int devicesPerCard = 0;
  /// What a container needs of its host, beyond the runtime's `driverMounts`.
  Strings driverMounts;
  /// What it needs too if the devices talk to those of other instances or hosts.
  Strings networkMounts;
  HardwareLabels labels;
  /// The name under which a pod asks for its devices.
  std::string clusterResource;
  /// Nothing where that is not known.
  std::optional<NodeClass> nodeClass;
  std::optional<NodeClass> superPodClass;

  // These are null in the file and 0 here if they have not been published.

  /// What the engine sees, which is about 3 GiB less than the nominal size.
  double visibleBytes = 0;
  double memoryBytesPerSecond = 0;
  double bf16OpsPerSecond = 0;
  double int8OpsPerSecond = 0;
  double linkInNodeBytesPerSecond = 0;
  double linkBetweenNodesBytesPerSecond = 0;

  bool canBeSized() const { return visibleBytes > 0; }
};

}  // namespace moeconf
