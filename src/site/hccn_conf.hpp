#pragma once

#include "deployment/fact.hpp"
#include "document/findings.hpp"

namespace moeconf {

/// Returns the device addresses in a copy of `/etc/hccn.conf`, in the order of the device ids and
/// as they are written. The result is empty after an error, whose message names `host`.
std::vector<Text> parseHccnConf(const SourcePtr& source, std::string_view host, Findings& findings);

}  // namespace moeconf
