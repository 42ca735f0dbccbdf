#include "site/cluster_nodes.hpp"

#include <span>

#include "site/address.hpp"
#include "site/site_limits.hpp"

namespace moeconf {
namespace {

/// The keys from a node's object down to one of its values.
using NodePath = std::span<const std::string>;

/// In a pattern, `*` matches any key or index.
bool pathMatches(NodePath path, Words pattern) {
  const auto keyMatches = [](std::string_view key, std::string_view wanted) {
    return wanted == "*" || key == wanted;
  };
  return std::ranges::equal(path, pattern, keyMatches);
}

/// An item of `status.addresses` or `status.conditions`. Its members may come in either order.
struct StatusItem {
  std::string list;
  std::string index;
  std::string type;
  std::string value;
};

class NodeCollector {
 public:
  /// Receives each scalar of the file.
  void take(const JsonPath& path, const std::string& text, std::size_t line) {
    line_ = line;

    // A value in a list is at `items`, an index, and then the path inside its node.
    constexpr std::size_t kListKeys = 2;
    // All that is read lies at least inside `metadata`, `spec` or `status`.
    constexpr std::size_t kShortestNodePath = 2;

    const bool isInList = !path.empty() && path.front() == "items";
    const std::size_t keysAboveNode = isInList ? kListKeys : 0;
    if (result_.hasTooMany || path.size() < keysAboveNode + kShortestNodePath) {
      return;
    }

    // `kubectl get node NAME` prints one node without a list around it. But after a list's items,
    // such a value is the list's own metadata.
    if (!isInList && itemIndex_) {
      return;
    }
    if (isInList && path[1] != itemIndex_) {
      itemIndex_ = path[1];
      startNode();
    } else if (result_.nodes.empty()) {
      startNode();
    }

    takeNodeValue(NodePath(path).subspan(keysAboveNode), text);
  }

  ClusterNodes finish() {
    // The list's own metadata, if it comes before the items, has started an empty node.
    const auto isEmpty = [](const ClusterNode& node) {
      return node.name.empty() && node.devices == 0;
    };
    std::erase_if(result_.nodes, isEmpty);
    return std::move(result_);
  }

 private:
  void startNode() {
    result_.nodes.push_back({.line = line_});
    result_.hasTooMany = result_.nodes.size() > kMaxClusterNodes;
    statusItem_ = {};
  }

  void takeNodeValue(NodePath path, const std::string& text) {
    ClusterNode& node = result_.nodes.back();

    if (pathMatches(path, {"metadata", "name"})) {
      node.name = text;
      node.line = line_;
    } else if (pathMatches(path, {"metadata", "*", "*"})) {
      takeLabelOrAnnotation(node, path.back(), text);
    } else if (pathMatches(path, {"spec", "unschedulable"})) {
      node.isCordoned = text == "true";
    } else if (pathMatches(path, {"status", "allocatable", "huawei.com/Ascend910"})) {
      node.devices = parseInteger(text).value_or(0);
    } else if (pathMatches(path, {"status", "addresses", "*", "*"}) ||
               pathMatches(path, {"status", "conditions", "*", "*"})) {
      startStatusItem(path[1], path[2]);
      takeStatusMember(node, path.back(), text);
    }
  }

  static void takeLabelOrAnnotation(ClusterNode& node, std::string_view key,
                                    const std::string& text) {
    if (key == "accelerator-type") {
      node.acceleratorLabel = lower(text);
    } else if (key == "mind-cluster/npu-chip-memory") {
      node.memoryLabel = lower(text);
    } else if (key == "superPodID") {
      node.superPod = text;
    } else if (key == "baseDeviceInfos") {
      node.deviceInfos = text;
    }
  }

  void startStatusItem(const std::string& list, const std::string& index) {
    const bool isStarted = statusItem_.list == list && statusItem_.index == index;
    if (!isStarted) {
      statusItem_ = {.list = list, .index = index};
    }
  }

  void takeStatusMember(ClusterNode& node, std::string_view key, const std::string& text) {
    if (key == "type") {
      statusItem_.type = text;
    } else if (key == "address" || key == "status") {
      statusItem_.value = text;
    }

    if (statusItem_.type == "InternalIP" && node.address.empty()) {
      node.address = statusItem_.value;
    } else if (statusItem_.type == "Ready") {
      node.isReady = statusItem_.value == "True";
    }
  }

  std::size_t line_ = 0;
  ClusterNodes result_;
  /// The index in `items` of the node that is being read.
  std::optional<std::string> itemIndex_;
  StatusItem statusItem_;
};

}  // namespace

std::optional<YamlStreamError> streamNodeDocument(AsciiBuffer& buffer,
                                                  const YamlScalarAction& action) {
  std::istream stream(&buffer);
  if (trim(buffer.upcoming()).starts_with('{')) {
    const auto error = streamJson(stream, [&](const JsonPath& path, const std::string& text) {
      action(path, text, buffer.lineEndsRead());
    });
    if (!error) {
      return std::nullopt;
    }
    return YamlStreamError{*error, buffer.lineEndsRead()};
  }

  // The YAML parser keeps all that it has read since its last value, at many times the size.
  constexpr std::size_t kLongestStretch = kMaxNodeListValueMebibytes * kMebibyte;
  buffer.limitStretch(kLongestStretch);
  return streamYaml(stream, [&](const JsonPath& path, const std::string& text, std::size_t line) {
    buffer.limitStretch(kLongestStretch);
    action(path, text, line);
  });
}

ClusterNodes streamClusterNodes(AsciiBuffer& buffer) {
  NodeCollector collector;
  auto syntaxError =
      streamNodeDocument(buffer, [&](const JsonPath& path, const std::string& text,
                                     std::size_t line) { collector.take(path, text, line); });

  ClusterNodes result = collector.finish();
  result.syntaxError = std::move(syntaxError);
  return result;
}

std::string naturalSortKey(std::string_view name) {
  // The digits of the largest 64-bit number.
  constexpr int kNumberWidth = 20;

  if (!isSafeName(name)) {
    return {};
  }

  std::string key;
  while (!name.empty()) {
    const std::string_view digits = name.substr(0, name.find_first_not_of("0123456789"));
    if (digits.empty()) {
      key += name.front();
      name.remove_prefix(1);
    } else {
      key += formatted("{:0>{}}", digits, kNumberWidth);
      name.remove_prefix(digits.size());
    }
  }
  return key;
}

std::string describeLeftOut(std::string_view name, std::string_view reason) {
  return formatted("{} ({})", isSafeName(name) ? name : "a node", reason);
}

}  // namespace moeconf
