#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The spec's `launcher`, and the keys that only some launchers use.
namespace moeconf {

/// The deployment must have its roles. Returns false after an error.
bool chooseLauncher(const Text& name, Deployment& deployment, Findings& findings);

/// These are notes and not errors, because one base spec may describe a site for several targets.
void noteUnusedSiteKeys(const Node& spec, const Deployment& deployment, Findings& findings);

}  // namespace moeconf
