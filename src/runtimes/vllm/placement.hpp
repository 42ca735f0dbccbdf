#pragma once

#include "launch/launch_plan.hpp"

// Which processes run on which host, with which devices and ports.
namespace moeconf::vllm {

/// Whether the role's dp ranks fill its nodes evenly, or each spans whole nodes.
bool packsIntoNodes(const Role& role);
/// Whether one dp rank needs more devices than a node has.
bool ranksSpanNodes(const Role& role);
bool portsAreKnown(const Deployment& deployment);

/// The role must pack into its nodes, and the ports must be known. An instance of one node has an
/// empty follower.
InstanceNodes planNodes(const Deployment& deployment, const Role& role, Int instance);

inline constexpr std::string_view kServerCountFlag = "api-server-count";
/// Whether the role has that flag, and headless nodes that would refuse it.
bool onlyLeaderCountsServers(const Deployment& deployment, const Role& role);

}  // namespace moeconf::vllm
