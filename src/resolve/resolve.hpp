#pragma once

#include "resolve/presets.hpp"

namespace moeconf {

/// What a normalised spec, or flags alone, say apart from roles and hosts: the engine, hardware,
/// model and names. Nothing is required or defaulted, and no file is read.
Deployment statedFacts(const Node& spec);

/// A normalised spec as a deployment: with its preset, layout, degrees and hosts. The engine has
/// yet to add its own defaults. Nothing if an error leaves no layout to go on with.
std::optional<Deployment> resolveSpec(const Node& spec, const Presets& presets,
                                      const Reader& reader, Findings& findings);

/// The hosts that the spec lists or names an inventory for, before placement.
std::vector<Host> hostsOf(const Node& spec, const Reader& reader, Findings& findings);

/// Waives the rules that the spec lists under `ignore`.
void applyWaivers(const Node& spec, Findings& findings);

}  // namespace moeconf
