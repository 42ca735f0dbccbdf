#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

namespace moeconf::mindie_deploy {

/// Checks user_config.json. Of the two roles, it checks only what the deploy script needs.
void checkUserConfigKeys(Node& file, const Deployment& deployment, Findings& findings);
/// Checks the sections of mindie_env.json, and not the variables in them.
void checkEnvConfigKeys(Node& file, const Deployment& deployment, Findings& findings);

}  // namespace moeconf::mindie_deploy
