#pragma once

#include "deployment/deployment.hpp"
#include "document/reader.hpp"

// The parts of a normalised spec that need no preset and no layout.
namespace moeconf {

/// What a spec, or flags alone, say apart from roles and hosts: the engine, hardware, model and
/// names. It requires nothing, adds no defaults and reads no file.
Deployment statedFacts(const Node& spec);

/// The hosts that the spec lists, or that its inventory lists. They are not placed yet.
std::vector<Host> hostsOf(const Node& spec, const Reader& reader, Findings& findings);

/// Waives the rules that the spec lists under `ignore`.
void applyWaivers(const Node& spec, Findings& findings);

}  // namespace moeconf
