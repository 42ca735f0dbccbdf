#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "document/yaml.hpp"
#include "launch/start_scripts.hpp"
#include "launchers/containers/container_launcher.hpp"
#include "launchers/containers/container_rules.hpp"
#include "launchers/kubernetes/manifest.hpp"
#include "shell/env_file.hpp"

namespace moeconf::kubernetes {
namespace {

using containers::Container;
using containers::Duty;

const Node& mainContainerOf(const Node& podTemplate) {
  return podTemplate.at("/spec/containers/0");
}

/// The scripts of a group or of the proxy stand in the ConfigMap of the same name.
const Node& configMapOf(const Node& object, const Node& tree) {
  return tree["ConfigMap"][object.key()];
}

// The files inside the manifest.

class Unpacker {
 public:
  Unpacker(Unpacked& unpacked, Findings& findings)
      : unpacked_(unpacked), manifest_(unpacked.files.front()), findings_(findings) {}

  void unpack() {
    for (const Node& group : manifest_.tree[kGroupKind]) {
      // A rule reports an invalid size, and needs a script to run.
      for (Int rank = 0; rank < sizeOfGroup(group).valueOr(1); ++rank) {
        addPod(group, rank);
      }
    }

    const Node& proxy = configMapOf(proxyIn(manifest_.tree), manifest_.tree)["data"][kProxyScript];
    if (proxy.isString()) {
      unpacked_.scripts.push_back({.script = embedded(std::string(kProxyScript),
                                                      sourceOfScalar(proxy), standInsOfProxy())});
    }

    const auto hasSharedCode = [code = sharedCode()](const Node& map) {
      return equal(map["data"], code);
    };
    unpacked_.files.front().hasOtherCode =
        std::ranges::none_of(manifest_.tree["ConfigMap"], hasSharedCode);
    std::ranges::move(envFiles_, std::back_inserter(unpacked_.files));
  }

 private:
  File embedded(const std::string& path, SourcePtr source, ShellVariables standIns) const {
    return {.path = joinPath(parentPath(manifest_.path), path),
            .format = FileFormat::Script,
            .source = std::move(source),
            .isEmbedded = true,
            .standIns = std::move(standIns)};
  }

  /// A rule reports a pod that lacks one of its files.
  void addPod(const Node& group, Int rank) {
    const Node& data = configMapOf(group, manifest_.tree)["data"];
    const Node& script = data[podScriptName(rank)];
    const Node& variables = data[podEnvName(rank)];
    if (!script.isString() || !variables.isString()) {
      return;
    }

    const Host pod = podOf(group.key(), rank);
    const std::shared_ptr<Source> envSource = sourceOfScalar(variables);
    unpacked_.scripts.push_back(
        {.script = embedded(hostFile(pod, kStartScript), sourceOfScalar(script),
                            standInsOf(group.key(), rank)),
         .neighbours = {{podEnvName(rank), envSource}}});

    File& env = envFiles_.emplace_back(embedded(hostFile(pod, kEnvFile), envSource, {}));
    env.format = FileFormat::Env;
    env.tree = parseEnvFile(envSource, findings_);
    if (!env.tree.present()) {
      findings_.add("container-value", {variables},
                    formatted("{} does not consist of NAME=value lines", variables.key()));
    }
  }

