#pragma once

#include "runtimes/vllm/process.hpp"

// A server that Ray spreads over the nodes which `ray start` has joined.
namespace moeconf::vllm {

bool startsRay(const ShellWords& words);
/// Nothing for any other command.
std::optional<RayNode> rayNodeOf(const ShellCommand& command, const std::string& file);

bool runsOnRay(const Process& process);

/// The processes must have their degrees.
void checkRayCluster(const Launches& launches, const Deployment& known, Findings& findings);

/// Replaces the one server of a Ray cluster by a process on each node, as a spec would start them.
void spreadOverRayNodes(Launches& launches, const Deployment& known);

}  // namespace moeconf::vllm
