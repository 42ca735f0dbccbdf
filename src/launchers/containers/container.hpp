#pragma once

#include "launch/launch_plan.hpp"

// What the launchers that put start scripts into containers have in common.
namespace moeconf::containers {

/// Each host has one container for its servers, and the first has one for the proxy too.
enum class Duty { Servers, Proxy };

constexpr std::string_view nameOfDuty(Duty duty) {
  return duty == Duty::Servers ? "servers" : "proxy";
}

/// It changes with the files that a container reads, so that a tool which compares only the
/// container's settings starts it anew. It also marks a file as ours.
inline constexpr std::string_view kFingerprintLabel = "moeconf.fingerprint";
inline constexpr std::string_view kHardwareLabel = "moeconf.hardware";

/// Where a container sees its scripts.
inline constexpr std::string_view kScriptFolder = "/moeconf";

/// The tree of configs/launchers/containers.json.
const Node& containerDefaults();
/// One of its times.
Int secondsOf(std::string_view name);
/// In bytes.
Int leastUsualSharedMemory();

/// A container that is to be written.
struct PlannedContainer {
  Duty duty = Duty::Servers;
  const Host* host = nullptr;
  /// Where it must see the rendered folder.
  std::string folder;
  Strings command;
  /// With those of the driver.
  Strings deviceFiles;
  std::vector<Mount> mounts;
  /// Not given for the proxy.
  Count sharedMemoryBytes;
  Switch privileged;
  /// The variables that its script takes from the environment.
  Strings variables;
  /// Their addresses are filled in. A node without HTTP has none.
  std::vector<HealthCheck> healthChecks;
  Node labels;
};

/// The servers' containers in the order of the hosts, and then the proxy's. Where a container
/// numbers its devices anew, this changes the device lists in `scripts`.
std::vector<PlannedContainer> planContainers(const Deployment& deployment, const LaunchPlan& plan,
                                             Files& scripts);

/// The words of a command that succeeds once all the checks do. There must be at least one.
Strings healthCommand(const std::vector<HealthCheck>& checks);

/// A container in a file that was written or read.
struct Container {
  Duty duty = Duty::Servers;
  Origin origin;
  /// The folder of its start script.
  std::string folder;
  /// The deployment's name, as the file tells it.
  Text namePrefix;
  Text image;
  /// The host's files that it gets. A pod names none, and has `deviceCount` instead.
  std::vector<Text> deviceFiles;
  Count deviceCount;
  std::vector<Mount> mounts;
  /// Unknown where it has no limit of its own, and not given where it has the small stock size.
  Count sharedMemoryBytes;
  Switch privileged;
  /// Nothing if it may get any variable.
  std::optional<Strings> variables;
  std::vector<Count> healthPorts;
  Node labels;
  /// Its whole part of the file. Absent for a pod that has its leader's part.
  Node settings;
};

/// The ports of the URLs in a health check's command, which is a text or a list of words.
std::vector<Count> portsInCommand(const Node& command);

inline Node textList(const Strings& texts) {
  return Node::array({texts.begin(), texts.end()});
}

}  // namespace moeconf::containers
