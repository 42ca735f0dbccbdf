#pragma once

#include <set>

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// The hosts of an imported spec, and how they correspond to those of the files.
namespace moeconf {

/// Adds `hosts` and `nic` to a draft spec. `given` is the value of `--hosts`.
void addHostKeys(Node& spec, const Deployment& deployment, const Node& given, Findings& findings);

/// Leaves a large draft with one instance a role and no hosts. Returns the keys that restore its
/// size, or an absent node if it is small.
Node cutDownIfLarge(Node& spec, const Deployment& deployment);

/// Without hosts, a spec renders no scripts that could be compared with the user's.
bool needsStandInHosts(const Node& spec, const Deployment& deployment);
Node withStandInHosts(Node spec);

/// The addresses of these hosts that other hosts can reach.
std::set<std::string> reachableAddresses(const std::vector<Host>& hosts);

enum class HostNames {
  OfSpec,
  /// The spec has no hosts, so its patch can name none.
  StandIns,
};

struct HostMatch {
  HostNames names = HostNames::OfSpec;
  /// The addresses that the files have and the spec does not.
  std::set<std::string> formerAddresses;
  /// The addresses of the spec's hosts that have another interface than in the files.
  std::set<std::string> hostsWithNewInterface;
  std::size_t hostsInFiles = 0;
  std::size_t hostsInSpec = 0;

  bool hasAllHosts() const { return hostsInFiles >= hostsInSpec; }
};

/// Where the spec does not have a host of `actual`, that host takes the address of the spec's host
/// in the same place. Both can then be compared by address.
HostMatch matchHosts(Deployment& actual, Node& records, const std::vector<Host>& ofSpec,
                     HostNames names);

}  // namespace moeconf
