// `kubectl get nodes -o json`. A large cluster's is far too big for a tree, so it is streamed.
#include <map>
#include <sstream>

#include "catalog/hardware_catalog.hpp"
#include "document/json_stream.hpp"
#include "site/inventory.hpp"

namespace moeconf {
namespace {

constexpr std::size_t kMaxListBytes = 256 * kMebibyte;
constexpr std::size_t kChunkBytes = std::size_t{64} * 1024;

/// UTF-8 or UTF-16 (which PowerShell's `>` writes) as ASCII, with a count of lines. All that we
/// read from a node is ASCII, so any other character becomes `?`.
class AsciiBuffer : public std::streambuf {
 public:
  AsciiBuffer(std::string_view head, std::istream& rest) : head_(head), rest_(rest) {
    const bool marked = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
    width_ = marked || holds(head.substr(0, 2), '\0') ? 2 : 1;
    low_ = width_ == 2 && (head[0] == '\xFE' || head[0] == '\0') ? 1 : 0;
    head_.remove_prefix(marked ? 2 : head.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }

  bool overLimit() const { return bytes_ > kMaxListBytes; }
  /// Line ends read so far.
  std::size_t line() {
    line_ += static_cast<std::size_t>(std::count(counted_, gptr(), '\n'));
    counted_ = gptr();
    return line_;
  }

 protected:
  int_type underflow() override {
    line();
    const std::size_t fromHead = head_.copy(chunk_.data(), kChunkBytes);
    head_.remove_prefix(fromHead);
    rest_.read(chunk_.data() + fromHead, static_cast<std::streamsize>(kChunkBytes - fromHead));
    const std::size_t size = fromHead + static_cast<std::size_t>(rest_.gcount());
    bytes_ += size;
    const std::size_t count = overLimit() ? 0 : size / width_;
    char* const text = chunk_.data();
    for (std::size_t i = 0; i < count; ++i) {
      const char c = text[i * width_ + low_];
      const bool ascii = c != '\0' && static_cast<unsigned char>(c) < 0x80 &&
                         (width_ == 1 || text[i * 2 + 1 - low_] == '\0');
      text[i] = ascii ? c : '?';
    }
    setg(text, text, text + count);
    counted_ = text;
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(text[0]);
  }

 private:
  std::string_view head_;
  std::istream& rest_;
  std::string chunk_ = std::string(kChunkBytes, '\0');
  /// Bytes in a code unit, and which of them is the low one.
  std::size_t width_ = 1;
  std::size_t low_ = 0;
  std::size_t bytes_ = 0;
  std::size_t line_ = 0;
  char* counted_ = nullptr;
};

/// What matters of one node.
struct ClusterNode {
  std::size_t line = 0;
  std::string name;
  std::string address;
  std::string accelerator;
  std::string memory;
  std::string superPod;
  std::string deviceInfos;
  Int devices = 0;
  bool ready = false;
  bool cordoned = false;
};

class NodeCollector {
 public:
  std::vector<ClusterNode> nodes;
  bool tooMany = false;

  explicit NodeCollector(AsciiBuffer& buffer) : buffer_(buffer) {}

  void take(const JsonPath& path, const std::string& text) {
    // `kubectl get node NAME` prints one node without the list around it.
    const std::size_t top = !path.empty() && path[0] == "items" ? 2 : 0;
    if (path.size() < top + 2 || tooMany) {
      return;
    }
    const std::string& section = path[top];
    const std::string& field = path[top + 1];
    const std::string& leaf = path.back();
    const std::size_t depth = path.size() - top;
    if (top == 0 && !item_.empty()) {
      return;
    }
    if (nodes.empty() || (top == 2 && path[1] != item_)) {
      start(top == 2 ? path[1] : "");
    }
    ClusterNode& node = nodes.back();
    if (depth == 2 && section == "metadata" && field == "name") {
      node.name = text;
      node.line = buffer_.line();
    } else if (depth == 2 && section == "spec" && field == "unschedulable") {
      node.cordoned = text == "true";
    } else if (depth == 3 && section == "metadata") {
      if (leaf == "accelerator-type") {
        node.accelerator = lower(text);
      }
      if (leaf == "mind-cluster/npu-chip-memory") {
        node.memory = lower(text);
      }
      if (leaf == "superPodID") {
        node.superPod = text;
      }
      if (leaf == "baseDeviceInfos") {
        node.deviceInfos = text;
      }
    } else if (depth == 3 && section == "status" && field == "allocatable") {
      if (leaf == "huawei.com/Ascend910") {
        node.devices = parseInteger(text).value_or(0);
      }
    } else if (depth == 4 && section == "status" && oneOf(field, {"addresses", "conditions"})) {
      takePairMember(field + path[top + 2], leaf, text);
    }
  }

