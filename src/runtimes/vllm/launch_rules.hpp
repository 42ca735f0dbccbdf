#pragma once

#include <map>

#include "runtimes/vllm/process.hpp"

// The rules on ranks, devices and ports, which `checkLaunches` runs. In their files, each rule's
// function has a name that starts with the rule's id.
namespace moeconf::vllm {

/// The processes that run on one host at the same time. The key is the host's address, or else the
/// place of the first of those commands.
using ProcessesByHost = std::map<std::string, std::vector<const Process*>>;

// process_rules.cpp
void checkProcess(const Process& process, const Deployment& known, Findings& findings);

// instance_rules.cpp
void checkInstances(const Launches& launches, const Deployment& known, Findings& findings);

// host_rules.cpp
std::vector<HostUse> checkHosts(const ProcessesByHost& hosts, const std::vector<Proxy>& proxies,
                                Findings& findings);

// What those files ask of a process.

/// One of the flags that the process has no member for.
const Node& otherFlag(const Process& process, std::string_view name);
/// The name of the connector that moves its cache.
const std::string& connectorOf(const Process& process);

/// The number of dp ranks that it runs.
Count ranksOf(const Process& process);
Count firstRankOf(const Process& process);
/// The number of devices that it needs on its own node.
Count devicesOf(const Process& process);

}  // namespace moeconf::vllm
