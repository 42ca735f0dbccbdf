#pragma once

#include <span>

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

namespace moeconf::mindie {

/// HCCL's table for one instance: version 1.2 where the hosts have super device ids, else 1.0.
/// Absent if device addresses are missing.
Node writeRankTable(std::span<const Host> hosts, const Deployment& deployment);
/// Reports hosts that lack what a rank table needs.
void requireDeviceAddresses(const Deployment& deployment, Findings& findings);

/// Checks a table, also for what the engine takes on trust, and returns its servers in order.
std::vector<Host> readRankTable(Node table, const Deployment& deployment, Findings& findings);

}  // namespace moeconf::mindie
