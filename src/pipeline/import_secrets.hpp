#pragma once

#include "pipeline/import.hpp"

namespace moeconf {

/// Announces each secret that a finished spec holds. If asked, it writes `fromEnv` in place of
/// those that the launcher can take from the environment.
void handleSecrets(Node& spec, SecretHandling handling, const Deployment& deployment,
                   Findings& findings);

}  // namespace moeconf
