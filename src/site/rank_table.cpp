// An HCCL rank table of version 1.0 or 1.2, as an inventory.
#include <map>

#include "site/address.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

struct ServerDevices {
  /// Both lists are in the order of the device ids.
  std::vector<Text> addresses;
  std::vector<Text> superDeviceIds;
  Int lowestRank = 0;
};

/// A missing member is empty text, and an error about it points at the device.
Text deviceMember(const Node& device, std::string_view key) {
  const Node& value = device[key];
  if (!value.present()) {
    return {"", device.origin};
  }
  return {value.text(), value.origin};
}

std::optional<ServerDevices> readServerDevices(Inventory& inventory, const Node& server) {
  const Node& list = server["device"];
  if (list.size() == 0) {
    inventory.report("host-devices", server.origin, "this server has no device list");
    return std::nullopt;
  }

  std::vector<Text> addresses(list.size());
  std::vector<Text> superDeviceIds(list.size());
  std::vector<Int> ranks;
  for (const Node& device : list) {
    const auto rank = parseInteger(device["rank_id"].text());
    if (!rank) {
      inventory.report("host-devices", device.origin,
                       "this device has no whole number as its rank_id");
      return std::nullopt;
    }

    const auto id = parseDeviceId(device["device_id"].text(), list.size());
    if (!id || addresses[*id].given()) {
      inventory.report(
          "host-devices", device.origin,
          "this server's device_id values must count from 0, each once and without a gap");
      return std::nullopt;
    }

    addresses[*id] = deviceMember(device, "device_ip");
    superDeviceIds[*id] = deviceMember(device, "super_device_id");
    ranks.push_back(*rank);
  }
  return ServerDevices{std::move(addresses), std::move(superDeviceIds), std::ranges::min(ranks)};
}

Node serverAddress(Inventory& inventory, const Node& server) {
  // `server_id` may be a name. `container_ip` comes after it, because a container's address changes
  // when the container is made again.
  for (const std::string_view key : {"host_ip", "server_id", "container_ip", "host_nic_ip"}) {
    const Node& value = server[key];
    if (isIpAddress(value.text()) && !isFiller(value.text())) {
      return inventory.value(HostKey::Address, value);
    }
  }
  return {};
}

Node serverEntry(Inventory& inventory, const Node& server, const ServerDevices& devices) {
  Node entry = Node::object();
  entry.origin = server.origin;

  const Node& id = server["server_id"];
  if (isSafeName(id.text())) {
    entry.set(nameOf(HostKey::Name), inventory.value(HostKey::Name, id));
  }
  entry.set(nameOf(HostKey::Address), serverAddress(inventory, server));
  entry.set(nameOf(HostKey::DeviceIps), inventory.list(HostKey::DeviceIps, devices.addresses));
  entry.set(nameOf(HostKey::SuperDeviceIds),
            inventory.list(HostKey::SuperDeviceIds, devices.superDeviceIds));
  return entry;
}

std::map<std::string, Node> superPodByServerId(Inventory& inventory, const Node& table) {
  std::map<std::string, Node> pods;
  for (const Node& pod : table["super_pod_list"]) {
    const Node podId = inventory.value(HostKey::SuperPod, pod["super_pod_id"]);

    for (const Node& server : pod["server_list"]) {
      const auto [first, isNew] = pods.emplace(server["server_id"].text(), podId);
      if (!isNew && !equal(first->second, podId)) {
        inventory.report("invalid-value", server.origin, "this server is in two super pods");
      }
    }
  }
  return pods;
}

void checkServerCount(Inventory& inventory, const Node& table) {
  const Node& declared = table["server_count"];
  const Int actual = std::ssize(table["server_list"]);
  if (!declared.present() || parseInteger(declared.text()) == actual) {
    return;
  }

  inventory.report(
      "host-count", declared.origin,
      formatted("server_count does not match the {} in server_list", counted(actual, "server")));
}

}  // namespace

void readRankTable(Inventory& inventory, const Node& table) {
  checkServerCount(inventory, table);
  std::map<std::string, Node> superPods = superPodByServerId(inventory, table);

  // The hosts take the order of their ranks, which need not be the order in the file.
  std::map<Int, Node> entryByRank;
  for (const Node& server : table["server_list"]) {
    if (inventory.shouldStop()) {
      return;
    }
    const auto devices = readServerDevices(inventory, server);
    if (!devices) {
      continue;
    }

    Node entry = serverEntry(inventory, server, *devices);
    entry.set(nameOf(HostKey::SuperPod), superPods[server["server_id"].text()]);

    const bool isNewRank = entryByRank.emplace(devices->lowestRank, std::move(entry)).second;
    if (!isNewRank) {
      inventory.report("invalid-value", server.origin,
                       "this server's ranks start at the same rank_id as another's");
    }
  }

  for (const auto& [rank, entry] : entryByRank) {
    inventory.add(entry, entry.origin);
  }
}

}  // namespace moeconf
