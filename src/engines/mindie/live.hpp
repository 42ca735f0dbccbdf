#pragma once

#include "document/node.hpp"

// The deploy script keeps a service's state in user_config.json: it fills in `model_id`, and after
// scaling it adds the scale numbers to the counts.
namespace moeconf::mindie {

/// Empty unless this is the user_config.json of a service that has been deployed.
std::string modelIdOf(const Node& file);
/// The file as a new deployment of the same size would have it. Any other file is returned as it
/// is.
Node withoutState(Node file);
/// Turns a new deployment's file into the step from `running` to its size.
void writeScaleStep(Node& file, const Node& running);

}  // namespace moeconf::mindie
