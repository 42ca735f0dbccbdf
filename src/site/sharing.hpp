#pragma once

#include "deployment/fact.hpp"
#include "site/seating.hpp"

// Puts several small instances on one host. As in seating.hpp, all is known by its index.
namespace moeconf {

/// An instance's part of a host.
struct HostShare {
  std::size_t host = 0;
  Int firstDevice = 0;
};

/// One share for each of the instances, which must be of one node. They are spread evenly over the
/// hosts that their pins allow. Nothing if the hosts have too few devices.
std::optional<std::vector<HostShare>> shareHosts(const Seating& seating,
                                                 const std::vector<Int>& devicesByRole,
                                                 const std::vector<Int>& devicesByHost);

}  // namespace moeconf
