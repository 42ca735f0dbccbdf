#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// moeconf always writes a role's limits, one served name and an absolute model path. A user's
// script may leave out the limits or the name, have several names, or name a model on a hub. A spec
// says so under `options`.
namespace moeconf::vllm {

/// Removes those options from a resolved deployment's roles, and returns them by role.
Node takeOmittedFlags(Deployment& deployment);
/// Undoes the defaults that completing the roles has put in their place.
void applyOmittedFlags(const Node& optionsByRole, Deployment& deployment, Findings& findings);

/// Makes the served name mean the same as in scripts that were read.
void keepMeaningOfServedName(Deployment& deployment);
/// Adds the options that leave out what the scripts of `deployment` leave out.
void addOmittedFlags(const Deployment& deployment, Node& spec);

}  // namespace moeconf::vllm
