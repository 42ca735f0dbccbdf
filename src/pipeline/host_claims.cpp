#include "pipeline/host_claims.hpp"

#include <set>

#include "document/path.hpp"
#include "pipeline/spec_parents.hpp"
#include "site/address.hpp"

namespace moeconf {
namespace {

/// What two deployments both take of a host, as in "device 0 and port 8000". Empty if nothing.
std::string overlapOf(const HostUse& one, const HostUse& other) {
  Strings parts;
  const auto isOthers = [&](const Count& device) {
    return device && std::ranges::count(other.devices, device.value, &Count::value) > 0;
  };
  if (const auto device = std::ranges::find_if(one.devices, isOthers);
      device != one.devices.end()) {
    parts.push_back(formatted("device {}", **device));
  }

  std::set<Int> ports;
  for (const PortUse& own : one.ports) {
    for (const PortUse& others : other.ports) {
      if (own.first <= others.last() && others.first <= own.last()) {
        ports.insert(std::max(own.first, others.first));
      }
    }
  }
  for (const Int port : ports) {
    parts.push_back(formatted("port {}", port));
  }
  return listed(parts, "and");
}

}  // namespace

void HostClaims::add(const Compiled& compiled, const SourcePtr& spec, Findings& findings) {
  if (!spec || !compiled.stated.launcher().needsHosts()) {
    return;
  }
  const Owner owner{compiled.stated.name.valueOr(spec->name()), normalPath(spec->name()),
                    parentsOf(spec)};

  // Such specs are versions of one deployment, and do not run side by side.
  const auto isVersionOf = [&](const Owner& other) {
    return other.name == owner.name || holds(other.parents, owner.path) ||
           holds(owner.parents, other.path);
  };

  // One finding is enough for a pair of specs, and a few for a spec.
  constexpr std::size_t kMostRivals = 3;
  std::set<std::size_t> rivals;

  for (const HostSeats& seats : seatsByHost(compiled.stated.hosts)) {
    const Host& host = *seats.front();
    const std::string address = hostId(host);
    const auto use = std::ranges::find(compiled.effective.hostUses, address, &HostUse::address);
    if (use == compiled.effective.hostUses.end() || isLoopback(address)) {
      continue;
    }

    const auto [first, last] = claimsByAddress_.equal_range(address);
    for (auto earlier = first; earlier != last && rivals.size() < kMostRivals; ++earlier) {
      const Claim& claim = earlier->second;
      const Owner& other = owners_[claim.owner];
      const std::string overlap = isVersionOf(other) ? "" : overlapOf(*use, claim.use);
      if (!overlap.empty() && rivals.insert(claim.owner).second) {
        findings
            .add("host-clash", {host.origin.derived()},
                 formatted("{} also uses {} on {}", other.path, overlap, host.name))
            .help(formatted("if both run at once, give one other ports, or other devices with {}",
                            kVisibleDevices));
      }
    }
    claimsByAddress_.emplace(address, Claim{owners_.size(), *use});
  }
  owners_.push_back(owner);
}

}  // namespace moeconf
