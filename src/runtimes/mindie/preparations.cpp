#include "runtimes/mindie/preparations.hpp"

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

/// From TOTAL_SHARED_MEMORY_PER_DP in shared_memory.h, which llm_manager_impl.cpp checks at start.
std::string sharedMemoryStep(const Role& role) {
  constexpr Int kMebibytesPerRank = 656;
  constexpr Int kMebibytesPerGibibyte = 1024;

  const Int ranks = quotient(role.dp, role.nodesPerInstance).valueOr(1);
  const Int mebibytes = ranks * kMebibytesPerRank;
  // The engine wants a little more than that, so a whole number of GiB is not enough.
  const Int gibibytes = mebibytes / kMebibytesPerGibibyte + 1;
  return formatted(
      "give each container --shm-size {}g or more: MindIE needs {:.1f} GiB of /dev/shm, {} MiB for "
      "each dp rank on a host",
      gibibytes, static_cast<double>(mebibytes) / kMebibytesPerGibibyte, kMebibytesPerRank);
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

  Strings steps{sharedMemoryStep(deployment.roles.front()),
                "chown the copied folder to the user that runs MindIE, which refuses another "
                "user's files; start.sh otherwise runs from private copies"};

  const Strings groups = tlsFileGroups(plan.roles.front().config.value().tree);
  std::ranges::move(certificateSteps("MindIE's install folder on each host", groups),
                    std::back_inserter(steps));
  return steps;
}

}  // namespace moeconf::mindie
