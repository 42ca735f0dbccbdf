#pragma once

#include "deployment/traits.hpp"

// The engines of configs/engines.json, and the traits of their runtimes and launchers.
namespace moeconf {

Strings engineNames();
std::optional<EngineFacts> findEngineFacts(std::string_view name);
/// The engine of a spec or a preset file that names none.
EngineFacts defaultEngine();

/// The runtimes that the engines use, in their order.
/// The values that the spec's `launcher` can have with some engine, and with this one.
Strings launcherChoices();
Strings launcherChoices(const EngineFacts& engine, RoleKind role);

Strings runtimeNames();
const RuntimeTraits& runtimeTraits(std::string_view name);
const LauncherTraits& launcherTraits(std::string_view name);

/// These throw `std::logic_error` unless the traits.json describes every trait.
RuntimeTraits readRuntimeTraits(std::string_view name, const Node& file);
LauncherTraits readLauncherTraits(std::string_view name, const Node& file);

}  // namespace moeconf
