// The nodes of a Kubernetes cluster as an inventory: which can serve, and what their entries hold.
#include <map>
#include <set>
#include <sstream>

#include "catalog/hardware_catalog.hpp"
#include "document/json_stream.hpp"
#include "document/reader.hpp"
#include "site/address.hpp"
#include "site/cluster_nodes.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

constexpr std::size_t kMaxNodeListBytes = kMaxNodeListMebibytes * kMebibyte;

bool hasLabels(const ClusterNode& node, const HardwareLabels& labels) {
  const bool memoryMatches = !labels.nodeMemory || node.memoryLabel.starts_with(*labels.nodeMemory);
  return memoryMatches && labels.nodeAccelerator &&
         contains(node.acceleratorLabel, *labels.nodeAccelerator);
}

/// The first family that matches the node's labels wins. Within it, the last match wins, because a
/// variant is listed after its family's first entry. Null if nothing matches.
const Hardware* hardwareOfNode(const ClusterNode& node) {
  const Hardware* found = nullptr;
  for (const Hardware* kind : hardwareKinds()) {
    const bool isOfOtherFamily = found != nullptr && found->family != kind->family;
    if (!isOfOtherFamily && hasLabels(node, kind->labels)) {
      found = kind;
    }
  }
  return found;
}

struct DeviceInfo {
  std::string address;
  std::string superDeviceId;
};

/// Parses the device plugin's `{"Ascend910-0": {"IP": ..., "SuperDeviceID": ...}}`. The result is
/// in the order of the device ids. It is nothing if the text is broken or leaves out a device.
std::optional<std::vector<DeviceInfo>> parseDeviceInfos(const std::string& text) {
  if (text.empty()) {
    return std::vector<DeviceInfo>();
  }

  std::map<Int, DeviceInfo> byId;
  bool hasInvalidId = false;
  const auto take = [&](const JsonPath& path, const std::string& value) {
    const bool isDeviceMember = path.size() == 2;
    if (!isDeviceMember || byId.size() > kMaxHostDevices) {
      return;
    }

    const std::string& deviceName = path.front();
    const auto id = parseInteger(deviceName.substr(deviceName.rfind('-') + 1));
    if (!id) {
      hasInvalidId = true;
      return;
    }

    DeviceInfo& device = byId[*id];
    if (path.back() == "IP") {
      device.address = value;
    } else if (path.back() == "SuperDeviceID") {
      device.superDeviceId = value;
    }
  };

  std::istringstream stream(text);
  const auto syntaxError = streamJson(stream, take);
  if (syntaxError || hasInvalidId) {
    return std::nullopt;
  }

  std::vector<DeviceInfo> devices;
  for (auto& [id, device] : byId) {
    if (id != std::ssize(devices)) {
      return std::nullopt;
    }
    devices.push_back(std::move(device));
  }
  return devices;
}

/// Outside a super pod, the device plugin gives every device the same super device id.
bool hasDistinctSuperDeviceIds(const std::vector<DeviceInfo>& devices) {
  std::set<std::string_view> ids;
  for (const DeviceInfo& device : devices) {
    ids.insert(device.superDeviceId);
  }
  return ids.size() == devices.size();
}

std::optional<std::string_view> whyNodeCannotServe(const ClusterNode& node) {
  if (node.devices <= 0) {
    return "no NPUs";
  }
  if (!node.isReady) {
    return "not ready";
  }
  if (node.isCordoned) {
    return "cordoned";
  }
  return std::nullopt;
}

void addClusterNode(Inventory& inventory, const ClusterNode& node,
                    const std::vector<DeviceInfo>& devices) {
  // The source has one byte for each line. See `sourceOfLines`.
  const std::size_t offset = std::min(node.line, inventory.text().size() - 1);
  const Origin origin = Origin::in(inventory.source(), offset);

  Node entry = Node::object();
  const auto setValue = [&](HostKey key, std::string_view text) {
    entry.set(nameOf(key), inventory.value(key, text, origin));
  };
  const auto setList = [&](HostKey key, std::string DeviceInfo::*member) {
    std::vector<Text> items;
    for (const DeviceInfo& device : devices) {
      items.emplace_back(device.*member, origin);
    }
    entry.set(nameOf(key), inventory.list(key, items));
  };

  const Hardware* hardware = hardwareOfNode(node);
  setValue(HostKey::Name, node.name);
  setValue(HostKey::Address, node.address);
  if (hardware != nullptr) {
    setValue(HostKey::Hardware, hardware->name);
  }
  setValue(HostKey::Devices, std::to_string(node.devices));
  setList(HostKey::DeviceIps, &DeviceInfo::address);

  const bool mayBeInSuperPod = hardware == nullptr || hardware->superPods;
  if (mayBeInSuperPod && hasDistinctSuperDeviceIds(devices)) {
    setList(HostKey::SuperDeviceIds, &DeviceInfo::superDeviceId);
  }
  // A node outside a super pod has a negative id.
  if (mayBeInSuperPod && allDigits(node.superPod)) {
    setValue(HostKey::SuperPod, node.superPod);
  }

  inventory.add(std::move(entry), origin);
}

