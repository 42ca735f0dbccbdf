#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The spec's `tls` as the `tls_config` of user_config.json.
namespace moeconf::mindie_deploy {

/// True and false override every channel's own switch. Null lets those switches apply.
inline constexpr std::string_view kTlsSwitchKey = "tls_enable";

/// The servers look for the CA files of these channels in the folder of the infer channel's.
inline constexpr std::array<std::string_view, 2> kOtherHttpChannels{"management", "metrics"};

/// An entry of the defaults' `tls channels`.
struct TlsChannel {
  /// Its name in a spec.
  std::string name;
  std::string switchKey;
  std::string filesKey;
  /// The vendor keeps each channel's files in a folder of the same layout.
  std::string folder;
  std::string caFile;
  /// It is off unless the spec names it.
  bool onlyWhenNamed = false;
};

/// Empty if the hardware is not known.
std::vector<TlsChannel> channelsOf(const Deployment& deployment);

bool inOneFolder(std::string_view path, std::string_view other);
void refuseSecondCaFolders(const Node& tls, Findings& findings);

Node tlsConfigOf(const Deployment& deployment);
/// The reverse, for `import`. Absent if `config` has the stock values.
Node tlsInSpec(const Deployment& deployment, const Node& config);

}  // namespace moeconf::mindie_deploy