 private:
  void start(const std::string& item) {
    item_ = item;
    pair_.clear();
    nodes.push_back({buffer_.line()});
    tooMany = nodes.size() > kMaxValues;
  }

  /// Addresses and conditions are pairs of a type and a value, which come in either order.
  void takePairMember(const std::string& pair, const std::string& key, const std::string& text) {
    if (std::exchange(pair_, pair) != pair) {
      type_ = value_ = "";
    }
    if (key == "type") {
      type_ = text;
    }
    if (key == "address" || key == "status") {
      value_ = text;
    }
    if (type_ == "InternalIP" && nodes.back().address.empty()) {
      nodes.back().address = value_;
    }
    if (type_ == "Ready") {
      nodes.back().ready = value_ == "True";
    }
  }

  AsciiBuffer& buffer_;
  std::string item_;
  std::string pair_;
  std::string type_;
  std::string value_;
};

/// `npu-2` before `npu-10`.
std::string naturalKey(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits > 0) {
      key += formatted("{:0>20}", name.substr(0, digits));
    }
    key += name.substr(digits, 1);
    name.remove_prefix(std::min(digits + 1, name.size()));
  }
  return key;
}

/// By the node's labels. Null if they name no hardware that we know.
const Hardware* hardwareOf(const ClusterNode& node) {
  const Hardware* found = nullptr;
  for (const Hardware* kind : hardwareKinds()) {
    const HardwareLabels& labels = kind->labels;
    const bool ofOtherFamily = found != nullptr && found->family != kind->family;
    if (ofOtherFamily || !contains(node.accelerator, labels.nodeAccelerator)) {
      continue;
    }
    if (!labels.nodeMemory || node.memory.starts_with(*labels.nodeMemory)) {
      found = kind;
    }
  }
  return found;
}

/// Without a memory label, a node tells only its generation.
std::string hardwareNameOf(const Hardware* hardware) {
  if (hardware == nullptr) {
    return {};
  }
  return hardware->labels.nodeMemory ? hardware->name : hardware->generation;
}

struct Devices {
  std::vector<Text> addresses;
  std::vector<Text> superIds;
};

/// From the device plugin's `{"Ascend910-0": {"IP": ..., "SuperDeviceID": ...}}`. Nothing if it is
/// broken or lacks a device.
std::optional<Devices> devicesOf(const ClusterNode& node, const Origin& origin) {
  if (node.deviceInfos.empty()) {
    return Devices();
  }
  std::map<Int, std::pair<std::string, std::string>> byId;
  std::istringstream stream(node.deviceInfos);
  const auto failure = streamJson(stream, [&](const JsonPath& path, const std::string& text) {
    if (path.size() != 2 || byId.size() > kMaxHostDevices) {
      return;
    }
    auto& [address, superId] =
        byId[parseInteger(path[0].substr(path[0].rfind('-') + 1)).value_or(-1)];
    if (path[1] == "IP") {
      address = text;
    }
    if (path[1] == "SuperDeviceID") {
      superId = text;
    }
  });
  if (failure) {
    return std::nullopt;
  }
  Devices devices;
  std::set<std::string> superIds;
  for (const auto& [id, device] : byId) {
    if (id != std::ssize(devices.addresses)) {
      return std::nullopt;
    }
    devices.addresses.emplace_back(device.first, origin);
    devices.superIds.emplace_back(device.second, origin);
    superIds.insert(device.second);
  }
  // Outside a super pod, every device has the same stand-in.
  if (superIds.size() < byId.size()) {
    devices.superIds.clear();
  }
  return devices;
}

/// Empty for a node that can serve.
std::string_view whyUnusable(const ClusterNode& node) {
  if (node.devices <= 0) {
    return "no NPUs";
  }
  if (!node.ready) {
    return "not ready";
  }
  return node.cordoned ? "cordoned" : "";
}

void addNodes(Inventory& inventory, const std::vector<ClusterNode>& nodes) {
  std::multimap<std::string, const ClusterNode*> byName;
  for (const ClusterNode& node : nodes) {
    byName.emplace(isSafeName(node.name) ? naturalKey(node.name) : "", &node);
  }
  Strings leftOut;
  for (const auto& [order, node] : byName) {
    if (inventory.hopeless()) {
      return;
    }
    const Origin origin =
        Origin::in(inventory.source(), std::min(node->line, inventory.text().size() - 1));
    const auto devices = devicesOf(*node, origin);
    if (const std::string_view why = whyUnusable(*node); !why.empty() || !devices) {
      leftOut.push_back(formatted("{} ({})", isSafeName(node->name) ? node->name : "a node",
                                  why.empty() ? "incomplete baseDeviceInfos" : why));
      continue;
    }
    Node entry = Node::object();
    const auto set = [&](HostKey key, std::string_view text) {
      entry.set(nameOf(key), inventory.value(key, text, origin));
    };
    const Hardware* hardware = hardwareOf(*node);
    set(HostKey::Name, node->name);
    set(HostKey::Address, node->address);
    set(HostKey::Hardware, hardwareNameOf(hardware));
    set(HostKey::Devices, std::to_string(node->devices));
    entry.set("deviceIps", inventory.list(HostKey::DeviceIps, devices->addresses));
    if (hardware == nullptr || hardware->superPods) {
      entry.set("superDeviceIds", inventory.list(HostKey::SuperDeviceIds, devices->superIds));
      // A negative id means no super pod.
      if (allDigits(node->superPod)) {
        set(HostKey::SuperPod, node->superPod);
      }
    }
    inventory.add(std::move(entry), origin);
  }
  if (!leftOut.empty()) {
    inventory.findings().add("unused-hosts", {Origin::in(inventory.source(), 0)},
                             "left out: " + listed(leftOut, "and"));
  }
}

}  // namespace

