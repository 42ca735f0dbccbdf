#pragma once

#include "document/node.hpp"
#include "site/ascii_buffer.hpp"

// Reads the output of `kubectl get nodes -o json`. For a large cluster it is far too big to hold as
// a tree, so it is streamed.
namespace moeconf {

/// What an inventory needs of one Kubernetes node. Text that the node does not give is empty.
struct ClusterNode {
  /// The line of its name. Lines count from 0.
  std::size_t line = 0;
  std::string name;
  std::string address;

  /// These two labels are in lower case.
  std::string acceleratorLabel;
  std::string memoryLabel;
  std::string superPod;
  /// The device plugin's `baseDeviceInfos`, which is JSON inside a string.
  std::string deviceInfos;

  Int devices = 0;
  bool isReady = false;
  bool isCordoned = false;
};

struct ClusterNodes {
  std::vector<ClusterNode> nodes;
  /// The list has more than `kMaxValues` nodes, and `nodes` is incomplete.
  bool hasTooMany = false;
  std::optional<std::string> syntaxError;
};

ClusterNodes streamClusterNodes(AsciiBuffer& buffer);

}  // namespace moeconf
