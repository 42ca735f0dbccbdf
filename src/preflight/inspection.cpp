#include "preflight/inspection.hpp"

#include "catalog/catalog.hpp"
#include "document/path.hpp"

namespace moeconf::preflight {

bool Inspection::isKnownMissing(std::string_view path) const {
  return std::ranges::any_of(missingPaths,
                             [&](const std::string& missing) { return isUnder(path, missing); });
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
  // Its paths and device ids are those of the container.
  if (!host.use.contained.empty()) {
    host.findings.skipped("the devices, files and ports of servers in your own containers",
                          "run preflight inside the container, on the script that it runs");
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
