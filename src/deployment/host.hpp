#pragma once

#include "deployment/role.hpp"

namespace moeconf {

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
  /// Set by the engine: lists of ports by use.
  Node ports;
};

}  // namespace moeconf
