// The rules on the devices and ports that the processes of one host share.
#include <set>

#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/launch_rules.hpp"
#include "runtimes/vllm/needed_files.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

using HostProcesses = std::vector<const Process*>;

// Devices.

void reportSharedDevice(std::string_view device, const Process& process, const Process& firstOnHost,
                        std::string_view host, Findings& findings) {
  Finding& finding = findings.add(
      "visible-devices", {process.visibleDevices, process.addressOrigin, firstOnHost.addressOrigin},
      formatted("device {} is given to two processes on {}", inQuotes(device), host));

  // Small models may share a device on purpose, each with a part of its memory. Ranks may not.
  finding.warningIf(!process.rank.given());
  if (process.file != firstOnHost.file) {
    finding.help("if these scripts are for different hosts, give each its own HCCL_IF_IP");
  }
}

/// Returns whether it found an error. It then stops, because the host's other devices and its ports
/// would repeat the same mistake.
bool visibleDevicesShared(std::string_view host, const HostProcesses& processes,
                          Findings& findings) {
  std::set<std::string_view> taken;
  const auto isTaken = [&](std::string_view id) { return taken.contains(id); };

  for (const Process* process : processes) {
    if (!process->visibleDevices) {
      continue;
    }

    const auto ids = split(*process->visibleDevices, ", ");
    if (const auto shared = std::ranges::find_if(ids, isTaken); shared != ids.end()) {
      reportSharedDevice(*shared, *process, *processes.front(), host, findings);
      if (process->rank.given()) {
        return true;
      }
    }
    taken.insert(ids.begin(), ids.end());
  }
  return false;
}

// Ports.

/// Only the side that serves the cache listens. That is decode with the layerwise connector, to
/// which prefill sends the cache, and otherwise prefill.
bool listensForTransfers(const Process& process) {
  const bool isLayerwise = connectorOf(process) == kLayerwiseConnector;
  return process.kind == (isLayerwise ? RoleKind::Decode : RoleKind::Prefill);
}

/// Collects the ports that are listened on, on one host.
class HostPorts {
 public:
  void addProcess(const Process& process) {
    if (process.port && process.headless.is(false) && !otherFlag(process, "uds").present()) {
      addPort(process.port, "an HTTP port").address = process.listenAddress.valueOr("0.0.0.0");
    }

    const Count firstRank = firstRankOf(process);
    const bool leadsInstance = firstRank.is(0) && !process.nodeRank.above(0);
    if (leadsInstance) {
      addLeaderPorts(process);
    }
    if (firstRank && process.kvPort && listensForTransfers(process)) {
      addTransferPorts(process, *firstRank);
    }
  }

  void addProxy(const Node& proxy, const std::string& host) {
    const Count port = countIn(proxy["port"]);
    if (port && canonicalAddress(proxy["host"].text()) == host) {
      addPort(port, "the proxy's port").isOfProxy = true;
    }
  }

  std::vector<PortUse> uses() && { return std::move(uses_); }

 private:
  PortUse& addPort(const Count& port, std::string use) {
    return uses_.emplace_back(
        PortUse{.first = *port, .use = std::move(use), .origin = port.origin});
  }

  void addLeaderPorts(const Process& process) {
    if (process.rpcPort) {
      const bool isNew = rpcPorts_.emplace(process.kind, *process.rpcPort).second;
      if (isNew && process.dp.above(1)) {
        // Ranks that are all in one process talk through a local socket (v1/engine/utils.py).
        addPort(process.rpcPort, "a DP handshake port").mayStayUnused =
            ranksOf(process).is(*process.dp);
      }
    }

    if (process.masterPort) {
      addPort(process.masterPort, "a master port");
    }
  }

  /// Each device's worker takes one port, counted by its rank in the instance.
  void addTransferPorts(const Process& process, Int firstRank) {
    const Count workers = devicesOf(process);
    if (!workers || !process.groupDevices) {
      return;
    }

    const Int firstWorker = process.nodes.above(1) ? process.nodeRank.valueOr(0) * *workers
                                                   : firstRank * *process.groupDevices;
    uses_.push_back({.first = *process.kvPort + firstWorker,
                     .count = *workers,
                     .use = "a KV transfer port",
                     .origin = process.kvPort.origin});
  }

  std::vector<PortUse> uses_;
  /// Two leaders of one role with the same handshake port are one instance, which has rank 0
  /// twice. Another rule reports that.
  std::set<std::pair<RoleKind, Int>> rpcPorts_;
};

// What a host's processes take.

std::optional<std::vector<Int>> httpPortsOf(const HostProcesses& processes) {
  std::vector<Int> ports;
  for (const Process* process : processes) {
    if (process->headless.is(true)) {
      continue;
    }
    if (!process->port) {
      return std::nullopt;
    }
    ports.push_back(*process->port);
  }
  return ports;
}

/// A process that names no devices takes the first ones.
void addDevices(const Process& process, std::vector<Count>& devices) {
  const Text& visible = process.visibleDevices;
  if (!visible.given()) {
    const Count count = devicesOf(process);
    for (Int id = 0; id < std::min(count.valueOr(0), mostDevicesPerNode()); ++id) {
      devices.emplace_back(id, count.origin);
    }
  }

  for (const Int id : deviceIdsIn(visible.valueOr(""))) {
    devices.emplace_back(id, visible.origin);
  }
}

void addNetwork(const Process& process, HostUse& use) {
  for (std::size_t index = 0; index < kInterfaceVariables.size(); ++index) {
    if (kInterfaceVariables.at(index) != kHcclInterfaceVariable) {
      addOnce(use.interfaces, process.interfaces.at(index));
    } else if (process.addressOrigin.standing == Standing::None) {
      use.interfacePattern = process.interfaces.at(index);
    }
  }

  if (!process.headless.is(true)) {
    addOnce(use.otherAddresses, process.listenAddress);
  }
  addOnce(use.otherAddresses, Text((*process.env)[kAdvertisedVariable]));

  const auto& site = process.site;
  if (site && (site->container || site->host.empty() || process.address.empty())) {
    use.runsElsewhere = true;
  }
}

HostUse useOf(const std::string& host, const HostProcesses& processes,
              const std::vector<Proxy>& proxies) {
  HostUse use{.address = processes.front()->address,
              .folder = parentPath(processes.front()->file),
              .healthPorts = httpPortsOf(processes)};

  HostPorts ports;
  for (const Process* process : processes) {
    ports.addProcess(*process);
    addDevices(*process, use.devices);
    addNetwork(*process, use);
    if (!otherLoadingOption(*process->flags)) {
      addOnce(use.weightFolders, Text(otherFlag(*process, "model")));
    }
    if (process->site && process->site->container) {
      use.contained.push_back(
          {.container = process->site->container,
           .devices = process->visibleDevices.given() ? Count() : devicesOf(*process),
           .weights = Text(otherFlag(*process, "model"))});
    }
  }
  for (const Proxy& proxy : proxies) {
    ports.addProxy(proxy.flags, host);
  }

  use.ports = std::move(ports).uses();
  return use;
}

}  // namespace

std::vector<HostUse> checkHosts(const ProcessesByHost& hosts, const std::vector<Proxy>& proxies,
                                Findings& findings) {
  std::vector<HostUse> uses;
  for (const auto& [host, processes] : hosts) {
    uses.push_back(useOf(host, processes, proxies));

    const bool ranksShareDevice = visibleDevicesShared(host, processes, findings);
    if (!ranksShareDevice) {
      checkPortClashes(uses.back().ports, " on a host", findings);
    }
  }
  return uses;
}

}  // namespace moeconf::vllm
