#include "launchers/containers/container_launcher.hpp"

#include <map>

#include "document/launch_value.hpp"
#include "document/path.hpp"
#include "document/print.hpp"
#include "launch/start_scripts.hpp"
#include "launchers/containers/container_rules.hpp"
#include "site/address.hpp"

namespace moeconf::containers {
namespace {

// Completing a spec.

/// The files of a Hugging Face cache are links into the folder that holds `snapshots`.
std::string safeMountFor(const std::string& weights) {
  const std::string parent = parentPath(normalPath(weights));
  if (baseName(parent) == "snapshots") {
    return parentPath(parent);
  }

  const auto isParent = [&](const Node& folder) { return folder.text() == parent; };
  const bool hidesImage =
      parent == "/" || std::ranges::any_of(containerDefaults()["imageFolders"], isParent);
  return hidesImage ? weights : parent;
}

void completeWeightMount(Deployment& deployment) {
  Model& model = deployment.model;
  if (!model.path || model.mount.origin.fromUser()) {
    return;
  }

  const auto bringsWeights = [&](const Node& mount) {
    return mount.isString() && isUnder(*model.path, mount.text());
  };
  if (std::ranges::any_of(deployment.mounts, bringsWeights)) {
    model.mount = {};
  } else {
    model.mount.value = safeMountFor(*model.path);
  }
}

Strings mountPointsOf(const std::vector<Mount>& mounts) {
  Strings points;
  for (const Mount& mount : mounts) {
    points.push_back(mount.containerPath);
  }
  return points;
}

// Reading.

/// Puts the stand-ins into the tree of a script that was just written. One that was read has them.
void fillInStandIns(File& file) {
  if (file.standIns.empty()) {
    return;
  }

  file.tree.visit([&](Node& value) {
    const std::optional<FromEnv> reference = launchValueAs<FromEnv>(value);
    if (reference && file.standIns.contains(reference->variable)) {
      value.become({file.standIns.at(reference->variable), value.origin});
    }
  });
}

void addMountFacts(const Container& container, Deployment& deployment, const ReadContext& context) {
  deployment.container.mountPoints = mountPointsOf(container.mounts);

  Model& model = deployment.model;
  model.mount = {};
  for (const Mount& mount : container.mounts) {
    const bool keepsPath = mount.hostPath == mount.containerPath;
    if (mount.isReadOnly && keepsPath && model.path && isUnder(*model.path, mount.containerPath)) {
      model.mount = {mount.hostPath, mount.origin};
    }
    if (context.fromSpec() || mount.isReadOnly || !mount.hostPath.starts_with('/')) {
      continue;
    }

    if (mount.isCreated && keepsPath && !deployment.logPath) {
      deployment.logPath = {mount.hostPath, mount.origin};
    } else {
      deployment.mounts.set(mount.hostPath, {mount.containerPath, mount.origin});
    }
  }
}

/// The first container stands for all. What another does differently is in its own settings.
void addContainerFacts(const std::vector<Container>& containers, Deployment& deployment,
                       const ReadContext& context) {
  const Container& first = containers.front();
  deployment.image = first.image;
  deployment.container.namePrefix = first.namePrefix;
  deployment.container.privileged = first.privileged;
  addMountFacts(first, deployment, context);

  const Count& bytes = first.sharedMemoryBytes;
  const auto hasThatSize = [&](const Container& each) {
    return each.duty == Duty::Proxy || each.sharedMemoryBytes.value == bytes.value;
  };
  if (bytes && std::ranges::all_of(containers, hasThatSize)) {
    deployment.container.sharedMemory = {memorySizeText(*bytes), bytes.origin};
  }
}

ContainerUse useOf(const Container& container) {
  const Count& limit = container.sharedMemoryBytes;
  return {.deviceFiles = container.deviceFiles,
          .mounts = container.mounts,
          .usesHostsSharedMemory = limit.given() && !limit && !container.deviceCount.given()};
}

/// Reads the scripts of some containers, and holds each container against what its script needs.
class WrappedScripts {
 public:
  WrappedScripts(Files scripts, std::vector<Container> containers, const ReadContext& context)
      : scripts_(std::move(scripts)), containers_(std::move(containers)), context_(context) {
    for (File& file : scripts_) {
      fillInStandIns(file);
      if (baseName(file.path) != kProxyScript) {
        folders_[parentPath(file.path)].push_back(&file);
      }
    }
    std::ranges::stable_sort(containers_, {}, &Container::duty);
  }

  std::vector<Deployment> read(const Runtime& runtime) {
    Deployment known = context_.known;
    for (const Container& container : containers_) {
      adoptHardware(container.labels[kHardwareLabel], known);
      if (container.duty == Duty::Servers) {
        restoreDeviceIds(container, folders_[container.folder], context_.findings);
      }
    }

    std::vector<Deployment> found = runtime.read(scripts_, context_.knowing(known));
    if (found.empty() || containers_.empty()) {
      return found;
    }

    for (Deployment& deployment : found) {
      addContainerFacts(containers_, deployment, context_);
    }
    checkAndRecord(found.front());
    return found;
  }

 private:
  void checkAndRecord(Deployment& deployment) {
    std::map<std::string_view, HostUse*> usesByFolder;
    for (HostUse& use : deployment.hostUses) {
      usesByFolder.emplace(use.folder, &use);
    }

    for (const Container& container : containers_) {
      HostUse* use = usesByFolder[container.folder];
      std::string place = "/proxy";
      if (container.duty == Duty::Servers) {
        checkContainer(container, folders_[container.folder], use, deployment.hardware,
                       context_.findings);
        if (use != nullptr) {
          use->container = useOf(container);
        }

        const bool hasAddress = use != nullptr && !use->address.empty();
        place = "/hosts" + pointerToken(hasAddress ? use->address : baseName(container.folder));
      }

      if (context_.needsHostDifferences && container.settings.present()) {
        deployment.settings.setAt(place + "/container",
                                  meaningOfSettings(container.settings, deployment.image));
      }
    }
  }

