#include "runtimes/vllm/launch_rules.hpp"

#include "runtimes/vllm/kv_transfer.hpp"
#include "runtimes/vllm/proxy.hpp"
#include "runtimes/vllm/ray.hpp"

namespace moeconf::vllm {
namespace {

/// A loop or a function starts many servers from one line.
std::string unusedName(const Process& process, const ProcessesByHost& hosts) {
  const std::string name = process.origin.describe();
  return hosts.contains(name) ? formatted("{} (launch {})", name, hosts.size() + 1) : name;
}

ProcessesByHost groupByHost(const std::vector<Process>& processes) {
  ProcessesByHost hosts;
  std::vector<const Process*>* running = nullptr;
  const Process* previous = nullptr;

  for (const Process& process : processes) {
    const bool sameScript = previous != nullptr && previous->file == process.file &&
                            previous->address == process.address;
    const bool samePlace = sameScript && previous->place == process.place;

    // The commands of one script run at once only if the earlier ones go to the background.
    const bool joinsPrevious = samePlace && previous->background;
    if (!joinsPrevious) {
      const bool goesByAddress = !sameScript && !process.address.empty();
      running = &hosts[goesByAddress ? process.address : unusedName(process, hosts)];
    }

    running->push_back(&process);
    previous = &process;
  }
  return hosts;
}

}  // namespace

const Node& otherFlag(const Process& process, std::string_view name) {
  return (*process.flags)[name];
}

const std::string& connectorOf(const Process& process) {
  return transferConfig(*process.flags)["kv_connector"].text();
}

Count ranksOf(const Process& process) {
  if (process.rank.given() || process.nodes.above(1)) {
    return {1, {}};
  }
  return process.localRanks.given() ? process.localRanks : process.dp;
}

Count firstRankOf(const Process& process) {
  Count first = process.rank.given() ? process.rank : process.startRank;
  if (process.open) {
    first.fill(std::nullopt, process.origin);
  } else {
    first.fill(0, process.origin);
  }
  return first;
}

Count devicesOf(const Process& process) {
  // Ray may spread a process over any number of nodes.
  const bool nodesAreUnknown = process.nodes.given() && !process.nodes;
  if (nodesAreUnknown || runsOnRay(process)) {
    return {};
  }

  if (!process.nodes.above(1)) {
    return product({ranksOf(process), process.groupDevices});
  }

  Count devices = product({process.dp, process.groupDevices});
  if (devices) {
    devices.value = divideRoundingUp(*devices, *process.nodes);
  }
  return devices;
}

std::vector<HostUse> checkLaunches(const Launches& launches, const Deployment& known,
                                   Findings& findings) {
  for (const Process& process : launches.processes) {
    checkProcess(process, known, findings);
  }
  checkInstances(launches, known, findings);
  checkRayCluster(launches, known, findings);

  const ProcessesByHost hosts = groupByHost(launches.processes);
  std::vector<HostUse> uses = checkHosts(hosts, launches.proxies, findings);
  for (const Proxy& proxy : launches.proxies) {
    checkProxy(proxy, hosts, findings);
  }
  return uses;
}

}  // namespace moeconf::vllm
