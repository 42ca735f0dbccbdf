#include "runtimes/vllm/host_layout.hpp"

#include <map>
#include <set>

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

/// Keeps the order of processes with equal keys. A process is large, so each is moved only once.
template <class KeyOf, class Less = std::less<>>
void sortProcesses(std::vector<Process>& processes, KeyOf keyOf, Less less = {}) {
  using Entry = std::pair<std::invoke_result_t<KeyOf, const Process&>, Process*>;
  std::vector<Entry> entries;
  for (Process& process : processes) {
    entries.emplace_back(keyOf(process), &process);
  }
  if (std::ranges::is_sorted(entries, less, &Entry::first)) {
    return;
  }
  std::ranges::stable_sort(entries, less, &Entry::first);

  std::vector<Process> sorted;
  sorted.reserve(processes.size());
  for (const Entry& entry : entries) {
    sorted.push_back(std::move(*entry.second));
  }
  processes = std::move(sorted);
}

/// Each script's position among the others, by its path.
std::map<std::string, std::size_t> scriptPositions(const std::vector<Process>& processes,
                                                   const Files& files) {
  std::map<std::string_view, Int> writtenNumbers;
  for (const File& file : files) {
    if (const std::optional<Int> number = writtenInstanceNumber(file)) {
      writtenNumbers[file.path] = *number;
    }
  }

  std::multimap<std::pair<RoleKind, Int>, Instance> instances;
  for (Instance& instance : rankedInstances(processes)) {
    const Process& leader = *instance.front();
    instances.emplace(std::pair(leader.kind, writtenNumbers[leader.file]), std::move(instance));
  }

  std::map<std::string, std::size_t> positions;
  for (const auto& [place, instance] : instances) {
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

/// Whether each of its processes names devices that no other one has.
bool isSharedSoundly(const ScriptHost& host) {
  std::set<std::string_view> taken;
  const auto takesOwnDevices = [&](const Process* process) {
    const auto isFree = [&](std::string_view id) { return taken.insert(id).second; };
    return process->visibleDevices &&
           std::ranges::all_of(split(*process->visibleDevices, ", "), isFree);
  };
  const auto runsOn = [](const Process* process) { return process->background; };
  const bool areSideBySide =
      host.host.address ||
      std::ranges::all_of(std::span(host.processes).first(host.processes.size() - 1), runsOn);
  return areSideBySide && std::ranges::all_of(host.processes, takesOwnDevices);
}

}  // namespace

void sortByPlace(std::vector<Process>& processes, const Files& files) {
  const auto scriptOf = [](const Process& process) { return std::string_view(process.file); };
  sortProcesses(processes, scriptOf, naturalLess);

  // The commands of one script stay together, in their order.
  const auto positions = scriptPositions(processes, files);
  sortProcesses(processes, [&](const Process& process) { return positions.at(process.file); });
}

HostLayout hostLayoutOf(const std::vector<Process>& processes) {
  HostLayout layout{.instances = rankedInstances(processes)};
  std::map<RoleKind, Int> instanceCounts;
  std::map<std::string, std::size_t> positions;

  for (const Instance& instance : layout.instances) {
    const Int number = instanceCounts[instance.front()->kind]++;
    for (const Process* process : instance) {
      // A script that does not tell its address stands for one host.
      const std::string key = process->address.empty() ? process->scriptHost() : process->address;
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

std::vector<Host> seatsIn(const HostLayout& layout) {
  std::map<const Process*, const ScriptHost*> hostsByProcess;
  for (const ScriptHost& each : layout.hosts) {
    for (const Process* process : each.processes) {
      hostsByProcess[process] = &each;
    }
  }

  std::vector<Host> seats;
  std::map<RoleKind, Int> instanceCounts;
  std::set<const ScriptHost*> seated;
  for (const Instance& instance : layout.instances) {
    const Int number = instanceCounts[instance.front()->kind]++;
    for (const Process* process : instance) {
      const ScriptHost* host = hostsByProcess.at(process);
      const bool isNewHost = seated.insert(host).second;
      if (isNewHost || (process == instance.front() && isSharedSoundly(*host))) {
        Host& seat = seats.emplace_back(host->host);
        seat.role.value = process->kind;
        seat.instance.value = number;
      }
    }
  }
  return seats;
}

}  // namespace moeconf::vllm
