#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"
#include "site/seating.hpp"

// A pin is a host's `role` or `instance`, by which the user chooses its place.
namespace moeconf {

/// Says how many hosts each role takes, for a finding's note.
std::string describeHostNeeds(const Deployment& deployment);

/// Returns the deployment's instances with only the pinned hosts in them, and reports the pins that
/// are impossible. The roles' sizes must be known.
Seating seatPinnedHosts(const Deployment& deployment, const std::vector<Host>& hosts,
                        Findings& findings);

/// Reports the first host that is pinned to a role that already has all its hosts. This is the
/// cause when there are enough hosts and `fillSeats` still fails.
void reportSurplusPin(const Deployment& deployment, const std::vector<Host>& hosts,
                      const Seating& seating, Findings& findings);

}  // namespace moeconf
