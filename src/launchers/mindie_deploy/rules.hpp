#pragma once

#include "launch/reading.hpp"

namespace moeconf::mindie_deploy {

/// Runs the launcher's rules on a deployment.
void checkRules(const Deployment& deployment, Findings& findings);

/// The part of them that is about the coordinator's section.
void checkCoordinator(const Deployment& deployment, Findings& findings);
/// The part of them that is about how a role's servers are spread over its pods.
void checkDistribution(const Deployment& deployment, const Role& role, Findings& findings);

/// Checks the encoding and the mode of a user's file.
void checkStorage(const File& file, const ReadContext& context);

}  // namespace moeconf::mindie_deploy
