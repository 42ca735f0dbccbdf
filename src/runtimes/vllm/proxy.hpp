#pragma once

#include <map>

#include "runtimes/vllm/process.hpp"

// The proxy's lists of endpoints, against the processes that should serve them.
namespace moeconf::vllm {

using ProcessesByHost = std::map<std::string, std::vector<const Process*>>;

/// The endpoints that the proxy lists and no process serves (`unserved`), and the reverse
/// (`unlisted`). Absent if there are none, or if an address or a port is not known.
Node routingGaps(const Node& proxy, const std::vector<Process>& processes);

void checkProxy(const Node& proxy, const std::vector<Process>& processes,
                const ProcessesByHost& hosts, Findings& findings);

}  // namespace moeconf::vllm
