#pragma once

#include "launch/launcher.hpp"

// What the deploy script makes of `tls_config` for the servers (update_server_tls_info). The infer
// switch covers their three HTTP channels. The management channel's files also serve between them.
namespace moeconf::mindie_deploy {

/// The rule `tls-files`, for a deployment that was read from files.
void checkServerTls(const Deployment& deployment, Findings& findings);

/// Names the files that the pods need. Empty if TLS is off.
std::vector<NextStep> certificateSteps(const Deployment& deployment);

}  // namespace moeconf::mindie_deploy
