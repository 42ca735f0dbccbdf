#include "runtimes/vllm/process.hpp"

#include <map>

namespace moeconf::vllm {
namespace {

/// Where the processes of one instance meet.
struct MeetingPoint {
  RoleKind kind = RoleKind::Mixed;
  std::string leader;
  std::optional<Int> port;

  bool operator<(const MeetingPoint& other) const {
    return std::tie(kind, leader, port) < std::tie(other.kind, other.leader, other.port);
  }
};

/// Nothing for a process that is an instance by itself.
std::optional<MeetingPoint> meetingPointOf(const Process& process) {
  const Text& leader = process.masterAddress ? process.masterAddress : process.dpAddress;
  const bool hasDpPlace =
      process.rank.given() || process.localRanks.given() || process.startRank.given();
  if (!leader || !(hasDpPlace || process.nodes.above(1))) {
    return std::nullopt;
  }

  const Count& port = process.masterAddress ? process.masterPort : process.rpcPort;
  MeetingPoint point{.kind = process.kind, .leader = *leader, .port = port.value};

  // Each host has a loopback address of its own.
  if (oneOf(*leader, {"127.0.0.1", "::1", "localhost"})) {
    point.leader += process.address.empty() ? process.scriptHost() : process.address;
  }
  return point;
}

}  // namespace

std::string placeOf(const ShellCommand& command) {
  const std::string host = command.site ? command.site->host : "";
  return command.branch == 0 ? host : formatted("{} in branch {}", host, command.branch);
}

std::vector<Instance> instancesOf(const std::vector<Process>& processes) {
  std::vector<Instance> instances;
  std::map<MeetingPoint, std::size_t> positions;

  for (const Process& process : processes) {
    std::size_t position = instances.size();
    if (const auto point = meetingPointOf(process)) {
      position = positions.try_emplace(*point, position).first->second;
    }

    if (position == instances.size()) {
      instances.emplace_back();
    }
    instances[position].push_back(&process);
  }
  return instances;
}

}  // namespace moeconf::vllm
