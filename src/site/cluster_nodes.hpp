#pragma once

#include <map>

#include "document/streamed_yaml.hpp"
#include "site/ascii_buffer.hpp"

// Reads the output of `kubectl get nodes` in JSON or YAML. For a large cluster it is far too big to
// hold as a tree, so it is streamed.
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
  /// The list has more than `kMaxClusterNodes` nodes, and `nodes` is incomplete.
  bool hasTooMany = false;
  std::optional<YamlStreamError> syntaxError;
};

/// Streams JSON or YAML, whichever the file is.
std::optional<YamlStreamError> streamNodeDocument(AsciiBuffer& buffer,
                                                  const YamlScalarAction& action);

ClusterNodes streamClusterNodes(AsciiBuffer& buffer);

/// Pads each number in a name with zeros, so that `npu-2` sorts before `npu-10`. It is empty for a
/// name that cannot be used.
std::string naturalSortKey(std::string_view name);

template <class NodeWithName>
std::vector<const NodeWithName*> inNaturalOrder(const std::vector<NodeWithName>& nodes) {
  std::multimap<std::string, const NodeWithName*> byKey;
  for (const NodeWithName& node : nodes) {
    byKey.emplace(naturalSortKey(node.name), &node);
  }

  std::vector<const NodeWithName*> sorted;
  for (const auto& [key, node] : byKey) {
    sorted.push_back(node);
  }
  return sorted;
}

/// "npu-3 (not ready)".
std::string describeLeftOut(std::string_view name, std::string_view reason);

}  // namespace moeconf
