#pragma once

#include <cstddef>
#include <optional>
#include <vector>

// Chooses the hosts of each instance. This is the algorithm alone: hosts, roles and super pods are
// known by their index, and it reports nothing.
namespace moeconf {

struct HostToSeat {
  /// The role that the host is pinned to.
  std::optional<std::size_t> role;
  std::optional<std::size_t> superPod;
};

struct InstanceSeats {
  std::size_t role = 0;
  /// Instances count from 0 within a role.
  std::size_t number = 0;
  /// The number of hosts that it needs.
  std::size_t size = 0;
  std::vector<std::size_t> hosts;

  std::size_t freeSeats() const { return size - hosts.size(); }
};

struct Seating {
  std::vector<HostToSeat> hosts;
  /// In the order of their roles and numbers.
  std::vector<InstanceSeats> instances;
};

/// Fills the instances, which must already hold the hosts that are pinned to them. It takes the
/// hosts in their order, unless another choice keeps more instances inside one super pod. Returns
/// false if the pins leave too few hosts.
bool fillSeats(Seating& seating);

bool spansSuperPods(const InstanceSeats& instance, const std::vector<HostToSeat>& hosts);

}  // namespace moeconf
