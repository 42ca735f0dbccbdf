#pragma once

#include "pipeline/check.hpp"

namespace moeconf {

/// A spec that states every typed value of a deployment that was read from files. It reports an
/// error and returns an absent node if the deployment's size is not known.
Node draftSpec(const Subject& subject, const Node& flags, const Presets& presets,
               Findings& findings);

/// Compiles a draft as if a user had written it.
std::optional<Compiled> compileDraft(const Node& spec, const Workspace& workspace,
                                     Findings& findings);

}  // namespace moeconf