  Unpacked& unpacked_;
  const File& manifest_;
  Findings& findings_;
  Files envFiles_;
};

bool isScriptKey(const std::string& key) {
  const bool isOfPod = key.starts_with("node-") && (key.ends_with(".sh") || key.ends_with(".env"));
  return isOfPod || oneOf(key, {kProxyScript, kEntryScript, kSupervisionFile});
}

// Containers.

const Node& volumeNamed(const Node& podTemplate, const std::string& name) {
  const Node& volumes = podTemplate["spec"]["volumes"];
  const auto found =
      std::ranges::find(volumes, name, [](const Node& volume) { return volume["name"].text(); });
  return found == volumes.end() ? volumes[""] : *found;
}

void addMounts(Container& container, const Node& podTemplate, Findings& findings) {
  for (const Node& mount : mainContainerOf(podTemplate)["volumeMounts"]) {
    const Node& volume = volumeNamed(podTemplate, mount["name"].text());
    container.mounts.push_back(
        {.hostPath = volume["hostPath"]["path"].text(),
         .containerPath = mount["mountPath"].text(),
         .isReadOnly = mount["readOnly"].isTrue(),
         .origin = mount["mountPath"].origin,
         .isCreated = volume["hostPath"]["type"].text() == "DirectoryOrCreate"});

    if (mount["mountPath"].text() == "/dev/shm") {
      container.sharedMemoryBytes =
          containers::readMemorySize(volume["emptyDir"]["sizeLimit"], findings);
      container.sharedMemoryBytes.fill(std::nullopt);
    }
  }
}

std::optional<Strings> variableNamesOf(const Node& container) {
  if (container["envFrom"].present()) {
    return std::nullopt;
  }

  Strings names;
  for (const Node& variable : container["env"]) {
    names.push_back(variable["name"].text());
  }
  return names;
}

std::vector<Count> probedPortsOf(const Node& container) {
  std::vector<Count> ports;
  for (const std::string_view name : {"startupProbe", "readinessProbe", "livenessProbe"}) {
    const Node& probe = container[name];
    ports.emplace_back(firstPresent(probe["httpGet"], probe["tcpSocket"])["port"]);
    std::ranges::move(containers::portsInCommand(probe["exec"]["command"]),
                      std::back_inserter(ports));
  }
  return ports;
}

Container readPod(const Node& podTemplate, Duty duty, Findings& findings) {
  const Node& main = mainContainerOf(podTemplate);

  Container container{.duty = duty,
                      .origin = main.origin,
                      .namePrefix = Text(podTemplate["metadata"]["labels"][kServiceLabel]),
                      .image = Text(main["image"]),
                      .deviceCount = countIn(deviceLimitOf(podTemplate)),
                      .privileged = Switch(main["securityContext"]["privileged"]),
                      .variables = variableNamesOf(main),
                      .healthPorts = probedPortsOf(main),
                      .labels = podTemplate["metadata"]["annotations"]};

  // A rule of its own reports a pod that asks for no devices.
  container.deviceCount.fill(std::nullopt);
  addMounts(container, podTemplate, findings);
  return container;
}

/// An object with its ConfigMap, as one container's part of a tree that is `withoutScripts`.
Node settingsOf(const Node& object, const Node& tree) {
  Node settings = object;
  settings.set("configMap", configMapOf(object, tree));
  return settings;
}

Node secretsIn(const Node& tree) {
  Node secrets;
  for (const std::string& pointer : pointersMatching(
           tree, formatted("/{}/*{}/*/spec/containers/0/env/*", kGroupKind, kGroupTemplate))) {
    const Node& variable = tree.at(pointer);
    if (const Node& secret = variable["valueFrom"]["secretKeyRef"]; secret.isObject()) {
      secrets.set(variable["name"].text(),
                  launchNode(FromSecret{secret["name"].text(), secret["key"].text()}));
    }
  }
  return secrets;
}

/// The objects that belong to no group and not to the proxy.
Node otherObjects(const Node& whole) {
  Node tree = withoutScripts(whole);
  Strings owners = tree.take(kGroupKind).keys();
  if (const Node& proxy = proxyIn(whole); proxy.present()) {
    owners.push_back(proxy.key());
    tree.takeAt("/Deployment" + pointerToken(proxy.key()));
  }

  for (const std::string& owner : owners) {
    tree.takeAt("/ConfigMap" + pointerToken(owner));
  }
  return tree;
}

}  // namespace

Node parseManifestTree(const SourcePtr& source, Findings& findings) {
  Node objects = parseYamlDocuments(source, findings);
  if (!objects.present()) {
    return {};
  }

  Node tree(Node::Kind::Object, Origin::in(source, 0));
  for (Node& object : objects) {
    const Node& kind = object["kind"];
    const Node& name = object["metadata"]["name"];
    const std::string pointer = pointerToken(kind.text()) + pointerToken(name.text());

    if (!kind.isScalar() || !name.isScalar()) {
      findings.add("object-name", {object}, "this object lacks its kind or its name");
    } else if (tree.at(pointer).present()) {
      findings.add("object-name", {name},
                   formatted("there is another {} of this name", kind.text()));
    } else {
      tree.setAt(pointer, std::move(object));
    }
  }
  return tree;
}

void addEmbeddedFiles(Unpacked& unpacked, Findings& findings) {
  Unpacker(unpacked, findings).unpack();
}

Node withoutScripts(Node tree) {
  for (const std::string& pointer : pointersMatching(tree, "/ConfigMap/*/data")) {
    if (Node* data = tree.findAt(pointer)) {
      data->eraseIf([](const Node& entry) { return isScriptKey(entry.key()); });
    }
  }
  return tree;
}

const Node& proxyIn(const Node& tree) {
  for (const Node& deployment : tree["Deployment"]) {
    if (deployment["metadata"]["labels"][kComponentLabel].text() == "proxy") {
      return deployment;
    }
  }
  return tree["Deployment"][""];
}

const Node& podTemplateOf(const Node& group, Int rank) {
  const Node& templates = group.at(kGroupTemplate);
  const Node& worker = templates["workerTemplate"];
  return rank == 0 ? firstPresent(templates["leaderTemplate"], worker) : worker;
}

Count sizeOfGroup(const Node& group) {
  Count size(group.at(kGroupTemplate)["size"]);
  size.fill(1);
  if (!size.above(0) || size.above(kMaxNodes)) {
    size.value.reset();
  }
  return size;
}

Strings knownResources() {
  Strings names;
  for (const Hardware* hardware : hardwareFamilies()) {
    if (!holds(names, hardware->clusterResource)) {
      names.push_back(hardware->clusterResource);
    }
  }
  for (const Node& name : clusterValues()["otherResources"]) {
    names.push_back(name.text());
  }
  return names;
}

const Node& deviceLimitOf(const Node& podTemplate) {
  const Node& limits = mainContainerOf(podTemplate)["resources"]["limits"];
  const Strings known = knownResources();

  // A pod may ask for other hardware too, such as a network card.
  const auto likeness = [&](const Node& limit) {
    const bool isStock = oneOf(limit.key(), {"cpu", "memory", "ephemeral-storage"}) ||
                         limit.key().starts_with("hugepages-");
    return std::tuple(holds(known, limit.key()), nearest(limit.key(), known).has_value(), !isStock);
  };
  const auto best = std::ranges::max_element(limits, {}, likeness);
  return best != limits.end() && std::get<2>(likeness(*best)) ? *best : limits[""];
}

std::vector<Container> containersInManifest(const File& manifest, Findings& findings) {
  const Node tree = withoutScripts(manifest.tree);

  std::vector<Container> found;
  for (const Node& group : tree[kGroupKind]) {
    for (Int rank = 0; rank < sizeOfGroup(group).valueOr(0); ++rank) {
      Container& pod =
          found.emplace_back(readPod(podTemplateOf(group, rank), Duty::Servers, findings));
      pod.folder = parentPath(
          joinPath(parentPath(manifest.path), hostFile(podOf(group.key(), rank), kStartScript)));
      if (rank == 0) {
        pod.settings = settingsOf(group, tree);
      }
    }
  }

  if (const Node& proxy = proxyIn(tree); proxy.present()) {
    found.push_back(readPod(proxy["spec"]["template"], Duty::Proxy, findings));
    found.back().settings = settingsOf(proxy, tree);
  }
  return found;
}

void addClusterFacts(const Node& tree, Deployment& deployment) {
  if (tree[kGroupKind].size() == 0) {
    return;
  }

  const Node& group = *tree[kGroupKind].begin();
  const Node& pod = podTemplateOf(group, 0);
  const Node& limit = deviceLimitOf(pod);
  const Node& superPod = pod["metadata"]["annotations"][kSuperPodAnnotation];

  deployment.jobId = Text(group["metadata"]["namespace"]);
  deployment.cluster = {.resourceName = limit.present() ? Text(limit.key(), limit.origin) : Text(),
                        .scheduler = Text(pod["spec"]["schedulerName"]),
                        .hostNetwork = Switch(pod["spec"]["hostNetwork"]),
                        .superPod = superPod.present() ? Switch(true, superPod.origin) : Switch(),
                        .nodeSelector = pod["spec"]["nodeSelector"],
                        .secrets = secretsIn(tree)};

  Node others = containers::meaningOfSettings(otherObjects(tree), deployment.image);
  deployment.settings.set("service", others.take("Service"));
  deployment.settings.set("objects", std::move(others));
}

}  // namespace moeconf::kubernetes
