#pragma once

#include "deployment/fact.hpp"

// The keys of a host's entry, and the titles under which inventories give them.
namespace moeconf {

enum class HostKey {
  Name,
  Address,
  Nic,
  Role,
  Instance,
  HccnConf,
  DeviceIps,
  SuperDeviceIds,
  SuperPod,
  Hardware,
  Devices
};
template <>
inline constexpr std::array<std::string_view, 11> kNames<HostKey> = {
    "name",      "address",        "nic",      "role",     "instance", "hccnConf",
    "deviceIps", "superDeviceIds", "superPod", "hardware", "devices"};

/// True for a key whose value is a list with one item for each device.
constexpr bool isPerDevice(HostKey key) {
  return key == HostKey::DeviceIps || key == HostKey::SuperDeviceIds;
}

/// Finds a key by the spec's name for it, in any letter case and with or without `_` and `-`.
std::optional<HostKey> hostKeyNamed(std::string_view word);

/// Finds a key by the spec's name, or by a title that people give their columns. A vague title
/// counts as the name.
std::optional<HostKey> hostKeyTitled(std::string_view title);

/// Finds the key that an unknown title is probably a misspelling of.
std::optional<HostKey> hostKeyNear(std::string_view title);

/// Returns a title in the form in which it is compared: folded, without punctuation, and in UTF-8
/// even if it was saved as GBK.
std::string normalTitle(std::string_view title);

/// True for `host`, `node` and `server`. Such a column holds the address if no other column does.
bool isVagueTitle(std::string_view title);

bool isPasswordTitle(std::string_view title);

}  // namespace moeconf
