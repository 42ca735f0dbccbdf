#pragma once

#include "deployment/deployment.hpp"

namespace moeconf {

/// Adds `options` and `env` to a draft spec, where the deployment that it renders differs from the
/// one that the user's files describe.
void addOverrides(Node& spec, Deployment actual, Deployment rendered);

/// Variables as a spec spells them: as text, or as values that are completed at launch.
Node variablesForSpec(Node env);

}  // namespace moeconf
