#pragma once

#include "runtimes/vllm/launch_rules.hpp"
#include "runtimes/vllm/process.hpp"

// Compares the proxy's lists of endpoints with the processes that should serve them.
namespace moeconf::vllm {

/// Under `unserved`, the endpoints that the proxy lists and no process serves. Under `unlisted`,
/// those that a process serves and the proxy does not list. Absent if there are none, or if an
/// address or a port is not known.
Node routingGaps(const Node& proxyFlags, const std::vector<Process>& processes);

void checkProxy(const Proxy& proxy, const ProcessesByHost& hosts, Findings& findings);

}  // namespace moeconf::vllm
