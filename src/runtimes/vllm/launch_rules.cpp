#include <map>
#include <set>

#include "catalog/hardware_catalog.hpp"
#include "rules/rules.hpp"
#include "runtimes/vllm/process.hpp"
#include "runtimes/vllm/proxy.hpp"
#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"
#include "site/hosts.hpp"

namespace moeconf::vllm {
namespace {

/// The dp ranks that a process runs.
Count ranksOf(const Process& process) {
  if (process.rank.given() || process.nodes.above(1)) {
    return {1, {}};
  }
  return process.localRanks.given() ? process.localRanks : process.dp;
}

Count firstRankOf(const Process& process) {
  Count first = process.rank.given() ? process.rank : process.startRank;
  first.fill(process.open ? std::nullopt : std::optional(0), process.origin);
  return first;
}

/// The devices that it needs on its own node; unknown where Ray may spread it.
Count devicesOf(const Process& process) {
  if ((*process.flags)["distributed-executor-backend"].text() == "ray" ||
      (*process.flags)["data-parallel-backend"].text() == "ray") {
    return {};
  }
  if (!process.nodes.above(1)) {
    return process.nodes.given() && !process.nodes
               ? Count()
               : product({ranksOf(process), process.groupDevices});
  }
  Count all = product({process.dp, process.groupDevices});
  if (all) {
    all.value = divideRoundingUp(*all, *process.nodes);
  }
  return all;
}

void checkRanks(const Process& process, Findings& findings) {
  const auto report = [&](Suspects suspects, std::string message) {
    findings.add("dp-rank", std::move(suspects), std::move(message));
  };
  if (process.nodes && process.nodeRank && *process.nodeRank >= *process.nodes) {
    report({process.nodeRank, process.nodes},
           formatted("--node-rank {} is not below --nnodes {}", *process.nodeRank, *process.nodes));
  }
  const Count all = product({process.dp, process.groupDevices});
  if (all && process.nodes && *all % *process.nodes != 0) {
    report({process.nodes},
           formatted("{} devices do not spread evenly over --nnodes {}", *all, *process.nodes));
  }
  const bool follows =
      process.nodeRank.above(0) ||
      (process.startRank.above(0) && !(*process.flags)["data-parallel-hybrid-lb"].isTrue());
  if (follows && process.headless.is(false) && !process.rank.given()) {
    // Without --headless, a start rank makes vLLM balance by node, which can be meant.
    findings
        .add("headless", {process.nodeRank.above(0) ? process.nodeRank : process.startRank},
             "a later node of an instance runs without --headless")
        .warningIf(!process.nodeRank.above(0))
        .help("add --headless, and keep this node out of the proxy's list");
  }
  if (!process.dp) {
    return;
  }
  const Count first = firstRankOf(process);
  if (process.rank.given() && process.dp.is(1)) {
    report({process.rank, process.dp}, "--data-parallel-rank needs --data-parallel-size above 1");
  } else if (process.localRanks.above(*process.dp)) {
    report({process.localRanks, process.dp},
           formatted("--data-parallel-size-local {} is above --data-parallel-size {}",
                     *process.localRanks, *process.dp));
  } else if (first && *first + (process.localRanks ? *ranksOf(process) : 1) > *process.dp) {
    const Int last = *first + (process.localRanks ? *ranksOf(process) : 1) - 1;
    findings
        .add("dp-rank", {first, process.dp},
             formatted("this process runs rank {}, which is not below --data-parallel-size {}",
                       last, *process.dp))
        .help("ranks count from 0");
  }
}

void checkDevices(const Process& process, const Deployment& known, Findings& findings) {
  const Count needed = devicesOf(process);
  const Text& visible = process.visibleDevices;
  const Int mostDevices =
      known.hardware != nullptr ? known.hardware->mostDevicesPerNode : mostDevicesPerNode();
  const Int perNode = known.hardware ? known.hardware->devicesPerNode : mostDevices;
  if (needed.above(perNode) && known.roles.empty()) {
    findings
        .add("visible-devices", {needed},
             formatted("this process needs {} devices, but a node has {}", *needed, perNode))
        .warningIf(!needed.above(mostDevices))
        .help("spread it with --data-parallel-size-local, or with --nnodes");
  }
  if (!visible || looksLikePlaceholder(*visible)) {
    return;
  }
  std::set<Int> ids;
  for (const std::string_view part : split(*visible, ", ")) {
    const auto id = allDigits(part) ? parseInteger(part) : std::nullopt;
    if (id && *id < mostDevices && ids.insert(*id).second) {
      continue;
    }
    findings.add("visible-devices", {visible},
                 formatted("{} must list distinct devices from 0 to 15, not {}", kVisibleDevices,
                           inQuotes(*visible)));
    return;
  }
  if (needed.above(std::ssize(ids))) {
    findings.add("visible-devices", {visible, needed},
                 formatted("this process needs {} devices, but sees {}", *needed, ids.size()));
  } else if (!ids.empty() && *ids.rbegin() - *ids.begin() >= std::ssize(ids)) {
    findings
        .add("visible-devices", {visible},
             formatted("{} has a gap; it takes positions, not the slot numbers that npu-smi shows",
                       kVisibleDevices))
        .warningIf(true)
        .help("if the host has just these devices, count them from 0");
  }
}

void checkInstance(const Instance& instance, Findings& findings) {
  const Process& leader = *instance.front();
  std::map<Int, const Process*> owners;
  bool allKnown = instance.size() > 1 && leader.dp && !leader.nodes.above(1);
  for (const Process* process : instance) {
    for (const auto& [what, member] :
         {std::pair("dp", &Process::dp), std::pair("tp × pp × cp", &Process::groupDevices)}) {
      const Count& own = process->*member;
      if (!own || !(leader.*member) || *own == *(leader.*member)) {
        continue;
      }
      findings.add("instance-mismatch", {own, leader.*member, process->origin},
                   formatted("{} is {} here, but {} in {}, of the same instance", what, *own,
                             *(leader.*member), leader.origin.describe()));
      allKnown = false;
    }
    const Count first = process->nodes.above(1) ? process->nodeRank : firstRankOf(*process);
    const Count count = ranksOf(*process);
    allKnown = allKnown && first && count && *first + *count <= leader.dp.valueOr(0);
    for (Int rank = first.valueOr(0); first && rank < *first + count.valueOr(1); ++rank) {
      const auto [owner, isNew] = owners.emplace(rank, process);
      if (isNew) {
        continue;
      }
      findings.add("dp-rank", {first, process->origin},
                   formatted("rank {} of this instance is also started at {}", rank,
                             owner->second->origin.describe()));
      allKnown = false;
      break;
    }
  }
  if (allKnown && std::ssize(owners) < *leader.dp) {
    findings
        .add("dp-rank", {leader.dp.origin.derived()},
             formatted("these scripts start {} of the instance's {} ranks", owners.size(),
                       *leader.dp))
        .warningIf(true)
        .help("the instance waits for ever unless other scripts start the rest");
  }
}

void addPorts(const Process& process, std::set<std::pair<RoleKind, Int>>& rpcPorts,
              std::vector<PortUse>& uses) {
  const Count& port = process.port;
  if (port && process.headless.is(false)) {
    uses.push_back({*port, 1, "an HTTP port", port.origin});
  }
  const Count first = firstRankOf(process);
  if (first.is(0) && !process.nodeRank.above(0)) {
    const bool isNew = process.rpcPort && rpcPorts.emplace(process.kind, *process.rpcPort).second;
    if (isNew && process.dp.above(1)) {
      uses.push_back({*process.rpcPort, 1, "a DP handshake port", process.rpcPort.origin});
    }
    if (process.masterPort) {
      uses.push_back({*process.masterPort, 1, "a master port", process.masterPort.origin});
    }
  }
  // Only the side that serves the cache listens.
  const bool pushes = transferConfig(*process.flags)["kv_connector"].text() == kLayerwiseConnector;
  const Count devices = devicesOf(process);
  if (process.kvPort && devices && first && process.groupDevices &&
      process.kind == (pushes ? RoleKind::Decode : RoleKind::Prefill)) {
    const Int offset = process.nodes.above(1) ? process.nodeRank.valueOr(0) * *devices
                                              : *first * *process.groupDevices;
    uses.push_back(
        {*process.kvPort + offset, *devices, "a KV transfer port", process.kvPort.origin});
  }
}

void checkHost(const std::string& name, const std::vector<const Process*>& processes,
               const std::vector<Node>& proxies, Findings& findings) {
  std::vector<PortUse> uses;
  std::set<std::pair<RoleKind, Int>> rpcPorts;
  std::set<std::string_view> devices;
  for (const Process* process : processes) {
    addPorts(*process, rpcPorts, uses);
    const Text& visible = process->visibleDevices;
    if (!visible) {
      continue;
    }
    const auto ids = split(*visible, ", ");
    if (const auto taken = std::ranges::find_first_of(ids, devices); taken != ids.end()) {
      const bool sameFile = process->file == processes.front()->file;
      // Small models may share a device on purpose, each with a part of its memory.
      findings
          .add("visible-devices",
               {visible, process->addressOrigin, processes.front()->addressOrigin},
               formatted("device {} is given to two processes on {}", inQuotes(*taken), name))
          .warningIf(!process->rank.given())
          .help(sameFile
                    ? ""
                    : "if these scripts are for different hosts, give each its own HCCL_IF_IP");
      // Every other device and port would repeat this.
      if (process->rank.given()) {
        return;
      }
    }
    devices.insert(ids.begin(), ids.end());
  }
  for (const Node& proxy : proxies) {
    const Count port = countIn(proxy["port"]);
    if (port && canonicalAddress(proxy["host"].text()) == name) {
      uses.push_back({*port, 1, "the proxy's port", port.origin});
    }
  }
  checkPortClashes(std::move(uses), " on a host", findings);
}

/// A host may mount the same weights elsewhere, and a shorter limit fails long requests only: hence
/// warnings.
void checkSameService(const Process& first, const Process& other, Findings& findings) {
  for (const std::string_view flag : {"model", "served-model-name", "max-model-len"}) {
    const Node& own = (*other.flags)[flag];
    const Node& usual = (*first.flags)[flag];
    if (!own.isScalar() || !usual.isScalar() || own.text() == usual.text()) {
      continue;
    }
    findings
        .add("instance-mismatch", {own, usual},
             formatted("processes that share their requests disagree: {} is {} in {}, but {} in {}",
                       flag, own.text(), own.origin.describe(), usual.text(),
                       usual.origin.describe()))
        .warningIf(true);
  }
}

}  // namespace

void checkLaunches(const Launches& launches, const Deployment& known, Findings& findings) {
  ProcessesByHost hosts;
  const Process* previous = nullptr;
  std::string host;
  for (const Process& process : launches.processes) {
    checkRanks(process, findings);
    checkDevices(process, known, findings);
    // Commands of one script run at once only if the earlier ones go to the background.
    const bool sameScript = previous != nullptr && previous->file == process.file &&
                            previous->address == process.address;
    if (!sameScript || !previous->background) {
      host = process.address.empty() || sameScript ? process.origin.describe() : process.address;
    }
    hosts[host].push_back(&process);
    previous = &process;
  }
  std::map<RoleKind, const Process*> firsts;
  for (const Instance& instance : instancesOf(launches.processes)) {
    checkInstance(instance, findings);
    // Without a proxy, instances may be services of their own.
    const Process* first =
        launches.proxies.empty()
            ? instance.front()
            : firsts.try_emplace(instance.front()->kind, instance.front()).first->second;
    for (const Process* process : instance) {
      checkSameService(*first, *process, findings);
    }
  }
  for (const auto& [name, processes] : hosts) {
    checkHost(name, processes, launches.proxies, findings);
  }
  for (const Node& proxy : launches.proxies) {
    checkProxy(proxy, launches.processes, hosts, findings);
  }
}

}  // namespace moeconf::vllm
