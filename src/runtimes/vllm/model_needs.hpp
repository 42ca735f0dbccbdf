#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// Turns what a model's family needs, from configs/models/, into a role's values.
namespace moeconf::vllm {

/// The options that a recipe's and the spec's are merged over. Empty for a spec that keeps the
/// defaults of version 1.
Node neededOptions(const Deployment& deployment, const Role& role);

/// Gives each role its speculative method and its draft model.
void completeDrafts(Deployment& deployment, Findings& findings);

/// Says which options a config.json left in doubt, unless the spec gives them.
void noteOptionsInDoubt(const Deployment& deployment, Findings& findings);

}  // namespace moeconf::vllm
