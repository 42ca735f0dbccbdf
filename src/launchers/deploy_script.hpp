#pragma once

#include "launch/launcher.hpp"

// What the vendor's Kubernetes deploy scripts have in common.
namespace moeconf {

/// A role's size, under keys that start with the script's `prefix` for that role.
void writePodCounts(Node& deploy, std::string_view prefix, const Role& role);
void takePodCounts(Node& deploy, std::string_view prefix, Role& role);

/// The image, the namespace, the hardware and the weights' mount.
void writeJobFacts(Node& deploy, const Deployment& deployment);
void takeJobFacts(Node& deploy, Deployment& deployment);

NextStep namespaceStep(const Deployment& deployment);
/// How to get the rendered folder to where the deploy script, run in `tools`, looks for it.
NextStep copyStep(const Deployment& deployment, const std::string& folder, std::string_view tools);

}  // namespace moeconf
