#pragma once

#include "deployment/deployment.hpp"

// The spec's `tls` as the `tls_config` of user_config.json.
namespace moeconf::mindie_deploy {

/// True and false override every channel's own switch. Null lets those switches apply.
inline constexpr std::string_view kTlsSwitchKey = "tls_enable";

Node tlsConfigOf(const Deployment& deployment);
/// The reverse, for `import`. Absent if `config` has the stock values.
Node tlsInSpec(const Deployment& deployment, const Node& config);

}  // namespace moeconf::mindie_deploy
