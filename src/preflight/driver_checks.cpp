// The driver and its device files.
#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "preflight/inspection.hpp"

namespace moeconf::preflight {
namespace {

// The driver.

/// From a file of `KEY=value` lines.
std::optional<std::string> valueInFile(const std::string& path, std::string_view key,
                                       const Machine& machine) {
  const std::string text = machine.textOf(path).value_or("");
  for (const std::string_view line : split(text, "\n")) {
    const auto parts = split(line, "=\"\r");
    if (parts.size() > 1 && lower(trim(parts[0])) == lower(key)) {
      return std::string(trim(parts[1]));
    }
  }
  return std::nullopt;
}

/// Where the driver may be, the likeliest first. A container may have the host's record, and the
/// driver itself in the usual place.
Strings driverPrefixes(const Machine& machine) {
  Strings prefixes{hostFact("usualPrefix")};
  const auto recorded = valueInFile(hostFact("installRecord"), hostFact("prefixKey"), machine);
  if (recorded && recorded->starts_with('/')) {
    prefixes.insert(prefixes.begin(), *recorded);
  }
  return prefixes;
}

// Device files.

/// A folder of that name is what a container engine leaves for a mount without a source.
bool lacksDeviceFile(const std::string& path, const Machine& machine) {
  const PathInfo::Kind kind = machine.look(path).kind;
  return kind == PathInfo::Kind::Missing || kind == PathInfo::Kind::Folder;
}

Strings missingAmong(Strings paths, const Machine& machine) {
  std::erase_if(paths, [&](const std::string& path) { return !lacksDeviceFile(path, machine); });
  return paths;
}

/// Where the files do not tell the hardware, the kind that suits this host best stands in.
const Hardware& likelyHardware(const Inspection& host) {
  if (host.deployment.hardware != nullptr) {
    return *host.deployment.hardware;
  }

  const auto missingFiles = [&](const Hardware* hardware) {
    return missingAmong(hardware->driverFiles, host.machine).size();
  };
  return *std::ranges::min(hardwareFamilies(), {}, missingFiles);
}

/// In the order of their numbers.
Strings presentDeviceFiles(const Hardware& hardware, const Machine& machine) {
  const std::string& prefix = hardware.deviceFilePrefix;

  std::map<Int, std::string> byNumber;
  for (const std::string& name : machine.list(parentPath(prefix))) {
    const std::string path = joinPath(parentPath(prefix), name);
    const std::string number = path.starts_with(prefix) ? path.substr(prefix.size()) : "";
    if (allDigits(number) && !lacksDeviceFile(path, machine)) {
      byNumber.emplace(parseInteger(number).value_or(0), path);
    }
  }

  Strings paths;
  for (const auto& [number, path] : byNumber) {
    paths.push_back(path);
  }
  return paths;
}

Finding& reportMissingDevices(const Strings& missing, Inspection& host) {
  return host.findings
      .add("device-file", {atPath(missing.front())},
           formatted("the servers need {}, which this host does not have", firstFewOf(missing)))
      .help("npu-smi info shows the devices that the driver has found");
}

void deviceFilesOfContainer(const std::vector<Text>& files, Inspection& host) {
  Strings paths;
  for (const Text& file : files) {
    if (file) {
      paths.push_back(*file);
    }
  }

  if (const Strings missing = missingAmong(paths, host.machine); !missing.empty()) {
    reportMissingDevices(missing, host);
  }
}

void deviceFileRights(Strings paths, Inspection& host) {
  std::erase_if(paths, [&](const std::string& path) { return host.machine.mayWrite(path); });
  if (paths.empty()) {
    return;
  }

  // Another user may start the servers.
  host.findings
      .add("device-file", {atPath(paths.front())},
           formatted("this user may not use {}", firstFewOf(paths)))
      .warningIf(true)
      .help("start the servers as a member of the group that owns these files");
}

/// A server's device ids are positions among the device files that it sees.
void deviceFilesByPosition(Inspection& host) {
  const Hardware& hardware = likelyHardware(host);
  const Strings present = presentDeviceFiles(hardware, host.machine);

  std::set<Int> ids;
  for (const Count& device : host.use.devices) {
    if (device.above(-1)) {
      ids.insert(*device);
    }
  }
  if (ids.empty()) {
    host.findings.skipped(
        "the number of devices",
        formatted("the files do not tell it; if {} is set from a variable, give that with --var",
                  kVisibleDevices));
  }

  Strings needed = hardware.driverFiles;
  for (const Int id : ids) {
    needed.push_back(formatted("{}{}", hardware.deviceFilePrefix, id));
  }

  const bool hasEnough = ids.empty() || *ids.rbegin() < std::ssize(present);
  const bool hasDriverFiles = missingAmong(hardware.driverFiles, host.machine).empty();
  const bool hasJustItsOwn = hasEnough && ids.size() == present.size();
  const Strings missing = missingAmong(hasJustItsOwn ? hardware.driverFiles : needed, host.machine);

  if (!missing.empty()) {
    const bool takesOthers = hasEnough && hasDriverFiles;
    reportMissingDevices(missing, host)
        .warningIf(takesOthers)
        .note(takesOthers ? "devices are counted from 0 without gaps, so the servers take others"
                          : "");
  } else if (!host.use.container) {
    deviceFileRights(hasJustItsOwn ? present : needed, host);
  }
}

}  // namespace

std::optional<std::string> driverVersion(const Machine& machine) {
  for (const std::string& prefix : driverPrefixes(machine)) {
    for (const Node& key : builtIn("host.json")["versionKeys"]) {
      const std::string file = joinPath(prefix, hostFact("versionFile"));
      if (auto version = valueInFile(file, key.text(), machine);
          version && madeOf(*version, "._-")) {
        return version;
      }
    }
  }
  return std::nullopt;
}

bool checkDriver(Inspection& host) {
  const Strings prefixes = driverPrefixes(host.machine);
  for (const std::string& prefix : prefixes) {
    for (const std::string_view key : {"versionFile", "libraries"}) {
      const std::string path = joinPath(prefix, hostFact(key));
      const PathInfo info = host.machine.look(path);
      if (info.kind == PathInfo::Kind::Hidden) {
        host.skipUnreadable(path);
      }
      if (info.kind != PathInfo::Kind::Missing) {
        return true;
      }
    }
  }

  const std::string versionFile = joinPath(prefixes.front(), hostFact("versionFile"));
  host.findings
      .add("host-driver", {atPath(parentPath(versionFile))},
           formatted("the NPU driver is not here: there is no {}", versionFile))
      .help("install the driver; inside a container, mount the host's driver folder");

  if (host.findings.waives("host-driver")) {
    return true;
  }

  // These come with the driver.
  std::ranges::copy(host.deployment.runtime().driverMounts, std::back_inserter(host.missingPaths));
  return false;
}

void checkDeviceFiles(Inspection& host) {
  const std::string& prefix = likelyHardware(host).deviceFilePrefix;
  if (host.machine.look(prefix).kind == PathInfo::Kind::Hidden) {
    host.skipUnreadable(parentPath(prefix));
  } else if (host.use.container && !host.use.container->deviceFiles.empty()) {
    deviceFilesOfContainer(host.use.container->deviceFiles, host);
  } else {
    deviceFilesByPosition(host);
  }
}

}  // namespace moeconf::preflight
