#pragma once

#include "runtimes/vllm/process.hpp"

// Which processes share a host, and which hosts make an instance.
namespace moeconf::vllm {

struct ScriptHost {
  /// A host whose script does not tell its address always has a name.
  Host host;
  std::vector<const Process*> processes;
};

struct HostLayout {
  /// Each has its leader first.
  std::vector<Instance> instances;
  std::vector<ScriptHost> hosts;
};

/// Puts the scripts' processes in the order of a spec's hosts: by role, instance and rank.
void sortByPlace(std::vector<Process>& processes, const Files& files);

/// Instances and hosts come in the order of the processes, to which the result points.
HostLayout hostLayoutOf(const std::vector<Process>& processes);

/// The hosts as a deployment lists them. One that runs several instances side by
/// side has an entry for each.
std::vector<Host> seatsIn(const HostLayout& layout);

}  // namespace moeconf::vllm
