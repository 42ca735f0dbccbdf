#include "runtimes/mindie/rank_table.hpp"

#include <map>

#include "rules/rules.hpp"
#include "runtimes/mindie/key_tables.hpp"
#include "site/hosts.hpp"

namespace moeconf::mindie {
namespace {

/// Every scalar in a rank table is a string.
Node numberAsText(std::size_t number, const Origin& origin = {}) {
  return {std::to_string(number), origin};
}

Node superPods(std::span<const Host> hosts) {
  Node byId;
  for (const Host& host : hosts) {
    const std::string id = host.superPod.valueOr("0");
    if (!byId[id].present()) {
      byId.set(id, Node::object({{"super_pod_id", id}, {"server_list", Node::array()}}));
    }
    byId.find(id)->find("server_list")->push(Node::object({{"server_id", host.address.node()}}));
  }
  Node pods = Node::array();
  for (const Node& pod : byId) {
    pods.push(pod);
  }
  return pods;
}

/// Reports the second of two equal values.
class Uniqueness {
 public:
  explicit Uniqueness(Findings& findings) : findings_(findings) {}

  /// `inSequence`: this value is what its position calls for, so the earlier one is the mistake.
  void add(const Node& value, bool inDoubt = false, bool inSequence = false) {
    if (!value.isString()) {
      return;
    }
    const auto [first, isNew] =
        seen_.emplace(canonicalAddress(value.text()).value_or(value.text()), value.origin);
    if (isNew) {
      return;
    }
    findings_
        .add("rank-order", {inSequence ? first->second : value.origin},
             formatted("{} {} is used twice; the other is at {}", value.key(), value.text(),
                       (inSequence ? value.origin : first->second).describe()))
        .warningIf(inDoubt)
        .help("the engine does not check this, and fails later with a misleading message");
  }

