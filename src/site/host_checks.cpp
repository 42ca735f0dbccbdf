#include "site/host_checks.hpp"

#include <map>

#include "catalog/hardware_catalog.hpp"

namespace moeconf {
namespace {

/// Chips that differ only in speed can serve together.
bool isSameKindOfHardware(const Hardware& a, const Hardware& b) {
  return a.generation == b.generation && a.visibleBytes == b.visibleBytes;
}

struct DeviceProblem {
  Origin origin;
  /// Completes the sentence "host NAME has ...".
  std::string text;
};

DeviceProblem deviceProblem(const Origin& origin, std::string_view has, std::string_view but) {
  return {origin, formatted("{}, but {}", has, but)};
}

std::optional<DeviceProblem> findDeviceProblem(const Deployment& deployment, const Host& host) {
  const Role& role = *deployment.role(*host.role);
  const Int used = role.devicesPerNode.valueOr(0);
  const std::string roleUses = formatted("{} uses {} on each host", role.name(), used);
  if (host.devices && *host.devices < used) {
    return deviceProblem(host.devices.origin, counted(*host.devices, "device"), roleUses);
  }

  const Int addresses = std::ssize(host.deviceIps);
  const std::string hasAddresses = counted(addresses, "device IP");
  if (addresses > 0 && addresses < used) {
    return deviceProblem(host.deviceIps.front().origin, hasAddresses, roleUses);
  }

  // A host lists either the devices that are used, or all its devices.
  const Hardware* hardware = deployment.hardware;
  const bool listsMoreThanUsed = addresses > 0 && addresses != used;
  if (listsMoreThanUsed && hardware != nullptr && addresses != hardware->devicesPerNode) {
    return deviceProblem(
        host.deviceIps.front().origin, hasAddresses,
        formatted("{} has {} devices and {}", hardware->name, hardware->devicesPerNode, roleUses));
  }

  const Int superDeviceIds = std::ssize(host.superDeviceIds);
  if (superDeviceIds > 0 && superDeviceIds != addresses) {
    return deviceProblem(host.superDeviceIds.front().origin,
                         counted(superDeviceIds, "super device id"), hasAddresses);
  }
  return std::nullopt;
}

struct AffectedHosts {
  Origin firstOrigin;
  Strings names;
};

}  // namespace

void checkHostHardware(const Deployment& deployment, const std::vector<Host>& hosts,
                       Findings& findings) {
  // If the deployment does not name its hardware, the first host that does sets it for the others.
  const Hardware* expected = deployment.hardware;
  std::string expectedBecause = "the deployment is for";

  for (const Host& host : hosts) {
    if (!host.hardware) {
      continue;
    }

    const Hardware* hardware = findHardware(*host.hardware);
    if (hardware == nullptr) {
      findings
          .add("host-hardware", {host.hardware},
               formatted("the hardware of host {} is not known", host.name))
          .help(suggestion(*host.hardware, hardwareNames()));
    } else if (expected == nullptr) {
      expected = hardware;
      expectedBecause = formatted("host {} is", host.name);
    } else if (!isSameKindOfHardware(*hardware, *expected)) {
      findings
          .add("host-hardware", {host.hardware},
               formatted("host {} is {}, but {} {}", host.name, hardware->name, expectedBecause,
                         expected->name))
          .help("all hosts of a deployment must be of one kind");
    }
  }
}

void checkHostDevices(const Deployment& deployment, const std::vector<Host>& hosts,
                      Findings& findings) {
  // The hosts of one inventory often share a problem. That is one mistake, and gives one finding.
  std::map<std::string, AffectedHosts> hostsByProblem;
  for (const Host& host : hosts) {
    if (const auto problem = findDeviceProblem(deployment, host)) {
      const auto position =
          hostsByProblem.try_emplace(problem->text, AffectedHosts{problem->origin}).first;
      position->second.names.push_back(host.name);
    }
  }

  for (const auto& [problem, affected] : hostsByProblem) {
    const std::string_view subject = affected.names.size() == 1 ? "host" : "each of";
    findings.add("host-devices", {affected.firstOrigin},
                 formatted("{} {} has {}", subject, listed(affected.names, "and"), problem));
  }
}

}  // namespace moeconf