bool looksLikeNodeList(std::string_view head) {
  std::istringstream nothing;
  AsciiBuffer buffer(head.substr(0, kChunkBytes), nothing);
  std::istream stream(&buffer);
  bool kubernetes = false;
  bool other = false;
  streamJson(stream, [&](const JsonPath& path, const std::string& /*text*/) {
    if (path.empty()) {
      return;
    }
    kubernetes = kubernetes || oneOf(path[0], {"apiVersion", "items", "metadata"});
    other = other || oneOf(path[0], {"hosts", "server_list"});
  });
  return kubernetes && !other;
}

Node readNodeList(const std::string& path, std::string_view head, std::istream& rest,
                  Findings& findings) {
  constexpr std::size_t kMostLines = 16 * kMebibyte;
  AsciiBuffer buffer(head, rest);
  std::istream stream(&buffer);
  NodeCollector collector(buffer);
  const auto failure = streamJson(
      stream, [&](const JsonPath& at, const std::string& text) { collector.take(at, text); });

  // The text is gone; line ends alone stand in for it, so that an offset is a line.
  const std::size_t lastLine = std::min(buffer.line(), kMostLines);
  const auto source = std::make_shared<Source>(path == "-" ? "<stdin>" : path,
                                               std::string(lastLine + 1, '\n'), Storage{});
  source->markAsHoldingPasswords();
  Inventory inventory(source, findings);
  if (buffer.overLimit() || collector.tooMany) {
    findings
        .add("limit", {Origin::in(source, 0)},
             "the node list is larger than the limit of 256 MiB or 100,000 nodes")
        .help(
            "select the NPU nodes, as with kubectl get nodes -l accelerator=huawei-Ascend910 -o "
            "json");
  } else if (failure) {
    findings.add("syntax", {Origin::in(source, lastLine)}, *failure);
  } else {
    std::erase_if(collector.nodes,
                  [](const ClusterNode& node) { return node.name.empty() && node.devices == 0; });
    addNodes(inventory, collector.nodes);
  }
  return inventory.finish();
}

}  // namespace moeconf
