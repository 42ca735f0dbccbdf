#pragma once

#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {

/// One `vllm serve`, with what places it apart from what it shares with its role.
struct Process {
  Origin origin;
  std::string file;
  /// Tells apart the hosts that one file starts servers on. It is empty for the file's own.
  std::string place;
  /// May be null.
  std::shared_ptr<const Site> site;
  /// The script goes on to its next command while this one runs.
  bool background = false;
  /// A condition that is not known decides whether it runs.
  bool isConditional = false;
  /// A word that is known at run time only may hold more flags.
  bool open = false;
  RoleKind kind = RoleKind::Mixed;
  /// Neither is null. The processes of one script often share them.
  std::shared_ptr<const Node> flags;
  /// The tree is absent for a `--config` file alone.
  std::shared_ptr<const Node> env;

  /// From HCCL_IF_IP; empty if that is not known.
  std::string address;
  Origin addressOrigin;
  /// The first of `interfaces` that is given.
  Text nic;
  /// The value of each of `kInterfaceVariables`.
  std::array<Text, kInterfaceVariables.size()> interfaces;
  Text visibleDevices;
  Text listenAddress;
  Count port;
  Count rank;
  Count startRank;
  Count localRanks;
  Text dpAddress;
  Count rpcPort;
  Count nodes;
  Count nodeRank;
  Text masterAddress;
  Count masterPort;
  Switch headless;
  Count kvPort;
  Text engineId;
  /// Its role's degrees, once the flags are read.
  Count dp;
  Count groupDevices;

  /// What stands for its host where the address is not known.
  std::string scriptHost() const { return place.empty() ? file : file + '\n' + place; }
};

/// As `Process::place`. The branches of a condition that is not known are mostly those of a leader
/// and of its workers, so each counts as a host.
std::string placeOf(const ShellCommand& command);

struct Proxy {
  Node flags;
  /// It is the example for the layerwise connector, which decode calls back.
  bool isLayerwise = false;
  /// What `routingGaps` finds between its lists and the processes.
  Node gaps;
};

/// One `ray start`.
struct RayNode {
  Origin origin;
  std::string file;
  std::string place;
  /// As in `ShellCommand`.
  bool isExcerpt = false;
  bool isHead = false;
  Text address;
  /// For a worker, the head that it joins.
  Text headAddress;
  Count headPort;
  /// Not given if it offers all of its host's.
  Count devices;
  Node env;
};

struct Launches {
  std::vector<Process> processes;
  std::vector<Proxy> proxies;
  std::vector<RayNode> rayNodes;
};

/// From scripts and `--config` files.
Launches launchesIn(const Files& files, const ReadContext& context);

/// The processes of one instance.
using Instance = std::vector<const Process*>;
std::vector<Instance> instancesOf(const std::vector<Process>& processes);

/// Ranks, devices and ports: of each process, and of the processes against each other and the
/// proxy. Returns what they take of each host.
std::vector<HostUse> checkLaunches(const Launches& launches, const Deployment& known,
                                   Findings& findings);

}  // namespace moeconf::vllm
