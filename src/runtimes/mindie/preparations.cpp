#include "runtimes/mindie/preparations.hpp"

#include "runtimes/mindie/host_use.hpp"
#include "runtimes/mindie/server_config.hpp"
#include "runtimes/mindie/tls.hpp"

namespace moeconf::mindie {
namespace {

/// One line for each channel.
Strings tlsFileGroups(const Node& config) {
  Strings groups;
  for (const TlsChannel& channel : channelsInUse(config)) {
    groups.push_back(formatted("{}: {}", channel.name, join(filesOf(channel, config), " ")));
  }

  const Node& server = config.at(kServerConfig);
  if (!groups.empty() && server["kmcKsfMaster"].present()) {
    groups.push_back(formatted("key store: {} {}", server["kmcKsfMaster"].text(),
                               server["kmcKsfStandby"].text()));
  }
  return groups;
}

std::string sharedMemoryStep(const Deployment& deployment) {
  std::size_t instances = 1;
  for (const HostSeats& seats : seatsByHost(deployment.hosts)) {
    instances = std::max(instances, seats.size());
  }
  const Int bytes = sharedMemoryBytes(deployment.roles.front(), static_cast<Int>(instances));

  // The engine wants a little more than that, so a whole number of GiB is not enough.
  return formatted(
      "give each container --shm-size {}g or more: MindIE needs {:.1f} GiB of /dev/shm",
      bytes / kBytesPerGibibyte + 1, static_cast<double>(bytes) / kBytesPerGibibyte);
}

}  // namespace

Strings certificateSteps(std::string_view where, const Strings& groups) {
  if (groups.empty()) {
    return {};
  }

  Strings steps{
      formatted("TLS is on: set tls: false, or put the following files below {}, with "
                "mode 640 or tighter and owned by the user that runs MindIE",
                where)};
  for (const std::string& group : groups) {
    steps.push_back("  " + group);
  }
  return steps;
}

Strings preparations(const Deployment& deployment, const LaunchPlan& plan) {
  if (deployment.launcher().placesRanks) {
    return {};
  }

  Strings steps;
  if (!deployment.launcher().startsContainers) {
    steps.push_back(sharedMemoryStep(deployment));
  }
  steps.emplace_back(
      "chown the copied folder to the user that runs MindIE, which refuses another user's files; "
      "start.sh otherwise runs from private copies");

  const Strings groups = tlsFileGroups(plan.roles.front().config.value().tree);
  std::ranges::move(certificateSteps("MindIE's install folder on each host", groups),
                    std::back_inserter(steps));
  return steps;
}

}  // namespace moeconf::mindie
