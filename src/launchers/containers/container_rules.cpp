#include "launchers/containers/container_rules.hpp"

#include "document/launch_value.hpp"
#include "launch/script_text.hpp"
#include "launch/start_scripts.hpp"
#include "launchers/containers/devices.hpp"

namespace moeconf::containers {
namespace {

// container-devices

std::string adviceOnDevices(const Container& container) {
  if (container.deviceCount.given()) {
    return formatted("the cluster chooses the devices, so count them from 0 in {}",
                     kVisibleDevices);
  }
  if (container.labels[kFingerprintLabel].present()) {
    return formatted("choose the host's devices with {} under env", kVisibleDevices);
  }
  return formatted("count them from 0 in {}, or give the container more", kVisibleDevices);
}

void reportMissingDevice(const Origin& named, Int position, const Container& container,
                         Findings& findings) {
  findings
      .add("container-devices", {named, container.deviceCount, container.origin},
           formatted("a server uses device {}, but its container has {}, counted from 0", position,
                     counted(std::ssize(deviceIdsOf(container)), "device")))
      .help(adviceOnDevices(container));
}

/// Without a list of visible devices, the runtime's own numbers are positions.
void containerDevicesInUse(const Container& container, const HostUse& use, Findings& findings) {
  const std::vector<Int> ids = deviceIdsOf(container);
  for (const Count& device : use.devices) {
    if (device && !holds(ids, *device) && *device >= std::ssize(ids)) {
      reportMissingDevice(device.origin, *device, container, findings);
      return;
    }
  }
}

// container-health

void containerHealth(const Container& container, const HostUse& use, Findings& findings) {
  if (!use.healthPorts) {
    return;
  }

  for (const Count& port : container.healthPorts) {
    if (!port || holds(*use.healthPorts, *port)) {
      continue;
    }

    Suspects suspects{port};
    for (const PortUse& served : use.ports) {
      if (holds(*use.healthPorts, served.first)) {
        suspects.emplace_back(served.origin);
      }
    }
    findings
        .add("container-health", std::move(suspects),
             formatted("the health check asks port {}, where no server of the container answers",
                       *port))
        .help("set the port under ports, or change the health check too");
    return;
  }
}

// container-variable

std::optional<Origin> placeOfReference(const Node& tree, const std::string& variable) {
  if (launchValueAs<FromEnv>(tree) == FromEnv{variable}) {
    return tree.origin;
  }
  for (const Node& child : tree) {
    if (std::optional<Origin> place = placeOfReference(child, variable)) {
      return place;
    }
  }
  return std::nullopt;
}

void containerVariable(const Container& container, const File& script, Findings& findings) {
  for (const std::string& name : requiredVariablesIn(textOf(script))) {
    if (holds(container.variables.value(), name) || script.standIns.contains(name)) {
      continue;
    }

    findings
        .add("container-variable", {placeOfReference(script.tree, name).value_or(container.origin)},
             formatted(
                 "the start script needs {}, which its container gets only if the image sets it",
                 name))
        .help(container.deviceCount.given()
                  ? "write {fromSecret: {name: NAME, key: KEY}}, or add it with patch"
                  : "add it to the container's variables");
  }
}

}  // namespace

bool getsOnlyNamedDevices(const Container& container) {
  const bool mayGetMore =
      container.variables && holds(*container.variables, "ASCEND_VISIBLE_DEVICES");
  if (container.deviceCount.given()) {
    return container.deviceCount.above(0);
  }
  return !container.privileged.is(true) && !mayGetMore;
}

void restoreDeviceList(const Container& container, Node& list, Findings& findings) {
  if (!getsOnlyNamedDevices(container)) {
    return;
  }

  const std::vector<Int> ids = deviceIdsOf(container);
  const std::vector<Int> positions = deviceIdsIn(list.text());
  const auto isBeyond = [&](Int position) { return position >= std::ssize(ids); };
  if (const auto beyond = std::ranges::find_if(positions, isBeyond); beyond != positions.end()) {
    reportMissingDevice(list.origin, *beyond, container, findings);
    return;
  }

  renumber(list, [&](Int position) {
    return position < 0 ? position : ids[static_cast<std::size_t>(position)];
  });
}

void restoreDeviceIds(const Container& container, const HostFolder& files, Findings& findings) {
  for (File* file : files) {
    forEachDeviceList(*file, [&](Node& list) { restoreDeviceList(container, list, findings); });
  }
}

void containerDevicesOfDriver(const Container& container, const Hardware& hardware,
                              Findings& findings) {
  for (const std::string& needed : hardware.driverFiles) {
    const auto isNeeded = [&](const Text& file) { return file.is(needed); };
    if (std::ranges::none_of(container.deviceFiles, isNeeded)) {
      findings
          .add("container-devices", {container.origin},
               formatted("the container does not get {}, which the driver needs", needed))
          .help("add it to the container's devices");
      return;
    }
  }
}

void sharedMemory(const Container& container, const HostUse& use, Findings& findings) {
  constexpr Int kStockBytes = 64 * kBytesPerMebibyte;

  Count size = container.sharedMemoryBytes;
  size.fill(kStockBytes, container.origin);

  const Int usual = leastUsualSharedMemory();
  const bool isRefused = size && *size <= use.sharedMemoryBytes;
  if (!size || (!isRefused && *size >= usual)) {
    return;
  }

  const std::string reason =
      isRefused ? formatted("the servers need more than {}", memorySizeText(use.sharedMemoryBytes))
                : formatted("the vendor gives at least {}", memorySizeText(usual));
  findings
      .add(
          "shared-memory", {size},
          formatted("the container has {} of shared memory, but {}", memorySizeText(*size), reason))
      .warningIf(!isRefused)
      .help(formatted("give it {}g or more", use.sharedMemoryBytes / kBytesPerGibibyte + 1));
}

void checkContainer(const Container& container, const HostFolder& files, const HostUse* use,
                    const Hardware* hardware, Findings& findings) {
  if (getsOnlyNamedDevices(container)) {
    if (use != nullptr && !findings.has("container-devices")) {
      containerDevicesInUse(container, *use, findings);
    }
    if (hardware != nullptr && !container.deviceCount.given()) {
      containerDevicesOfDriver(container, *hardware, findings);
    }
  }

  if (use != nullptr) {
    containerHealth(container, *use, findings);
    sharedMemory(container, *use, findings);
  }

  for (const File* file : files) {
    if (file->format == FileFormat::Script && container.variables) {
      containerVariable(container, *file, findings);
    }
  }
}

void checkChoices(const Node& tree, const Node& choices, Findings& findings) {
  for (const Node& allowed : choices) {
    Strings names;
    for (const Node& name : allowed) {
      names.push_back(name.text());
    }

    for (const std::string& pointer : pointersMatching(tree, allowed.key())) {
      const Node& value = tree.at(pointer);
      const std::string name = value.text().substr(0, value.text().find(':'));
      if (value.present() && !value.isUnknown() && !holds(names, name)) {
        findings
            .add("container-value", {value},
                 formatted("{} cannot be {}", value.key(), shown(value)))
            .help(suggestion(name, names));
      }
    }
  }
}

Count readMemorySize(const Node& size, Findings& findings) {
  Count bytes = countIn(size);
  if (!size.isScalar() || bytes) {
    return bytes;
  }

  bytes.value = parseMemorySize(size.text());
  if (!bytes) {
    findings.skipped(formatted("the shared memory of {}", inQuotes(size.text())),
                     "write it as a whole number of MiB or GiB");
  }
  return bytes;
}

Text readDeviceFile(const Node& mapping, Findings& findings) {
  const auto parts = split(mapping.text(), ":");
  if (parts.empty()) {
    return Text(mapping["source"]);
  }

  const std::string_view rights = parts.back();
  const bool hasRights = parts.size() > 1 && !rights.starts_with('/');
  const bool areAll = std::ranges::is_permutation(rights, std::string_view("rwm"));
  if (hasRights && !areAll) {
    const bool areValid = rights.find_first_not_of("rwm") == std::string_view::npos;
    findings
        .add("container-value", {mapping},
             formatted("the container gets {} with the rights {}", parts.front(), inQuotes(rights)))
        .warningIf(areValid)
        .help("write rwm, or no rights at all");
  }
  return {std::string(parts.front()), mapping.origin};
}

Mount readShortMount(const Node& mount) {
  const auto parts = split(mount.text(), ":");
  if (parts.size() < 2) {
    return {.containerPath = mount.text(), .origin = mount.origin};
  }

  const bool isReadOnly = parts.size() > 2 && holds(split(parts.back(), ","), "ro");
  return {.hostPath = std::string(parts[0]),
          .containerPath = std::string(parts[1]),
          .isReadOnly = isReadOnly,
          .origin = mount.origin,
          .isCreated = true};
}

void checkHostContainer(const Container& container, const HostContainerForm& form,
                        Findings& findings) {
  if (!container.image.given()) {
    findings.add("container-value", {container.origin}, "the container has no image");
  }

  if (form.network.text() != "host") {
    findings
        .add("container-value", {form.network, container.origin},
             "the container is not on the host's network, whose address its script uses")
        .warningIf(true);
  } else if (form.publishedPorts.size() > 0) {
    findings
        .add("container-value", {form.publishedPorts},
             "a container on the host's network cannot publish ports")
        .help("remove them; set the servers' own ports under ports in the spec");
  }

  const std::string_view script = container.duty == Duty::Servers ? kStartScript : kProxyScript;
  const auto namesScript = [&](const Node& word) { return contains(word.text(), script); };
  if (!namesScript(form.command) && std::ranges::none_of(form.command, namesScript)) {
    findings
        .add("container-value", {form.command, container.origin},
             formatted("the container does not run {}, so what it starts is not checked", script))
        .warningIf(true);
  }
}

}  // namespace moeconf::containers
