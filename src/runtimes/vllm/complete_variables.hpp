#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The environment of a spec's roles, in the order in which `completeRoles` works it out.
namespace moeconf::vllm {

/// Merges the role's variables over the defaults.
void completeVariables(const Deployment& deployment, Role& role, Findings& findings);
/// From spec version 2, removes the defaults that the release does not read.
void dropDeadDefaults(const Deployment& deployment, Node& env);
/// The role's options must be complete.
void raiseDefaultBuffer(const Deployment& deployment, Role& role);

/// Tells a spec of version 1 what version 2 would add.
void noteNewerDefaults(const Deployment& deployment, Findings& findings);

}  // namespace moeconf::vllm
