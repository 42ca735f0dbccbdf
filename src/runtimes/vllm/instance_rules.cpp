// The rules on the processes of one instance, and on instances that share their requests.
#include <map>

#include "runtimes/vllm/launch_rules.hpp"

namespace moeconf::vllm {
namespace {

/// The process that starts each rank of an instance.
using RankOwners = std::map<Int, const Process*>;

/// Returns whether it reported anything.
bool instanceMismatchDegree(std::string_view name, Count Process::*degree, const Process& process,
                            const Process& leader, Findings& findings) {
  const Count& own = process.*degree;
  const Count& leaders = leader.*degree;
  if (!own || !leaders || *own == *leaders) {
    return false;
  }

  findings.add("instance-mismatch", {own, leaders, process.origin},
               formatted("{} is {} here, but {} in {}, of the same instance", name, *own, *leaders,
                         leader.origin.describe()));
  return true;
}

/// Returns whether it reported anything.
bool instanceMismatchDegrees(const Process& process, const Process& leader, Findings& findings) {
  const bool dpDiffers = instanceMismatchDegree("dp", &Process::dp, process, leader, findings);
  const bool rankSizeDiffers =
      instanceMismatchDegree("tp × pp × cp", &Process::groupDevices, process, leader, findings);
  return dpDiffers || rankSizeDiffers;
}

/// The ranks that a process has in its instance. With `--nnodes`, that is the rank of its node.
struct StartedRanks {
  Count first;
  Count count;

  bool areAllBelow(Int bound) const { return first && count && *first + *count <= bound; }
};

StartedRanks startedRanksOf(const Process& process) {
  return {.first = process.nodes.above(1) ? process.nodeRank : firstRankOf(process),
          .count = ranksOf(process)};
}

/// Adds the ranks to `owners`, up to one that has an owner. Returns whether there is such a rank.
bool dpRankStartedTwice(const Process& process, const StartedRanks& ranks, RankOwners& owners,
                        Findings& findings) {
  if (!ranks.first) {
    return false;
  }

  const Int end = *ranks.first + ranks.count.valueOr(1);
  for (Int rank = *ranks.first; rank < end; ++rank) {
    const auto [owner, isNew] = owners.emplace(rank, &process);
    if (!isNew && process.isConditional && owner->second->file == process.file) {
      // The script may run only one of the two.
      return true;
    }
    if (!isNew) {
      findings.add("dp-rank", {ranks.first, process.origin},
                   formatted("rank {} of this instance is also started at {}", rank,
                             owner->second->origin.describe()));
      return true;
    }
  }
  return false;
}

void dpRankMissing(const Instance& instance, const RankOwners& owners, Findings& findings) {
  // A single script is often checked without those of the other nodes.
  const Process& leader = *instance.front();
  const bool canCount = instance.size() > 1 && !leader.nodes.above(1);
  if (!canCount || !leader.dp.above(std::ssize(owners))) {
    return;
  }

  findings
      .add(
          "dp-rank", {leader.dp.origin.derived()},
          formatted("these scripts start {} of the instance's {} ranks", owners.size(), *leader.dp))
      .warningIf(true)
      .help("the instance waits for ever unless other scripts start the rest");
}

void checkInstanceRanks(const Instance& instance, Findings& findings) {
  const Process& leader = *instance.front();
  RankOwners owners;
  bool allRanksAreValid = true;

  for (const Process* process : instance) {
    const StartedRanks ranks = startedRanksOf(*process);
    const bool mismatches = instanceMismatchDegrees(*process, leader, findings);
    const bool repeatsRank = dpRankStartedTwice(*process, ranks, owners, findings);
    if (mismatches || repeatsRank || !ranks.areAllBelow(leader.dp.valueOr(0))) {
      allRanksAreValid = false;
    }
  }

  if (allRanksAreValid) {
    dpRankMissing(instance, owners, findings);
  }
}

/// These are warnings, because a host may mount the same weights elsewhere, and because a shorter
/// length fails only long requests.
void instanceMismatchService(const Instance& instance, const Process& reference,
                             Findings& findings) {
  for (const Process* process : instance) {
    for (const std::string_view flag : {"model", "served-model-name", "max-model-len", "block-size",
                                        "quantization", "kv-cache-dtype"}) {
      const Node& own = otherFlag(*process, flag);
      const Node& usual = otherFlag(reference, flag);
      if (!own.isScalar() || !usual.isScalar() || own.text() == usual.text()) {
        continue;
      }

      findings
          .add("instance-mismatch", {own, usual},
               formatted(
                   "processes that share their requests disagree: {} is {} in {}, but {} in {}",
                   flag, own.text(), own.origin.describe(), usual.text(), usual.origin.describe()))
          .warningIf(true);
    }
  }
}

/// A spec's hosts have a rule of their own.
void networkInterfaceOfScripts(const Instance& instance, Findings& findings) {
  const Process& leader = *instance.front();
  const auto isElsewhere = [&](const Process* process) {
    const bool joinsLeader = process->headless.is(true) || process->address != leader.address;
    return process->file != leader.file && joinsLeader;
  };
  const auto lacksInterface = [](const Process* process) {
    return process->env->present() && !process->nic.given();
  };

  const auto lacking = std::ranges::find_if(instance, lacksInterface);
  if (lacking == instance.end() || std::ranges::none_of(instance, isElsewhere) ||
      findings.has("network-interface")) {
    return;
  }

  findings
      .add("network-interface", {(*lacking)->origin.derived()},
           "this instance spans hosts, but this script names no network interface, so Gloo and "
           "HCCL may choose one that the peers cannot reach")
      .help(formatted(
          "export {}, and {}", kOwnAddressVariable,
          listed(Strings(kInterfaceVariables.begin(), kInterfaceVariables.end()), "and")));
}

/// A peer keeps what it has learnt about an instance under that instance's id. Scripts do not
/// always show which processes make one instance, so this runs only for a spec.
void kvConfigEngineIds(const std::vector<Instance>& instances, Findings& findings) {
  std::map<std::string, const Process*> leadersById;
  for (const Instance& instance : instances) {
    const Text& id = instance.front()->engineId;
    if (!id) {
      continue;
    }

    const auto [first, isNew] = leadersById.try_emplace(*id, instance.front());
    if (!isNew) {
      findings
          .add("kv-config", {id, first->second->engineId},
               formatted("two instances have the engine_id {}", inQuotes(*id)))
          .warningIf(true)
          .help("remove it, so that moeconf numbers the instances");
    }
  }
}

}  // namespace

void checkInstances(const Launches& launches, const Deployment& known, Findings& findings) {
  // Behind a proxy, all instances of a role are one service. Otherwise each may be its own.
  const bool hasProxy = !launches.proxies.empty();
  std::map<RoleKind, const Process*> firstOfRole;

  const std::vector<Instance> instances = instancesOf(launches.processes);
  if (!known.roles.empty()) {
    kvConfigEngineIds(instances, findings);
  }

  for (const Instance& instance : instances) {
    checkInstanceRanks(instance, findings);
    if (known.roles.empty()) {
      networkInterfaceOfScripts(instance, findings);
    }

    const Process* leader = instance.front();
    firstOfRole.try_emplace(leader->kind, leader);
    const Process* reference = hasProxy ? firstOfRole.at(leader->kind) : leader;
    instanceMismatchService(instance, *reference, findings);
  }
}

}  // namespace moeconf::vllm
