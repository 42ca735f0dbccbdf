#include "runtimes/mindie/host_use.hpp"

#include "document/path.hpp"
#include "runtimes/mindie/needed_files.hpp"
#include "runtimes/mindie/options.hpp"
#include "runtimes/mindie/rank_table.hpp"
#include "runtimes/mindie/server_config.hpp"

namespace moeconf::mindie {
namespace {

/// A node of an instance is its leader if the rank table names it first. Only a leader listens.
bool leadsInstance(const Address& address, const HostFiles& files) {
  const RankTable* table = files.tableWith(address);
  return table == nullptr || addressIn(table->hosts.front().address.node()) == address;
}

/// The config's ids are positions among the visible devices.
std::vector<Count> devicesIn(const Node& config, const Node& variables) {
  const Node& visibleList = variables[kVisibleDevices];
  const std::vector<Int> visible = deviceIdsIn(visibleList.text());

  std::vector<Count> devices;
  for (const Node& ids : config.at(kDeviceIds)) {
    for (const Node& id : ids) {
      const Int position = id.integer().value_or(-1);
      if (position >= 0 && position < std::ssize(visible)) {
        devices.emplace_back(visible[static_cast<std::size_t>(position)], visibleList.origin);
      } else if (position >= 0) {
        devices.emplace_back(id);
      }
    }
  }
  return devices;
}

std::map<Int, Text> deviceAddressesOf(const Address& address, const HostFiles& files) {
  std::map<Int, Text> addresses;
  const RankTable* table = files.tableWith(address);
  if (table == nullptr) {
    return addresses;
  }

  for (const Node& server : table->file->tree[kServerList]) {
    if (addressIn(server[kContainerIp]) != address) {
      continue;
    }
    for (const Node& device : server[kDeviceList]) {
      if (const Count id = countIn(device[kDeviceId])) {
        addresses.emplace(*id, Text(device[kDeviceIp]));
      }
    }
  }
  return addresses;
}

}  // namespace

Int instancesIn(const Node& config) {
  const Int lists = std::ssize(config.at(kDeviceIds));
  return lists > 1 && config.at(kModelInstances).integer() == lists ? lists : 1;
}

/// From TOTAL_SHARED_MEMORY_PER_DP in shared_memory.h, which llm_manager_impl.cpp checks at start.
Int sharedMemoryBytes(const Role& role, Int instances) {
  constexpr Int kBytesPerRank = 656 * kBytesPerMebibyte;

  const Count ranks = quotient(role.dp, role.nodesPerInstance);
  return product({ranks, Count(instances, {})}).valueOr(1) * kBytesPerRank;
}

HostUse hostUseOf(const File& config, const HostFiles& files, const Role& role) {
  const Address address = addressIn(files.ownAddressOf(config));
  HostUse use{.address = address.value_or(""),
              .folder = parentPath(config.path),
              .healthPorts = std::vector<Int>(),
              .devices = devicesIn(config.tree, role.env),
              .sharedMemoryBytes = sharedMemoryBytes(role, instancesIn(config.tree))};

  // The role has lost the variables that differ between the hosts.
  const Node* ownVariables = files.variablesFor(config);
  const Node& variables = ownVariables != nullptr ? *ownVariables : role.env;
  addOnce(use.interfaces, Text(variables[kInterfaceVariable]));
  if (!variables[kHcclAddressVariable].present()) {
    use.interfacePattern = Text(variables[kHcclInterfaceVariable]);
  }
  addNeededFiles(use, config.tree, variables);

  const bool spansNodes = config.tree.at(kSeveralNodes).isTrue();
  if (spansNodes) {
    use.deviceAddresses = deviceAddressesOf(address, files);
  }
  if (!leadsInstance(address, files)) {
    return use;
  }

  for (const std::string_view pointer : {kServiceAddress, kManagementAddress}) {
    addOnce(use.otherAddresses, Text(config.tree.at(pointer)));
  }

  const auto addPort = [&](std::string_view pointer, const char* what, const char* boundTo) {
    if (const Count port{config.tree.at(pointer)}) {
      use.ports.push_back({.first = *port, .use = what, .origin = port.origin, .address = boundTo});
    }
  };

  // The server first tries these on all addresses (http_server.cpp).
  addPort(kServicePort, "an HTTP port", "0.0.0.0");
  addPort(kManagementPort, "a management port", "0.0.0.0");
  addPort(kMetricsPort, "a metrics port", "0.0.0.0");
  if (spansNodes) {
    addPort(kRpcPort, "the port between the nodes", "");
  }

  use.healthPorts.reset();
  if (const Count port{config.tree.at(kManagementPort)}) {
    use.healthPorts = {*port};
  }
  return use;
}

}  // namespace moeconf::mindie
