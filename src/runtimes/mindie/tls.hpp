#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"
#include "runtimes/mindie/tls_channels.hpp"

// The spec's `tls`, which has a switch and files for each of MindIE's channels.
namespace moeconf::mindie {

bool isTlsOff(const Node& tls, std::string_view channel);
/// The channel's own file under this key, or else the one for all channels.
const Node& tlsFile(const Node& tls, std::string_view channel, std::string_view key);

/// The server reads the CA files of all HTTP channels from one folder.
void refuseSecondCaFolder(const Node& file, Findings& findings);

/// Sets the switches and files in a config.json that holds the stock values.
void writeTls(Node& config, const Node& tls, const Role& role, Findings& findings);

/// The path as it is below the install folder, which the engine puts in front of any path.
std::string belowInstallFolder(const std::string& path);

/// The channels whose files a server with this config reads.
std::vector<TlsChannel> channelsInUse(const Node& config);
/// A channel's files, as paths below the install folder.
Strings filesOf(const TlsChannel& channel, const Node& config);

}  // namespace moeconf::mindie
