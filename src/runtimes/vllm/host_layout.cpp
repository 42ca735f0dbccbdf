#include "runtimes/vllm/host_layout.hpp"

#include <map>

#include "document/natural_order.hpp"
#include "runtimes/host_folders.hpp"

namespace moeconf::vllm {
namespace {

Int orderInInstance(const Process* process) {
  return process->rank.valueOr(process->startRank.valueOr(process->nodeRank.valueOr(0)));
}

/// Its script names the leader by a placeholder, or finds the address when it runs.
bool hasUnknownLeader(const Process& process) {
  const Text& leader = process.masterAddress.given() ? process.masterAddress : process.dpAddress;
  return leader.given() && !leader;
}

/// Without the leaders' addresses, the nth process of each rank belongs to the nth instance.
std::vector<Instance> instancesByRank(const std::vector<Process>& processes) {
  std::vector<Instance> instances;
  std::map<std::pair<RoleKind, Int>, Int> timesSeen;
  std::map<std::pair<RoleKind, Int>, std::size_t> positions;

  for (const Process& process : processes) {
    const Int number = timesSeen[{process.kind, orderInInstance(&process)}]++;
    const auto [entry, isNew] = positions.try_emplace({process.kind, number}, instances.size());
    if (isNew) {
      instances.emplace_back();
    }
    instances[entry->second].push_back(&process);
  }
  return instances;
}

std::vector<Instance> rankedInstances(const std::vector<Process>& processes) {
  const bool leadersAreKnown = std::ranges::none_of(processes, hasUnknownLeader);
  std::vector<Instance> instances =
      leadersAreKnown ? instancesOf(processes) : instancesByRank(processes);

  for (Instance& instance : instances) {
    std::ranges::stable_sort(instance, {}, orderInInstance);
  }
  return instances;
}

/// Each script's position among the others, by its path.
std::map<std::string, std::size_t> scriptPositions(const std::vector<Process>& processes,
                                                   const Files& files) {
  std::map<std::string, Int> writtenNumbers;
  for (const File& file : files) {
    writtenNumbers[file.path] = writtenInstanceNumber(file).value_or(0);
  }

  std::vector<Instance> instances = rankedInstances(processes);
  std::ranges::stable_sort(instances, {}, [&](const Instance& instance) {
    return std::pair(instance.front()->kind, writtenNumbers[instance.front()->file]);
  });

  std::map<std::string, std::size_t> positions;
  for (const Instance& instance : instances) {
    for (const Process* process : instance) {
      positions.try_emplace(process->file, positions.size());
    }
  }
  return positions;
}

Host hostRunning(const Process& process, Int instance) {
  Host host{.origin = process.origin,
            .nic = process.nic,
            .role = {process.kind, process.origin},
            .instance = {instance, process.origin}};
  if (!process.address.empty()) {
    host.address = {process.address, process.addressOrigin};
  }
  return host;
}

void nameScriptHosts(std::vector<ScriptHost>& hosts) {
  Strings scripts;
  for (const ScriptHost& each : hosts) {
    scripts.push_back(each.processes.front()->file);
  }

  const Strings folderNames = namesOfHostFolders(scripts);
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    Host& host = hosts[index].host;
    if (!folderNames.empty()) {
      host.name = folderNames[index];
    } else if (!host.address) {
      host.name = formatted("node-{}", index + 1);
    }
  }
}

}  // namespace

void sortByPlace(std::vector<Process>& processes, const Files& files) {
  std::ranges::stable_sort(processes, naturalLess, &Process::file);

  // The commands of one script stay together, in their order.
  const auto positions = scriptPositions(processes, files);
  std::ranges::stable_sort(processes, {},
                           [&](const Process& process) { return positions.at(process.file); });
}

HostLayout hostLayoutOf(const std::vector<Process>& processes) {
  HostLayout layout{.instances = rankedInstances(processes)};
  std::map<RoleKind, Int> instanceCounts;
  std::map<std::string, std::size_t> positions;

  for (const Instance& instance : layout.instances) {
    const Int number = instanceCounts[instance.front()->kind]++;
    for (const Process* process : instance) {
      // A script that does not tell its address stands for one host.
      const std::string& key = process->address.empty() ? process->file : process->address;
      const auto [entry, isNew] = positions.try_emplace(key, layout.hosts.size());
      if (isNew) {
        layout.hosts.push_back({.host = hostRunning(*process, number)});
      }
      layout.hosts[entry->second].processes.push_back(process);
    }
  }

  nameScriptHosts(layout.hosts);
  return layout;
}

}  // namespace moeconf::vllm
