#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

namespace moeconf {

/// Adds `options` and `env` to a draft spec, where the deployment that it renders differs from the
/// one that the user's files describe.
void addOverrides(Node& spec, Deployment actual, Deployment rendered, Findings& findings);

}  // namespace moeconf