 private:
  Findings& findings_;
  std::map<std::string, Origin> seen_;
};

void checkRanks(const Node& servers, Findings& findings) {
  std::vector<const Node*> ranks;
  for (const Node& server : servers) {
    if (!server["device"].isArray()) {
      return;
    }
    for (const Node& device : server["device"]) {
      if (!device.isObject()) {
        return;
      }
      ranks.push_back(&device["rank_id"]);
    }
  }
  std::map<Int, int> uses;
  for (const Node* rank : ranks) {
    ++uses[countIn(*rank).valueOr(-1)];
  }
  const bool complete = uses.size() == ranks.size() && !ranks.empty() && uses.begin()->first == 0 &&
                        uses.rbegin()->first == std::ssize(ranks) - 1;
  for (std::size_t position = 0; position < ranks.size(); ++position) {
    const Count rank = countIn(*ranks[position]);
    if (!rank || *rank == static_cast<Int>(position)) {
      continue;
    }
    findings
        .add("rank-order", {rank},
             formatted("rank_id {} stands where rank {} belongs{}", *rank, position,
                       uses[*rank] > 1 ? ", and is used twice" : ""))
        .warningIf(complete)
        .help("number the ranks from 0, by server and then by device");
    return;  // The later ones are usually shifted by the same mistake.
  }
}

/// False if servers or devices are missing, which shifts the ranks.
bool checkCounts(const Node& table, Findings& findings) {
  constexpr std::size_t kMostDevices = 32;
  const Node& servers = table["server_list"];
  const auto whole = [](const Node& list) {
    return list.isArray() && std::ranges::all_of(list, &Node::isObject);
  };
  if (const Count count = countIn(table["server_count"]);
      count && whole(servers) && *count != std::ssize(servers)) {
    findings.add("rank-table", {count},
                 formatted("server_count is {}, but server_list has {}", *count,
                           counted(std::ssize(servers), "server")));
    return false;
  }
  const Node& first = servers.item(0)["device"];
  for (const Node& server : servers) {
    const Node& devices = server["device"];
    if (!whole(devices) || !whole(first) ||
        (devices.size() == first.size() && devices.size() <= kMostDevices)) {
      continue;
    }
    const Node& odd = devices.size() > first.size() ? first : devices;
    findings.add(
        "rank-table", {odd.origin.key()},
        formatted("servers have {} and {} devices; all must have the same number, from 1 to 32",
                  first.size(), devices.size()));
    return false;
  }
  return true;
}

void checkSuperPods(const Node& table, Findings& findings) {
  Strings listedServers;
  for (const Node& pod : table["super_pod_list"]) {
    for (const Node& server : pod["server_list"]) {
      listedServers.push_back(server["server_id"].text());
    }
  }
  if (table["version"].text() != "1.2") {
    return;
  }
  for (const Node& server : table["server_list"]) {
    const auto lacksId = [](const Node& device) {
      return device.isObject() && !device["super_device_id"].present();
    };
    const auto device = std::ranges::find_if(server["device"], lacksId);
    // HCCL's own checks are not public, so both are doubts.
    if (device != server["device"].end()) {
      findings.add("rank-table", {*device}, "in version 1.2, each device needs a super_device_id")
          .warningIf(true);
    } else if (server["server_id"].isString() &&
               !holds(listedServers, server["server_id"].text())) {
      findings
          .add("rank-table", {server["server_id"]},
               "in version 1.2, super_pod_list must name each server")
          .warningIf(true);
    }
  }
}

Host hostFrom(const Node& server, const Node& table) {
  Host host{.origin = server.origin,
            .name = server["server_id"].text(),
            .address = Text(server["container_ip"])};
  for (const Node& device : server["device"]) {
    host.deviceIps.emplace_back(device["device_ip"]);
    if (device["super_device_id"].present()) {
      host.superDeviceIds.emplace_back(device["super_device_id"]);
    }
  }
  if (server["device"].isArray() && std::ranges::all_of(server["device"], &Node::isObject)) {
    host.devices = {std::ssize(host.deviceIps), server["device"].origin.key()};
  }
  for (const Node& pod : table["super_pod_list"]) {
    const auto isThis = [&](const Node& member) { return member["server_id"].text() == host.name; };
    if (std::ranges::any_of(pod["server_list"], isThis)) {
      host.superPod = Text(pod["super_pod_id"]);
    }
  }
  return host;
}

}  // namespace

void requireDeviceAddresses(const Deployment& deployment, Findings& findings) {
  const Int devices = *deployment.roles.front().devicesPerNode;
  const auto lacking = [&](std::vector<Text> Host::*list) {
    Strings names;
    Origin first;
    for (const Host& host : deployment.hosts) {
      if (std::ssize(host.*list) >= devices) {
        continue;
      }
      if (names.empty()) {
        first = host.origin;
      }
      names.push_back(host.name);
    }
    return std::pair(first, listed(names, "and"));
  };
  if (const auto [origin, names] = lacking(&Host::deviceIps); !names.empty()) {
    findings.add("host-devices", {origin}, "the rank table needs the device addresses of " + names)
        .help("give each host a copy of its /etc/hccn.conf as hccnConf, or list its deviceIps");
  } else if (const auto [place, bare] = lacking(&Host::superDeviceIds);
             !bare.empty() && deployment.hardwareHas(&Hardware::superPods)) {
    findings
        .add("super-pod", {place},
             formatted("without superDeviceIds for {}, the rank table is version 1.0 and the "
                       "engine sees no "
                       "super pod",
                       bare))
        .help("in a super pod, list the ids from npu-smi info -t spod-info");
  }
}

Node writeRankTable(std::span<const Host> hosts, const Deployment& deployment) {
  const auto devices = static_cast<std::size_t>(*deployment.roles.front().devicesPerNode);
  if (std::ranges::any_of(hosts,
                          [&](const Host& host) { return host.deviceIps.size() < devices; })) {
    return {};
  }
  const bool superPod = deployment.hardwareHas(&Hardware::superPods) &&
                        std::ranges::all_of(hosts, [&](const Host& host) {
                          return host.superDeviceIds.size() >= devices;
                        });
  Node servers = Node::array();
  for (const Host& host : hosts) {
    Node list(Node::Kind::Array, host.origin);
    for (std::size_t id = 0; id < devices; ++id) {
      list.push(Node::object(
          {{"device_id", numberAsText(id)},
           {"device_ip", host.deviceIps[id].node()},
           {"super_device_id", superPod ? host.superDeviceIds[id].node() : Node()},
           {"rank_id", numberAsText(servers.size() * devices + id,
                                    deployment.roles.front().nodesPerInstance.origin)}}));
    }
    servers.push(Node::object({{"server_id", host.address.node()},
                               {"container_ip", host.address.node()},
                               {"device", list}}));
  }
  return Node::object(
      {{"version", superPod ? "1.2" : "1.0"},
       {"status", "completed"},
       {"server_count",
        numberAsText(hosts.size(), deployment.roles.front().nodesPerInstance.origin)},
       {"server_list", servers},
       {"super_pod_list", superPod ? superPods(hosts) : Node()}});
}

std::vector<Host> readRankTable(Node table, const Deployment& deployment, Findings& findings) {
  checkKeys(table, rankTableKeys(), "the rank table", deployment, findings);
  const bool evenCounts = checkCounts(table, findings);
  if (evenCounts) {
    checkRanks(table["server_list"], findings);
  }
  checkSuperPods(table, findings);
  Uniqueness containers(findings);
  Uniqueness serverIds(findings);
  Uniqueness deviceAddresses(findings);
  Uniqueness superIds(findings);
  std::vector<Host> hosts;
  for (const Node& server : table["server_list"]) {
    containers.add(server["container_ip"]);
    // Two containers on one machine share its server_id.
    if (!reportPlaceholder(Text(server["server_id"]), "server_id", false, findings)) {
      serverIds.add(server["server_id"], true);
    }
    Uniqueness deviceIds(findings);
    Int position = 0;
    for (const Node& device : server["device"]) {
      deviceIds.add(device["device_id"], false, countIn(device["device_id"]).is(position++));
      deviceAddresses.add(device["device_ip"]);
      superIds.add(device["super_device_id"], true);
    }
    hosts.push_back(hostFrom(server, table));
    if (!evenCounts) {
      hosts.back().devices.value.reset();
    }
  }
  return hosts;
}

}  // namespace moeconf::mindie
