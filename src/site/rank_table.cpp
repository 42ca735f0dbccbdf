// HCCL rank tables, versions 1.0 and 1.2.
#include <map>

#include "site/inventory.hpp"

namespace moeconf {
namespace {

struct Server {
  Int firstRank = 0;
  Node entry;
};

Node addressOf(Inventory& inventory, const Node& server) {
  // `server_id` may be any name; `container_ip` comes last because a container's address does not
  // last.
  for (const std::string_view key : {"host_ip", "server_id", "container_ip", "host_nic_ip"}) {
    const std::string& text = server[key].text();
    if (canonicalAddress(text) && !isFiller(text)) {
      return inventory.value(HostKey::Address, server[key]);
    }
  }
  return {};
}

std::optional<Server> readServer(Inventory& inventory, const Node& server) {
  const Node& devices = server["device"];
  std::vector<Text> addresses(devices.size());
  std::vector<Text> superIds(devices.size());
  std::optional<Int> firstRank;
  for (const Node& device : devices) {
    const Int id = parseInteger(device["device_id"].text()).value_or(-1);
    const auto rank = parseInteger(device["rank_id"].text());
    const auto index = static_cast<std::size_t>(id);
    if (index >= addresses.size() || addresses[index].given() || !rank) {
      inventory.findings().add(
          "host-devices", {device},
          rank ? "this server's device_id values must count from 0, each once and without a gap"
               : "this device has no whole number as its rank_id");
      return std::nullopt;
    }
    const auto textOf = [&](const Node& value) {
      return Text(value.text(), value.present() ? value.origin : device.origin);
    };
    addresses[index] = textOf(device["device_ip"]);
    superIds[index] = textOf(device["super_device_id"]);
    firstRank = std::min(*rank, firstRank.value_or(*rank));
  }
  if (!firstRank) {
    inventory.findings().add("host-devices", {server}, "this server has no device list");
    return std::nullopt;
  }
  const Node& id = server["server_id"];
  Node entry =
      Node::object({{"name", isSafeName(id.text()) ? inventory.value(HostKey::Name, id) : Node()},
                    {"address", addressOf(inventory, server)},
                    {"deviceIps", inventory.list(HostKey::DeviceIps, addresses)},
                    {"superDeviceIds", inventory.list(HostKey::SuperDeviceIds, superIds)}});
  entry.origin = server.origin;
  return Server{*firstRank, std::move(entry)};
}

/// By `server_id`.
std::map<std::string, Node> superPodsOf(Inventory& inventory, const Node& table) {
  std::map<std::string, Node> pods;
  for (const Node& pod : table["super_pod_list"]) {
    const Node id = inventory.value(HostKey::SuperPod, pod["super_pod_id"]);
    for (const Node& server : pod["server_list"]) {
      const auto [known, isNew] = pods.emplace(server["server_id"].text(), id);
      if (!isNew && !equal(known->second, id)) {
        inventory.findings().add("invalid-value", {server}, "this server is in two super pods");
      }
    }
  }
  return pods;
}

}  // namespace

void readRankTable(Inventory& inventory, const Node& table) {
  const Node& list = table["server_list"];
  if (const Node& count = table["server_count"];
      count.present() && parseInteger(count.text()) != std::ssize(list)) {
    inventory.findings().add("host-count", {count},
                             formatted("server_count does not match the {} in server_list",
                                       counted(std::ssize(list), "server")));
  }
  auto pods = superPodsOf(inventory, table);
  std::map<Int, Node> byRank;
  for (const Node& written : list) {
    auto server = inventory.hopeless() ? std::nullopt : readServer(inventory, written);
    if (!server) {
      continue;
    }
    server->entry.set("superPod", pods[written["server_id"].text()]);
    if (!byRank.emplace(server->firstRank, std::move(server->entry)).second) {
      inventory.findings().add("invalid-value", {written},
                               "this server's ranks start at the same rank_id as another's");
    }
  }
  for (const auto& [rank, entry] : byRank) {
    inventory.add(entry, entry.origin);
  }
}

}  // namespace moeconf