void addServingNodes(Inventory& inventory, const std::vector<ClusterNode>& nodes) {
  Strings leftOut;
  for (const ClusterNode* node : inNaturalOrder(nodes)) {
    if (inventory.shouldStop()) {
      return;
    }

    if (const auto reason = whyNodeCannotServe(*node)) {
      leftOut.push_back(describeLeftOut(node->name, *reason));
    } else if (const auto devices = parseDeviceInfos(node->deviceInfos)) {
      addClusterNode(inventory, *node, *devices);
    } else {
      leftOut.push_back(describeLeftOut(node->name, "incomplete baseDeviceInfos"));
    }
  }

  if (!leftOut.empty()) {
    inventory.report("unused-hosts", Origin::in(inventory.source(), 0),
                     "left out: " + listed(leftOut, "and"));
  }
}

/// A streamed file's text is not kept. This source holds only line ends, so the offset of an origin
/// is the number of its line.
SourcePtr sourceOfLines(const std::string& path, std::size_t lineCount) {
  const std::string name = path == "-" ? "<stdin>" : path;
  const auto source = std::make_shared<Source>(name, std::string(lineCount, '\n'), Storage{});
  source->markAsHoldingPasswords();
  return source;
}

}  // namespace

bool looksLikeNodeList(std::string_view head) {
  // The first chunk is enough to tell.
  std::istringstream nothingMore;
  AsciiBuffer buffer(head.substr(0, AsciiBuffer::kChunkBytes), nothingMore, kMaxNodeListBytes);
  if (!containsAny(buffer.upcoming(), {"apiVersion", "items", "metadata"})) {
    return false;
  }

  bool hasKubernetesKey = false;
  bool hasKeyOfOtherForm = false;
  const auto noteTopKey = [&](const JsonPath& path, const std::string& /*text*/,
                              std::size_t /*line*/) {
    if (path.empty()) {
      return;
    }

    // An Ansible group may have any name.
    const bool isInGroup = path.size() > 1 && oneOf(path[1], {"hosts", "children", "hostvars"});
    if (isInGroup || oneOf(path.front(), {"hosts", "server_list"})) {
      hasKeyOfOtherForm = true;
    } else if (oneOf(path.front(), {"apiVersion", "items", "metadata"})) {
      hasKubernetesKey = true;
    }
  };

  // The chunk may end in the middle, so a syntax error means nothing.
  streamNodeDocument(buffer, noteTopKey);
  return hasKubernetesKey && !hasKeyOfOtherForm;
}

bool showsClusterNodes(std::string_view head) {
  if (!looksLikeNodeList(head)) {
    return false;
  }

  std::istringstream nothingMore;
  AsciiBuffer buffer(head.substr(0, AsciiBuffer::kChunkBytes), nothingMore, kMaxNodeListBytes);
  const auto hasAddress = [](const ClusterNode& node) { return !node.address.empty(); };
  return std::ranges::any_of(streamClusterNodes(buffer).nodes, hasAddress);
}

Node readNodeList(const std::string& path, std::string_view head, std::istream& rest,
                  const Reader& reader, Findings& findings) {
  // This bounds the memory that the source takes. Later lines are reported as this one.
  constexpr std::size_t kLastCountedLine = 16 * kMebibyte;

  AsciiBuffer buffer(head, rest, kMaxNodeListBytes);
  const ClusterNodes cluster = streamClusterNodes(buffer);
  const std::size_t lastLine = std::min(buffer.lineEndsRead(), kLastCountedLine);

  Inventory inventory(sourceOfLines(path, lastLine + 1), reader, findings);
  if (buffer.isOverLimit() || cluster.hasTooMany) {
    inventory
        .report("limit", Origin::in(inventory.source(), 0),
                formatted("the node list is above the limit of {} MiB, {} nodes, or {} MiB for one "
                          "YAML value",
                          kMaxNodeListMebibytes, kMaxClusterNodes, kMaxNodeListValueMebibytes))
        .help(
            "select the NPU nodes, as with "
            "kubectl get nodes -l accelerator=huawei-Ascend910 -o json");
  } else if (cluster.syntaxError) {
    inventory.report("syntax",
                     Origin::in(inventory.source(), std::min(cluster.syntaxError->line, lastLine)),
                     cluster.syntaxError->message);
  } else {
    addServingNodes(inventory, cluster.nodes);
  }
  return inventory.finish();
}

}  // namespace moeconf
