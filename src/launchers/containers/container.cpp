#include "launchers/containers/container.hpp"

#include <map>
#include <set>

#include "catalog/catalog.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "launch/launch_values.hpp"
#include "launch/start_scripts.hpp"
#include "launchers/containers/devices.hpp"
#include "site/address.hpp"

namespace moeconf::containers {
namespace {

using FilesOfContainer = std::vector<File*>;

/// The order of keys does not count, and neither does whether a number is written as text.
std::string valuesAsText(const Node& tree) {
  Strings parts;
  for (const Node& child : tree) {
    parts.push_back(formatted("{}={}", child.key(), valuesAsText(child)));
  }
  if (tree.isObject()) {
    std::ranges::sort(parts);
  }
  return tree.isContainer() ? formatted("({})", join(parts, "\n")) : toBareText(tree);
}

/// It goes by the values, so that neither a comment nor a new release's code restarts a container.
std::string fingerprintOfFiles(const FilesOfContainer& files) {
  std::string values;
  for (const File* file : files) {
    Node tree = file->tree;
    if (file->format == FileFormat::Script) {
      tree.take("about");
    }
    values += valuesAsText(tree);
  }
  return fnv1aHash(values);
}

/// A later mount takes the place of an earlier one at the same path.
void addMount(std::vector<Mount>& mounts, Mount mount) {
  std::erase_if(mounts, [&](const Mount& earlier) {
    return normalPath(earlier.containerPath) == normalPath(mount.containerPath);
  });
  mounts.push_back(std::move(mount));
}

void addHostsOwn(std::vector<Mount>& mounts, const Strings& paths) {
  for (const std::string& path : paths) {
    addMount(mounts, {.hostPath = path, .containerPath = path, .isReadOnly = true});
  }
}

class ContainerPlanner {
 public:
  ContainerPlanner(const Deployment& deployment, const LaunchPlan& plan, Files& scripts)
      : deployment_(deployment), plan_(plan), hardware_(*deployment.hardware) {
    for (File& file : scripts) {
      if (file.path == kProxyScript) {
        proxyScript_ = &file;
        continue;
      }
      for (const std::string& host : file.hosts) {
        filesByHost_[host].push_back(&file);
      }
    }
  }

  std::vector<PlannedContainer> plan() {
    std::vector<PlannedContainer> containers;
    if (filesByHost_.empty()) {
      return containers;
    }

    for (const HostSeats& seats : seatsByHost(deployment_.hosts)) {
      containers.push_back(forServers(seats));
    }
    if (proxyScript_ != nullptr) {
      containers.push_back(forProxy());
    }
    return containers;
  }

 private:
  /// A runtime's files may name the rendered folder by its path.
  std::string folderInside() const {
    const std::string named = deployment_.deployDir.valueOr("");
    const bool isNamed = deployment_.runtime().needsDeployDir && named.starts_with('/');
    return isNamed ? named : std::string(kScriptFolder);
  }

  PlannedContainer running(const std::string& script, const Host& host,
                           const FilesOfContainer& files) const {
    PlannedContainer container{.host = &host, .folder = folderInside()};
    container.command = {"bash", joinPath(container.folder, script)};
    container.labels = Node::object(
        {{kHardwareLabel, hardware_.family}, {kFingerprintLabel, fingerprintOfFiles(files)}});

    // The proxy imports the runtime's packages, which load the driver's libraries.
    addHostsOwn(container.mounts, deployment_.runtime().driverMounts);
    addHostsOwn(container.mounts, hardware_.driverMounts);

    for (const File* file : files) {
      addNeededVariables(file->tree, container.variables);
    }
    return container;
  }

  /// A pod is checked from inside, and its address is not known.
  HealthCheck withAddress(HealthCheck check, const Host& host) const {
    const bool isOfPod =
        deployment_.launcher().runsInPods && std::holds_alternative<Symbol>(check.address);
    check.address = isOfPod ? Node("127.0.0.1") : valueOn(host, check.address);
    return check;
  }

  std::vector<const ProcessPlan*> processesOn(const HostSeats& seats) const {
    std::vector<const ProcessPlan*> processes;
    for (const Host* seat : seats) {
      const InstancePlan& instance = plan_.role(*seat->role).instance(*seat->instance);
      const NodePlan& node = instance.nodes.value().at(positionOfRank(seat->nodeRank));
      for (const ProcessPlan& process : node.processes) {
        processes.push_back(&process);
      }
    }
    return processes;
  }

  /// The files' own lists come first, because a patch may have changed them.
  std::vector<Int> devicesFor(const HostSeats& seats, const FilesOfContainer& files) const {
    std::vector<Int> used;
    for (File* file : files) {
      forEachDeviceList(*file, [&](const Node& list) {
        std::ranges::copy(deviceIdsIn(list.text()), std::back_inserter(used));
      });
    }
    if (used.empty()) {
      for (const ProcessPlan* process : processesOn(seats)) {
        std::ranges::copy(process->devices, std::back_inserter(used));
      }
    }

    std::set<Int> ofWholeCards;
    for (const Int id : used) {
      const Int first = id - id % hardware_.devicesPerCard;
      for (Int offset = 0; offset < hardware_.devicesPerCard && id >= 0; ++offset) {
        ofWholeCards.insert(first + offset);
      }
    }
    return {ofWholeCards.begin(), ofWholeCards.end()};
  }

