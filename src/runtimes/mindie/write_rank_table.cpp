#include "launch/launch_plan.hpp"
#include "runtimes/mindie/rank_table.hpp"

namespace moeconf::mindie {
namespace {

/// The super pod of a host that names none.
constexpr const char* kUnnamedPod = "0";

/// One of a host's lists that has an entry for each device.
using DeviceList = std::vector<Text> Host::*;

struct IncompleteHosts {
  /// The origin of the first.
  Origin origin;
  /// For a message.
  std::string names;
};

/// The hosts whose list does not cover the role's devices. Nothing if there are none.
std::optional<IncompleteHosts> hostsLacking(DeviceList list, std::span<const Host> hosts,
                                            const Role& role) {
  const auto isIncomplete = [&](const Host& host) {
    return std::ssize(host.*list) < *role.devicesPerNode;
  };
  const auto first = std::ranges::find_if(hosts, isIncomplete);
  if (first == hosts.end()) {
    return std::nullopt;
  }

  Strings names;
  for (const Host& host : hosts) {
    if (isIncomplete(host)) {
      names.push_back(host.name);
    }
  }
  return IncompleteHosts{.origin = first->origin, .names = listed(names, "and")};
}

/// Returns whether it reported any host.
bool hostDevices(const Deployment& deployment, Findings& findings) {
  const auto lacking = hostsLacking(&Host::deviceIps, deployment.hosts, deployment.roles.front());
  if (!lacking) {
    return false;
  }

  findings
      .add("host-devices", {lacking->origin},
           "the rank table needs the device addresses of " + lacking->names)
      .help("give each host a copy of its /etc/hccn.conf as hccnConf, or list its deviceIps");
  return true;
}

/// HCCL takes the pod that stands in for a missing one as a pod like any other.
void superPodOfSomeHosts(const Deployment& deployment, Findings& findings) {
  for (const Int index : plannedInstances(deployment, deployment.roles.front())) {
    const std::span<const Host> hosts = instanceHosts(deployment, RoleKind::Mixed, index);
    const auto unplaced =
        std::ranges::find_if(hosts, [](const Host& host) { return !host.superPod; });
    const auto elsewhere = std::ranges::find_if(
        hosts, [](const Host& host) { return host.superPod && !host.superPod.is(kUnnamedPod); });
    if (unplaced == hosts.end() || elsewhere == hosts.end()) {
      continue;
    }

    findings
        .add("super-pod", {*unplaced},
             formatted("{} has no superPod, so the rank table puts it in super pod {}, apart from "
                       "{} in {}",
                       unplaced->name, kUnnamedPod, elsewhere->name, *elsewhere->superPod))
        .help("give every host its superPod, from npu-smi info -t spod-info");
  }
}

void superPod(const Deployment& deployment, Findings& findings) {
  if (!deployment.hardwareHas(&Hardware::superPods)) {
    return;
  }
  const auto lacking =
      hostsLacking(&Host::superDeviceIds, deployment.hosts, deployment.roles.front());
  if (!lacking) {
    superPodOfSomeHosts(deployment, findings);
    return;
  }

  findings
      .add("super-pod", {lacking->origin},
           formatted("without superDeviceIds for {}, the rank table is version {} and the engine "
                     "sees no super pod",
                     lacking->names, kPlainVersion))
      .help("in a super pod, list the ids from npu-smi info -t spod-info");
}

/// Every scalar in a rank table is a string.
Node numberAsText(std::size_t number, const Origin& origin = {}) {
  return {std::to_string(number), origin};
}

enum class TableForm { Plain, SuperPods };

Node serverEntry(const Host& host, std::size_t nodeRank, const Role& role, TableForm form) {
  const auto count = static_cast<std::size_t>(*role.devicesPerNode);

  Node devices(Node::Kind::Array, host.origin);
  devices.reserve(count);
  for (std::size_t id = 0; id < count; ++id) {
    const std::size_t rank = nodeRank * count + id;
    Node superId = form == TableForm::SuperPods ? host.superDeviceIds[id].node() : Node();
    devices.push(Node::object({{kDeviceId, numberAsText(id)},
                               {kDeviceIp, host.deviceIps[id].node()},
                               {kSuperDeviceId, std::move(superId)},
                               {kRankId, numberAsText(rank, role.nodesPerInstance.origin)}}));
  }

  return Node::object({{kServerId, host.address.node()},
                       {kContainerIp, host.address.node()},
                       {kDeviceList, std::move(devices)}});
}

/// In the order of their first hosts.
Node superPodEntries(std::span<const Host> hosts) {
  Node podsById;
  for (const Host& host : hosts) {
    const std::string id = host.superPod.valueOr(kUnnamedPod);
    if (!podsById[id].present()) {
      podsById.set(id, Node::object({{kSuperPodId, id}, {kServerList, Node::array()}}));
    }
    Node& servers = *podsById.find(id)->find(kServerList);
    servers.push(Node::object({{kServerId, host.address.node()}}));
  }

  Node pods = Node::array();
  for (Node& pod : podsById) {
    pods.push(std::move(pod));
  }
  return pods;
}

}  // namespace

void requireDeviceAddresses(const Deployment& deployment, Findings& findings) {
  if (!hostDevices(deployment, findings)) {
    superPod(deployment, findings);
  }
}

Node writeRankTable(std::span<const Host> hosts, const Deployment& deployment) {
  const Role& role = deployment.roles.front();
  if (hostsLacking(&Host::deviceIps, hosts, role)) {
    return {};
  }

  const bool hasSuperPods = deployment.hardwareHas(&Hardware::superPods) &&
                            !hostsLacking(&Host::superDeviceIds, hosts, role);
  const TableForm form = hasSuperPods ? TableForm::SuperPods : TableForm::Plain;

  Node servers = Node::array();
  for (std::size_t nodeRank = 0; nodeRank < hosts.size(); ++nodeRank) {
    servers.push(serverEntry(hosts[nodeRank], nodeRank, role, form));
  }

  Node table =
      Node::object({{"version", hasSuperPods ? kSuperPodVersion : kPlainVersion},
                    {"status", "completed"},
                    {kServerCount, numberAsText(hosts.size(), role.nodesPerInstance.origin)},
                    {kServerList, std::move(servers)}});
  if (hasSuperPods) {
    table.set(kSuperPodList, superPodEntries(hosts));
  }
  return table;
}

}  // namespace moeconf::mindie
