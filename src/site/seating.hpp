#pragma once

#include <optional>
#include <vector>

// The choice of hosts for instances, on plain numbers. Hosts, roles and super pods are known by
// their index.
namespace moeconf {

struct HostToSeat {
  /// The role that the host is pinned to.
  std::optional<std::size_t> role;
  std::optional<std::size_t> superPod;
};

struct InstanceSeats {
  std::size_t role = 0;
  std::size_t size = 0;
  std::vector<std::size_t> hosts;
};

/// Fills instances that hold their pinned hosts already: in the hosts' order, unless another choice
/// keeps more instances inside one super pod. False if the pins leave too few hosts.
bool seatHosts(std::vector<InstanceSeats>& instances, const std::vector<HostToSeat>& hosts);
bool spansSuperPods(const InstanceSeats& instance, const std::vector<HostToSeat>& hosts);

}  // namespace moeconf
