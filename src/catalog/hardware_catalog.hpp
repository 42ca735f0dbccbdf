#pragma once

#include "deployment/hardware.hpp"

// The hardware of configs/hardware.json. The catalog owns every `Hardware`.
namespace moeconf {

/// By name or alias, in any letter case. Null if there is none.
const Hardware* findHardware(std::string_view name);
Strings hardwareNames();
Strings hardwareAliases();

/// The kinds that a user chooses from: all but the entries for single chips.
std::vector<const Hardware*> hardwareKinds();
/// The first entry of each family.
std::vector<const Hardware*> hardwareFamilies();
/// The most devices that a node of any hardware has.
Int mostDevicesPerNode();

/// Throws `std::logic_error` unless the entry describes the hardware fully.
Hardware readHardware(std::string_view name, const Node& entry);

}  // namespace moeconf
