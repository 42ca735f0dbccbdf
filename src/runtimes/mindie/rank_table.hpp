#pragma once

#include <span>

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// HCCL's table of the devices of one instance.
namespace moeconf::mindie {

/// The version of a table that has super pods.
inline constexpr std::string_view kSuperPodVersion = "1.2";
inline constexpr std::string_view kPlainVersion = "1.0";

// The table's keys.

inline constexpr std::string_view kServerCount = "server_count";
inline constexpr std::string_view kServerList = "server_list";
inline constexpr std::string_view kSuperPodList = "super_pod_list";
inline constexpr std::string_view kSuperPodId = "super_pod_id";

// A server's keys.

inline constexpr std::string_view kServerId = "server_id";
inline constexpr std::string_view kContainerIp = "container_ip";
inline constexpr std::string_view kDeviceList = "device";

// A device's keys.

inline constexpr std::string_view kDeviceId = "device_id";
inline constexpr std::string_view kDeviceIp = "device_ip";
inline constexpr std::string_view kSuperDeviceId = "super_device_id";
inline constexpr std::string_view kRankId = "rank_id";

/// Reports hosts that lack what a rank table needs.
void requireDeviceAddresses(const Deployment& deployment, Findings& findings);
/// The table has super pods if all hosts have super device ids. It is absent if device addresses
/// are missing.
Node writeRankTable(std::span<const Host> hosts, const Deployment& deployment);

/// The entry of `super_pod_list` that names this server. Absent if there is none.
const Node& podOf(const Node& server, const Node& pods);
/// For a table of `kSuperPodVersion` whose keys have been checked.
void checkSuperPods(const Node& table, const Deployment& deployment, Findings& findings);

/// Checks a table, also for what the engine does not check, and returns its servers in order.
std::vector<Host> readRankTable(Node table, const Deployment& deployment, Findings& findings);

}  // namespace moeconf::mindie