  static void useNumbersFromZero(const std::vector<Int>& devices, const FilesOfContainer& files) {
    const auto positionOf = [&](Int id) {
      return holds(devices, id) ? std::ranges::find(devices, id) - devices.begin() : id;
    };
    for (File* file : files) {
      forEachDeviceList(*file, [&](Node& list) { renumber(list, positionOf); });
    }
  }

  Count sharedMemoryFor(Int devices) const {
    const Text& stated = deployment_.container.sharedMemory;
    if (stated.given()) {
      return {parseMemorySize(stated.valueOr("")), stated.origin};
    }

    const Int gibibytes = containerDefaults()["sharedMemoryGiBPerDevice"].integer().value();
    return {devices * gibibytes * kBytesPerGibibyte, Origin::engineDefault()};
  }

  PlannedContainer forServers(const HostSeats& seats) {
    const Host& host = *seats.front();
    const FilesOfContainer& files = filesByHost_[host.name];

    const std::vector<Int> devices = devicesFor(seats, files);
    const Switch& privileged = deployment_.container.privileged;
    if (!privileged.is(true) && !deployment_.launcher().runsInPods) {
      useNumbersFromZero(devices, files);
    }

    PlannedContainer container = running(hostFile(host, kStartScript), host, files);
    container.privileged = privileged;
    container.sharedMemoryBytes = sharedMemoryFor(std::max<Int>(std::ssize(devices), 1));

    for (const Int id : devices) {
      container.deviceFiles.push_back(formatted("{}{}", hardware_.deviceFilePrefix, id));
    }
    std::ranges::copy(hardware_.driverFiles, std::back_inserter(container.deviceFiles));

    if (!deployment_.isMixed() || deployment_.roles.front().nodesPerInstance.above(1)) {
      addHostsOwn(container.mounts, hardware_.networkMounts);
    }
    for (const Mount& mount : plan_.mounts) {
      addMount(container.mounts, mount);
    }

    for (const ProcessPlan* process : processesOn(seats)) {
      // Instances that share a daemon share its check too.
      const auto& checks = container.healthChecks;
      if (process->health &&
          std::ranges::count(checks, process->health->port, &HealthCheck::port) == 0) {
        container.healthChecks.push_back(withAddress(*process->health, host));
      }
    }
    return container;
  }

  PlannedContainer forProxy() const {
    const Host& host = deployment_.hosts.front();

    PlannedContainer container = running(std::string(kProxyScript), host, {proxyScript_});
    container.duty = Duty::Proxy;

    // No rule holds this check against the proxy's port, so it follows a patch.
    HealthCheck check = withAddress(plan_.proxy.value().health, host);
    check.port = countIn(proxyScript_->tree["flags"]["port"]).valueOr(check.port);
    container.healthChecks = {std::move(check)};
    return container;
  }

  const Deployment& deployment_;
  const LaunchPlan& plan_;
  const Hardware& hardware_;
  std::map<std::string, FilesOfContainer> filesByHost_;
  File* proxyScript_ = nullptr;
};

std::optional<Int> portOfUrl(std::string_view word) {
  const std::size_t scheme = word.find("://");
  if (scheme == std::string_view::npos) {
    return std::nullopt;
  }

  word.remove_prefix(scheme + std::string_view("://").size());
  const std::string_view authority = word.substr(0, word.find('/'));
  return parseInteger(authority.substr(authority.rfind(':') + 1));
}

}  // namespace

const Node& containerDefaults() {
  return builtIn("launchers/containers.json");
}

Int secondsOf(std::string_view name) {
  return containerDefaults()["seconds"][name].integer().value();
}

Int leastUsualSharedMemory() {
  return containerDefaults()["leastSharedMemoryGiB"].integer().value() * kBytesPerGibibyte;
}

std::vector<PlannedContainer> planContainers(const Deployment& deployment, const LaunchPlan& plan,
                                             Files& scripts) {
  return ContainerPlanner(deployment, plan, scripts).plan();
}

Strings healthCommand(const std::vector<HealthCheck>& checks) {
  const bool isEncrypted = std::ranges::any_of(checks, &HealthCheck::isEncrypted);
  const Node& program = containerDefaults()["healthProgram"][isEncrypted ? "encrypted" : "plain"];

  Strings words{"python3", "-c", program.text()};
  for (const HealthCheck& check : checks) {
    words.push_back(formatted("{}://{}:{}{}", check.isEncrypted ? "https" : "http",
                              addressInUrl(std::get<Node>(check.address).text()), check.port,
                              check.path));
  }
  return words;
}

std::vector<Count> portsInCommand(const Node& command) {
  std::vector<Count> ports;
  for (const std::string_view word : split(command.text(), " '\"")) {
    if (const std::optional<Int> port = portOfUrl(word)) {
      ports.emplace_back(port, command.origin);
    }
  }

  for (const Node& word : command) {
    std::ranges::move(portsInCommand(word), std::back_inserter(ports));
  }
  return ports;
}

}  // namespace moeconf::containers
