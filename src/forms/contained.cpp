#include "forms/contained.hpp"

#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "forms/signs.hpp"
#include "launchers/containers/container_rules.hpp"
#include "launchers/containers/devices.hpp"
#include "launchers/containers/run_options.hpp"

namespace moeconf::forms {
namespace {

using containers::Container;

/// Whether the file shows all values of these options.
bool showsAll(const Node& tree, Words options) {
  const auto hasUnknown = [&](std::string_view name) {
    return std::ranges::any_of(containers::valuesOfOption(tree["options"][name]), &Node::isUnknown);
  };
  return !tree["hasUnknownOptions"].present() && std::ranges::none_of(options, hasUnknown);
}

/// A container runtime for the devices brings them, and the driver too.
bool showsDevices(const Node& tree, const Container& container) {
  return showsAll(tree, {"device", "privileged"}) && !tree["options"]["runtime"].present() &&
         container.variables && containers::getsOnlyNamedDevices(container);
}

bool showsMounts(const Node& tree) {
  return showsAll(tree, {"volume", "mount"}) && !tree["options"]["volumes-from"].present();
}

bool isMounted(const std::string& path, const Container& container) {
  return std::ranges::any_of(container.mounts, [&](const Mount& mount) {
    return isUnder(path, mount.containerPath) || isUnder(mount.containerPath, path);
  });
}

void containerDevicesOfServer(const Container& container, const Count& needed, Findings& findings) {
  const Int count = std::ssize(containers::deviceIdsOf(container));
  if (count == 0 || !needed.above(count)) {
    return;
  }

  const bool isPod = container.deviceCount.given();
  findings
      .add("container-devices",
           {isPod ? container.deviceCount.origin : container.deviceFiles.front().origin, needed},
           formatted("the server needs {} devices, but its container {} {}", *needed,
                     isPod ? "requests" : "gets", count))
      .help(formatted("give it {}, or lower the server's degrees", *needed));
}

void containerDevicesAtAll(const Container& container, const Hardware* hardware,
                           Findings& findings) {
  if (containers::deviceIdsOf(container).empty()) {
    // The host's own container runtime may bring them unasked.
    findings.add("container-devices", {container.origin}, "the container gets no NPU")
        .warningIf(true)
        .help("give it the devices, or request them from the cluster");
  } else if (hardware != nullptr && !container.deviceCount.given()) {
    containers::containerDevicesOfDriver(container, *hardware, findings);
  }
}

void containerValueOfDriver(const Container& container, Findings& findings) {
  const std::string& folder = launchSigns()["driverFolder"].text();
  if (!container.deviceFiles.empty() && !isMounted(folder, container)) {
    findings
        .add("container-value", {container.origin.derived()},
             formatted("the container does not get {}, which has the driver's libraries", folder))
        .warningIf(true)
        .help("mount it from the host");
  }
}

void weightMountOfServer(const Container& container, const Text& weights, Findings& findings) {
  if (weights && weights->starts_with('/') && !looksLikePlaceholder(*weights) &&
      !isMounted(*weights, container)) {
    findings
        .add("weight-mount", {weights},
             formatted("the weights in {} are under none of the container's mounts",
                       inQuotes(*weights)))
        .help("mount their folder, unless the image holds them");
  }
}

void checkOneContainer(const Node& tree, Container container, const Hardware* hardware,
                       Findings& findings) {
  if (showsDevices(tree, container)) {
    containerDevicesAtAll(container, hardware, findings);
  }
  if (!showsMounts(tree)) {
    return;
  }

  if (!tree["options"]["runtime"].present()) {
    containerValueOfDriver(container, findings);
  }
  if (showsAll(tree, {"ipc"}) &&
      (container.sharedMemoryBytes.given() || !isMounted("/dev/shm", container))) {
    container.origin = container.origin.derived();
    containers::sharedMemory(container, {}, findings);
  }
}

// What images and resources suggest.

std::optional<std::string> hardwareOfTag(const std::string& image) {
  const std::string tag = lower(imageTag(image));
  for (const std::string_view word : split(tag, "-_")) {
    if (const Node& name = launchSigns()["hardwareOfTag"][word]; name.present()) {
      return name.text();
    }
  }
  return std::nullopt;
}

std::optional<std::string> hardwareOfPlainTag(const std::string& image) {
  const auto words = split(imageTag(image), "-");
  const bool isPlain =
      versionInImage(image) &&
      (words.size() == 1 || (words.size() == 2 && isSign("systemsInTag", words[1])));

  const std::string name = baseName(image);
  const Node& hardware = launchSigns()["hardwareOfPlainTag"][name.substr(0, name.find(':'))];
  return isPlain && hardware.present() ? std::optional(hardware.text()) : std::nullopt;
}

Node hardwareSuggestedBy(const Node& tree) {
  const Node& image = tree["image"];
  if (const auto name = hardwareOfTag(image.text())) {
    return {*name, image.origin};
  }
  if (const Node& name = launchSigns()["hardwareOfResource"][tree["resource"].text()];
      name.present()) {
    return {name.text(), tree["resource"].origin};
  }

  // A site may have given its own name to an image for larger nodes.
  Findings ignored;
  const auto name = hardwareOfPlainTag(image.text());
  const Int devices =
      std::ssize(containers::deviceIdsOf(containers::containerOfTree(tree, ignored)));
  return name && devices <= findHardware(*name)->devicesPerNode ? Node(*name, image.origin)
                                                                : Node();
}

Node releaseSuggestedBy(const Node& tree, const RuntimeTraits& runtime) {
  const Node& image = tree["image"];
  const std::optional<Version> release = versionInImage(image.text());
  const bool isKnown =
      release && *release >= runtime.releases.first && *release <= runtime.releases.newest;
  if (!isKnown || !contains(lower(image.text()), runtime.name)) {
    return {};
  }
  return {formatted("{}.{}", release->majorNumber, release->minorNumber), image.origin};
}

/// Absent unless every container gives the same.
Node commonTo(const std::vector<const Node*>& trees,
              const std::function<Node(const Node&)>& valueOf) {
  const Node first = trees.empty() ? Node() : valueOf(*trees.front());
  const auto agrees = [&](const Node* tree) { return valueOf(*tree).text() == first.text(); };
  return !first.text().empty() && std::ranges::all_of(trees, agrees) ? first : Node();
}

}  // namespace

void useHostsDeviceIds(ShellCommand& command, Findings& findings) {
  Node* list = command.env.find(kVisibleDevices);
  if (list == nullptr || !list->isScalar() || !command.site || !command.site->container) {
    return;
  }

  Findings reportedLater;
  const Node& tree = *command.site->container;
  const Container container = containers::containerOfTree(tree, reportedLater);
  if (showsDevices(tree, container) && !containers::deviceIdsOf(container).empty()) {
    containers::restoreDeviceList(container, *list, findings);
  }
}

std::vector<const Node*> containersOf(const Files& files, const Runtime& runtime) {
  std::vector<const Node*> trees;
  std::set<const Node*> seen;
  for (const File& file : files) {
    for (const ShellCommand& command : file.commands) {
      const Node* tree = command.site ? command.site->container.get() : nullptr;
      const bool isServer = tree != nullptr && runtime.launches(command.words) &&
                            !runtime.launchWordsOf(command.words).isProxy;
      if (isServer && seen.insert(tree).second) {
        trees.push_back(tree);
      }
    }
  }
  return trees;
}

void checkContainers(const std::vector<const Node*>& trees, const Deployment& deployment,
                     Findings& findings) {
  std::map<const Node*, Container> read;
  for (const Node* tree : trees) {
    const Container& container = read[tree] = containers::containerOfTree(*tree, findings);
    checkOneContainer(*tree, container, deployment.hardware, findings);
  }

  for (const HostUse& use : deployment.hostUses) {
    for (const HostUse::Contained& server : use.contained) {
      const Node& tree = *server.container;
      const Container& container = read[&tree];
      if (showsDevices(tree, container)) {
        containerDevicesOfServer(container, server.devices, findings);
      }
      if (showsMounts(tree)) {
        weightMountOfServer(container, server.weights, findings);
      }
    }
  }
}

Text imageOf(const std::vector<const Node*>& trees) {
  return Text(commonTo(trees, [](const Node& tree) { return tree["image"]; }));
}

Node factsSuggestedBy(const std::vector<const Node*>& trees, const RuntimeTraits& runtime) {
  const auto release = [&](const Node& tree) { return releaseSuggestedBy(tree, runtime); };
  return Node::object({{"engineVersion", commonTo(trees, release)},
                       {"hardware", commonTo(trees, hardwareSuggestedBy)}});
}

}  // namespace moeconf::forms
