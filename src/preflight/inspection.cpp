#include "preflight/inspection.hpp"

#include "catalog/catalog.hpp"
#include "document/path.hpp"

namespace moeconf::preflight {

bool Inspection::isKnownMissing(std::string_view path) const {
  return std::ranges::any_of(missingPaths,
                             [&](const std::string& missing) { return isUnder(path, missing); });
}

std::vector<const Role*> Inspection::roles() const {
  std::vector<const Role*> own;
  std::vector<const Role*> all;
  for (const Role& role : deployment.roles) {
    const auto runsHere = [&](const Host& seat) {
      return seat.address.is(use.address) && seat.role.is(role.kind);
    };

    all.push_back(&role);
    if (std::ranges::any_of(deployment.hosts, runsHere)) {
      own.push_back(&role);
    }
  }
  return own.empty() ? all : own;
}

void Inspection::skipUnreadable(const std::string& path) {
  findings.skipped(path, "this user cannot read that; run preflight as the user of the servers");
}

const std::string& hostFact(std::string_view key) {
  return builtIn("host.json")[key].text();
}

std::string firstFewOf(Strings names) {
  constexpr std::size_t kMostNamed = 4;

  if (names.size() > kMostNamed + 1) {
    const std::size_t others = names.size() - kMostNamed;
    names.resize(kMostNamed);
    names.push_back(formatted("{} more", others));
  }
  return listed(names, "and");
}

void inspect(Inspection& host) {
  if (host.use.runsElsewhere) {
    host.findings.skipped(
        "the devices, files and ports of servers that start in a container or over ssh",
        "run preflight there, on the script that runs there");
    checkDriver(host);
    return;
  }

  // The driver makes the device files.
  if (checkDriver(host)) {
    checkDeviceFiles(host);
  }
  checkInterface(host);
  checkPorts(host);
  checkMounts(host);
  checkWeights(host);
  checkDeviceAddresses(host);
  checkNeededFiles(host);
  checkSharedMemory(host);
}

}  // namespace moeconf::preflight
