#pragma once

#include "deployment/fact.hpp"
#include "document/reader.hpp"

namespace moeconf {

/// True if the text is made of settings for numbered devices, such as `address_0=`.
bool looksLikeHccnConf(std::string_view text);

/// Checks a file whose host is not known (hosts.cpp).
void checkHccnConf(const SourcePtr& source, const Reader& reader, Findings& findings);

/// Returns the device addresses in a copy of `/etc/hccn.conf`, in the order of the device ids and
/// as they are written. The result is empty after an error, whose message names `host`
/// unless that is empty.
std::vector<Text> parseHccnConf(const SourcePtr& source, std::string_view host, Findings& findings);

}  // namespace moeconf
