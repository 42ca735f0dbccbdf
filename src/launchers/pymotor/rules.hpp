#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// PyMotor's own rules. Each function is named after its rule's id.
namespace moeconf::pymotor {

// On a spec.

void unsupportedValue(const Deployment& deployment, Findings& findings);

// On a user_config.json, while it is read.

/// For the file of a mixed deployment.
void keyType(const Node& config, Findings& findings);
/// `flags` were read from the `engine_config` at `origin`.
void kvConfig(const Role& role, const Node& flags, const Origin& origin, Findings& findings);
void kvConnectorPool(const Role& role, const Node& flags, Findings& findings);
/// Each of the two maps has a role's `model` and `served_model_name`.
void instanceMismatch(const Node& prefill, const Node& decode, Findings& findings);
/// Reports the devices of a pod that no rank uses. Returns the number in use if it reported them.
std::optional<Int> attentionProduct(const Role& role, Findings& findings);
void kvConnector(const Node& config, const Deployment& deployment, Findings& findings);

// On a deployment that was read.

void dpRank(const Deployment& deployment, const Role& role, Findings& findings);

}  // namespace moeconf::pymotor
