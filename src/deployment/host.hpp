#pragma once

#include "deployment/role.hpp"

namespace moeconf {

/// After placement, a host has one such entry for each instance that it runs.
struct Host {
  Origin origin;
  /// Safe as a folder name. Made from the address where the inventory has none.
  std::string name;
  Text address;
  Text nic;
  /// Pins as the user gave them; after placement, the host's place. Instances count from 0 within a
  /// role.
  Fact<RoleKind> role;
  Count instance;
  /// By physical device id.
  std::vector<Text> deviceIps;
  std::vector<Text> superDeviceIds;
  Text superPod;
  /// Where the inventory tells: a hardware name, and the number of devices.
  Text hardware;
  Count devices;

  // Set by placement.
  Int nodeRank = 0;
  std::string masterAddress;
  Int dpRankStart = 0;
  /// Above 0 only where the host is shared, and other instances have the devices below it.
  Int firstDevice = 0;

  // Set by the runtime.
  /// How far this instance's ports lie above the deployment's, to leave room for those instances.
  Int portOffset = 0;
  /// Lists of ports by use.
  Node ports;
};

/// The entries of one host, in the order of its instances.
using HostSeats = std::vector<const Host*>;

/// In the order in which the hosts first appear.
std::vector<HostSeats> seatsByHost(const std::vector<Host>& hosts);

/// The host's address, or its name if the files do not tell the address.
inline std::string hostId(const Host& host) {
  return host.address.valueOr(host.name);
}

/// Under every runtime, this variable lists the devices that a process may use.
inline constexpr std::string_view kVisibleDevices = "ASCEND_RT_VISIBLE_DEVICES";
/// The numbers in such a list.
std::vector<Int> deviceIdsIn(std::string_view list);

inline constexpr std::string_view kHcclInterfaceVariable = "HCCL_SOCKET_IFNAME";
/// HCCL prefers this to the interface.
inline constexpr std::string_view kHcclAddressVariable = "HCCL_IF_IP";

}  // namespace moeconf
