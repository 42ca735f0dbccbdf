#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

// The spec's `tls`, which has a switch and files for each of MindIE's channels.
namespace moeconf::mindie {

bool isTlsOff(const Node& tls, std::string_view channel);
/// The channel's own file under this key, or else the one for all channels.
const Node& tlsFile(const Node& tls, std::string_view channel, std::string_view key);

/// Sets the switches and files in a config.json that holds the stock values.
void writeTls(Node& config, const Node& tls, Findings& findings);

}  // namespace moeconf::mindie
