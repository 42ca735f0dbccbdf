#pragma once

#include "deployment/deployment.hpp"
#include "preflight/machine.hpp"

namespace moeconf::preflight {

/// The parts of the deployment that the user knows to run on this host still.
struct StillRunning {
  bool servers = false;
  bool proxy = false;
};

/// One run of the checks on one host.
struct Inspection {
  const Deployment& deployment;
  const HostUse& use;
  const Machine& machine;
  StillRunning stillRunning;
  Findings& findings;

  /// The paths that a finding has said are missing.
  Strings missingPaths;

  /// The roles that run on this host, or all if that is not known.
  std::vector<const Role*> roles() const;
  /// Whether the path is, or lies below, one of those. A second finding would repeat the first.
  bool isKnownMissing(std::string_view path) const;
  /// Notes that a path could not be read.
  void skipUnreadable(const std::string& path);
};

/// The tree of configs/host.json has the text under this key.
const std::string& hostFact(std::string_view key);

/// The place of a finding about one of the host's files.
inline Origin atPath(const std::string& path) {
  return Origin::named(path, Standing::Written);
}

/// "a, b, c and 60 more".
std::string firstFewOf(Strings names);

/// Runs all checks. A fault that would explain a later one is looked for first.
void inspect(Inspection& host);

// driver_checks.cpp

/// Nothing if the driver's files do not tell it.
std::optional<std::string> driverVersion(const Machine& machine);
/// Returns false after an error.
bool checkDriver(Inspection& host);
void checkDeviceFiles(Inspection& host);

// address_checks.cpp

void checkDeviceAddresses(Inspection& host);

// interface_checks.cpp

/// Whether the machine has this address, which must be in its standard spelling.
bool hasAddress(const std::vector<NetworkInterface>& interfaces, const std::string& address);
void checkInterface(Inspection& host);

// port_checks.cpp

void checkPorts(Inspection& host);

// storage_checks.cpp

void checkMounts(Inspection& host);
void checkSharedMemory(Inspection& host);

// weight_checks.cpp

void checkWeights(Inspection& host);

// access_checks.cpp

void checkNeededFiles(Inspection& host);

}  // namespace moeconf::preflight