  Files scripts_;
  std::vector<Container> containers_;
  const ReadContext& context_;
  std::map<std::string, HostFolder> folders_;
};

/// The order of mounts and variables means nothing, so each goes by its name.
void turnListIntoMap(Node& list) {
  Node map(Node::Kind::Object, list.origin);
  for (const Node& item : list) {
    const Node& name = firstPresent(item["target"], firstPresent(item["mountPath"], item["name"]));
    if (item.isScalar()) {
      map.set(item.text(), {true, item.origin});
    } else {
      map.set(name.isScalar() ? name.text() : std::to_string(map.size()), item);
    }
  }
  list.become(std::move(map));
}

}  // namespace

void ContainerLauncher::complete(Deployment& deployment, Findings& findings) const {
  completeWeightMount(deployment);
  deployment.container.mountPoints = mountPointsOf(mountsOf(deployment));

  const Text& size = deployment.container.sharedMemory;
  if (size && !parseMemorySize(*size)) {
    findings
        .add("invalid-value", {size},
             formatted("container.shmSize is no size: {}", inQuotes(*size)))
        .help("write a whole number with a unit, such as 16g or 1500m");
  }

  if (deployment.name && namePrefixOf(deployment).empty()) {
    findings
        .add("object-name", {deployment.name},
             formatted("no container can be named after {}", inQuotes(*deployment.name)))
        .help("use a name with ASCII letters or digits");
  }
}

Files ContainerLauncher::write(const Deployment& deployment, const LaunchPlan& plan,
                               Findings& /*findings*/) const {
  return writeStartScripts(deployment, plan);
}

Files ContainerLauncher::wrapEachHost(const HostFileForm& form, const Deployment& deployment,
                                      const LaunchPlan& plan, Files& scripts) const {
  Files files;
  for (const PlannedContainer& container : planContainers(deployment, plan, scripts)) {
    if (container.duty == Duty::Servers) {
      files.push_back({.path = hostFile(*container.host, form.name),
                       .format = form.format,
                       .tree = Node::object({{"name", namePrefixOf(deployment)}}),
                       .print = form.print,
                       .hosts = {container.host->name},
                       .launcher = name()});
    }

    // The proxy runs on the first host.
    File& file = container.duty == Duty::Servers ? files.back() : files.front();
    file.tree.setAt(formatted("{}/{}", form.containers, nameOfDuty(container.duty)),
                    form.treeOf(container, deployment));
  }
  return files;
}

bool ContainerLauncher::recognises(const File& file, const Runtime& runtime) const {
  return file.launcher == name() || runtime.recognises(file);
}

std::vector<Deployment> ContainerLauncher::read(const Files& files, const Runtime& runtime,
                                                const ReadContext& context) const {
  Files scripts;
  std::vector<Container> containers;
  for (const File& file : files) {
    if (file.launcher == name()) {
      std::ranges::move(containersIn(file, context), std::back_inserter(containers));
    } else {
      scripts.push_back(file);
    }
  }

  std::vector<Deployment> found =
      WrappedScripts(std::move(scripts), std::move(containers), context).read(runtime);
  for (Deployment& deployment : found) {
    for (const File& file : files) {
      if (file.launcher == name()) {
        addFacts(file, deployment);
      }
    }
  }
  return found;
}

void ContainerLauncher::addSpecKeys(const Deployment& deployment, Node& spec) const {
  const ContainerSettings& container = deployment.container;
  spec.setAt("/container/shmSize", container.sharedMemory.node());
  if (container.privileged.is(true)) {
    spec.setAt("/container/privileged", container.privileged.node());
  }
  spec.set("mounts", deployment.mounts);
}

Node ContainerLauncher::asWritten(Node file) const {
  file.visit([](Node& value) { value.take(kFingerprintLabel); });
  return file;
}

Node meaningOfSettings(Node settings, const Text& image) {
  settings.visit([&](Node& value) {
    value.take(kFingerprintLabel);
    if (image.is(value["image"].text())) {
      value.take("image");
    }

    const bool isSet =
        oneOf(value.key(), {"env", "environment", "mount", "volume", "volumes", "volumeMounts"});
    if (isSet && value.isArray()) {
      turnListIntoMap(value);
    } else if (value.isScalar() && !value.isString()) {
      value.become({toBareText(value), value.origin});
    }
  });
  return settings;
}

std::string namePrefixOf(const Deployment& deployment) {
  return asDnsLabel(deployment.name.valueOr("unnamed"));
}

std::vector<NextStep> stepsOnHosts(const Deployment& deployment, const LaunchPlan& plan,
                                   const std::string& folder, const std::string& start) {
  std::vector<NextStep> steps{copyToHostsStep(folder)};
  for (const std::string& preparation : plan.preparations) {
    steps.push_back({preparation});
  }
  steps.push_back(preflightStep(folder));
  steps.push_back({"in that folder on each host, run " + start});

  const Host& first = deployment.hosts.front();
  const Count& port = plan.proxy ? deployment.ports.proxy : deployment.ports.http;
  if (port) {
    steps.push_back(
        {formatted("once all are ready, clients use port {} of {}", *port, first.name)});
  }
  return steps;
}

}  // namespace moeconf::containers
