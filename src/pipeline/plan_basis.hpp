#pragma once

#include "pipeline/estimate.hpp"

namespace moeconf {

/// The deployment without roles that a plan starts from, and its demand. The model and lengths that
/// a plan cannot go without are filled into `spec`, each with a note. Nothing after an error.
std::optional<Deployment> planBasis(Node& spec, Demand& demand, const Workspace& workspace,
                                    Findings& findings);

}  // namespace moeconf
