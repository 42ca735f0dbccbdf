#pragma once

#include "deployment/fact.hpp"
#include "document/findings.hpp"

namespace moeconf {

/// The device addresses in a copy of `/etc/hccn.conf`, by device id and as written. Empty after an
/// error, which names `host`.
std::vector<Text> parseHccnConf(const SourcePtr& source, std::string_view host, Findings& findings);

}  // namespace moeconf
