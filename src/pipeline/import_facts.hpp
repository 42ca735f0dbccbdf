#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// What a spec must state and an engine's files may leave open.
namespace moeconf {

/// Works out the sizes that follow from the roles' degrees and hosts. Reports an error and returns
/// false if a role, or a role's size, is still not known.
bool settleSizes(Deployment& deployment, Findings& findings);

/// Guesses the hardware if the files do not name it, and says so in a note.
void settleHardware(Deployment& deployment, Findings& findings);

}  // namespace moeconf
