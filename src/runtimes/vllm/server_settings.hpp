#pragma once

#include "runtimes/vllm/command_line.hpp"
#include "runtimes/vllm/process.hpp"

// Separates what a process has in common with its role from what places it.
namespace moeconf::vllm {

inline constexpr Int kLastRank = 65535;

/// A flag that places a process, with the range of its values.
struct PlacementCount {
  std::string_view flag;
  Count Process::*member;
  Int least;
  Int most;
};

inline constexpr std::array kPlacementCounts{
    PlacementCount{"port", &Process::port, 1, kLastPort},
    PlacementCount{"data-parallel-rank", &Process::rank, 0, kLastRank},
    PlacementCount{"data-parallel-start-rank", &Process::startRank, 0, kLastRank},
    PlacementCount{"data-parallel-size-local", &Process::localRanks, 0, kLastRank},
    PlacementCount{"data-parallel-rpc-port", &Process::rpcPort, 1, kLastPort},
    PlacementCount{"nnodes", &Process::nodes, 1, kMaxNodes},
    PlacementCount{"node-rank", &Process::nodeRank, 0, kMaxNodes},
    PlacementCount{"master-port", &Process::masterPort, 1, kLastPort},
};

/// A command's flags. Several processes may have the same.
struct ServerSettings {
  /// Without what places a process.
  std::shared_ptr<const Node> flags;
  /// The flags that do: ports, ranks and peers' addresses.
  Node placement;
  bool open = false;
  RoleKind kind = RoleKind::Mixed;
  Count kvPort;
  Text listenAddress;
  Text engineId;
};

ServerSettings serverSettings(Arguments arguments, Findings& findings);
bool isPlacementFlagName(std::string_view name);
bool isPlacementFlag(const Node& flag);

/// Removes and returns the variables that name a process's address, interface and devices.
Node takePlacementVariables(Node& env);

/// A process's own values, over those that it shares with others.
struct Overlay {
  const Node& own;
  const Node& shared;

  const Node& operator[](std::string_view key) const;
};

/// Fills in a process from its settings and its placement variables. `ownFlags` are placement flags
/// that win over those of `settings`.
void place(Process& process, const ServerSettings& settings, const Node& ownFlags,
           const Overlay& variables, Findings& findings);

/// The part of `place` that takes the host's address, interface and devices.
void readPlacementVariables(Process& process, const Overlay& variables, Findings& findings);

}  // namespace moeconf::vllm
