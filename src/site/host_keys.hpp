#pragma once

#include "deployment/fact.hpp"

// The keys of a host's entry.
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

}  // namespace moeconf
