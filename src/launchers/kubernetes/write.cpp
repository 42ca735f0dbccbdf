#include <map>

#include "document/path.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launch/start_scripts.hpp"
#include "launchers/kubernetes/manifest.hpp"

namespace moeconf::kubernetes {
namespace {

using containers::PlannedContainer;
using containers::secondsOf;
using containers::textList;

// Parts of a pod.

Node variableFromField(std::string_view name, std::string_view field) {
  Node variable = Node::object({{"name", name}});
  variable.setAt("/valueFrom/fieldRef/fieldPath", field);
  return variable;
}

Node variableFromSecret(const std::string& name, const FromSecret& secret) {
  Node variable = Node::object({{"name", name}});
  variable.setAt("/valueFrom/secretKeyRef",
                 Node::object({{"name", secret.name}, {"key", secret.key}}));
  return variable;
}

std::string quantityOf(Int bytes) {
  return replaced(replaced(memorySizeText(bytes), "g", "Gi"), "m", "Mi");
}

/// A probe of the cluster's own reaches one port, at the pod's address.
Node probeAction(const std::vector<HealthCheck>& checks) {
  const HealthCheck& check = checks.front();
  if (checks.size() > 1) {
    return Node::object(
        {{"exec", Node::object({{"command", textList(containers::healthCommand(checks))}})}});
  }
  if (check.isEncrypted) {
    return Node::object({{"tcpSocket", Node::object({{"port", check.port}})}});
  }
  return Node::object({{"httpGet", Node::object({{"path", check.path}, {"port", check.port}})}});
}

/// A probe that fails after this many seconds without an answer.
Node probe(const std::vector<HealthCheck>& checks, Int seconds) {
  Node tree = probeAction(checks);
  tree.set("periodSeconds", secondsOf("betweenChecks"));
  tree.set("timeoutSeconds", secondsOf("oneCheck"));
  tree.set("failureThreshold", seconds / secondsOf("betweenChecks"));
  return tree;
}

void addProbes(Node& container, const std::vector<HealthCheck>& checks) {
  if (!checks.empty()) {
    container.set("startupProbe", probe(checks, secondsOf("start")));
    container.set("readinessProbe", probe(checks, secondsOf("untilUnready")));
    container.set("livenessProbe", probe(checks, secondsOf("untilRestart")));
  }
}

/// On the host's network, the scheduler keeps pods with the same port on different nodes.
Node portsOf(const PlannedContainer& planned) {
  Node ports;
  const auto add = [&](Int port) { ports.push(Node::object({{"containerPort", port}})); };

  for (const HealthCheck& check : planned.healthChecks) {
    add(check.port);
  }
  if (planned.duty == containers::Duty::Servers) {
    for (const Node& port : planned.host->ports[nameOf(PortKind::Rpc)]) {
      add(port.integer().value());
    }
  }
  return ports;
}

/// A pod's volumes, and where its container has them.
struct Volumes {
  Node ofPod;
  Node ofContainer;

  void add(const std::string& name, std::string_view kind, Node source, Node path,
           bool isReadOnly) {
    ofPod.push(Node::object({{"name", name}, {kind, std::move(source)}}));
    ofContainer.push(Node::object({{"name", name},
                                   {"mountPath", std::move(path)},
                                   {"readOnly", isReadOnly ? Node(true) : Node()}}));
  }
};

/// Only the weights are known to be a folder that must be there.
Node hostPathOf(const Mount& mount, const Model& model) {
  Node source = Node::object({{"path", {mount.hostPath, mount.origin}}});
  if (mount.isCreated) {
    source.set("type", "DirectoryOrCreate");
  } else if (model.mount.is(mount.hostPath)) {
    source.set("type", "Directory");
  }
  return source;
}

class ManifestWriter {
 public:
  ManifestWriter(const Deployment& deployment, const LaunchPlan& plan, Files& scripts)
      : deployment_(deployment),
        cluster_(deployment.cluster),
        name_(deployment.name.valueOr("unnamed")),
        secrets_(secretsOf(deployment)),
        containers_(containers::planContainers(deployment, plan, scripts)) {
    for (File& file : scripts) {
      file.isEmbedded = true;
      scripts_.emplace(file.path, &file);
    }
  }

  Node write() && {
    addConfigMap(codeName(), "code", sharedCode());

    std::span<const PlannedContainer> rest = containers_;
    while (!rest.empty() && rest.front().duty == containers::Duty::Servers) {
      const auto size = static_cast<std::size_t>(*roleOf(rest.front()).nodesPerInstance);
      addInstance(rest.first(size));
      rest = rest.subspan(size);
    }

    const PlannedContainer* proxy = rest.empty() ? nullptr : &rest.front();
    if (proxy != nullptr) {
      addProxy(*proxy);
    }
    addService(proxy);
    return std::move(tree_);
  }

 private:
  const Role& roleOf(const PlannedContainer& pod) const {
    return *deployment_.role(*pod.host->role);
  }
  std::string codeName() const { return name_ + "-code"; }
  bool usesVolcano() const { return cluster_.scheduler.is(std::string(kVolcano)); }

  const std::optional<NodeClass>& nodeClass() const {
    return cluster_.superPod.is(true) ? deployment_.hardware->superPodClass
                                      : deployment_.hardware->nodeClass;
  }

  Node labelsOf(std::string_view component) const {
    return Node::object(
        {{kServiceLabel, {name_, deployment_.name.origin}}, {kComponentLabel, component}});
  }

  Node& addObject(std::string_view version, std::string_view kind, const std::string& name,
                  std::string_view component) {
    Node metadata = Node::object({{"name", {name, deployment_.name.origin}},
                                  {"namespace", needed(deployment_.jobId)},
                                  {"labels", labelsOf(component)}});

    const std::string pointer = pointerToken(kind) + pointerToken(name);
    tree_.setAt(
        pointer,
        Node::object({{"apiVersion", version}, {"kind", kind}, {"metadata", std::move(metadata)}}));
    return *tree_.findAt(pointer);
  }

  void addConfigMap(const std::string& name, std::string_view component, Node data) {
    addObject("v1", "ConfigMap", name, component).set("data", std::move(data));
  }

  std::string embed(const std::string& path, const ShellVariables& standIns) {
    File& file = *scripts_.at(path);
    file.standIns = standIns;
    return textOf(file);
  }

  // Pods.

  Volumes volumesOf(const PlannedContainer& planned, const std::string& configMap) const {
    Node sources;
    for (const std::string& name : {codeName(), configMap}) {
      sources.push(Node::object({{"configMap", Node::object({{"name", name}})}}));
    }

    Volumes volumes;
    volumes.add(std::string(kScriptVolume), "projected",
                Node::object({{"sources", std::move(sources)}}), containers::kScriptFolder, true);
    if (const Count& bytes = planned.sharedMemoryBytes) {
      volumes.add(
          "shared-memory", "emptyDir",
          Node::object({{"medium", "Memory"}, {"sizeLimit", {quantityOf(*bytes), bytes.origin}}}),
          "/dev/shm", false);
    }

    Int number = 0;
    for (const Mount& mount : planned.mounts) {
      volumes.add(formatted("host-{}", number++), "hostPath", hostPathOf(mount, deployment_.model),
                  {mount.containerPath, mount.origin}, mount.isReadOnly);
    }
    return volumes;
  }

  Node variablesOf(const PlannedContainer& planned) const {
    Node variables = Node::array({variableFromField("POD_IP", "status.podIP")});
    for (const std::string& name : planned.variables) {
      if (const auto secret = secrets_.find(name); secret != secrets_.end()) {
        variables.push(variableFromSecret(name, secret->second));
      }
    }
    return variables;
  }

  Node nodeSelector() const {
    if (cluster_.nodeSelector.present() || !usesVolcano() || !nodeClass()) {
      return cluster_.nodeSelector;
    }
    return Node::object({{"accelerator-type", nodeClass()->type}});
  }

  /// What the pods of the servers and of the proxy have in common. `args` keeps the image's entry
  /// point, which sets up the vendor's libraries.
  Node podTemplate(const PlannedContainer& planned, const std::string& configMap,
                   std::string_view component) const {
    Volumes volumes = volumesOf(planned, configMap);
    Node container = Node::object(
        {{"name", nameOfDuty(planned.duty)},
         {"image", needed(deployment_.image)},
         {"args", textList({"bash", joinPath(containers::kScriptFolder, kEntryScript)})},
         {"env", variablesOf(planned)},
         {"ports", portsOf(planned)},
         {"volumeMounts", std::move(volumes.ofContainer)}});
    addProbes(container, planned.healthChecks);

    // A Service's links would set variables such as NAME_PORT, which a runtime may take for its
    // own.
    Node spec = Node::object({{"enableServiceLinks", false},
                              {"terminationGracePeriodSeconds", secondsOf("stopPod")},
                              {"nodeSelector", nodeSelector()},
                              {"containers", Node::array({std::move(container)})},
                              {"volumes", std::move(volumes.ofPod)}});
    return Node::object({{"metadata", Node::object({{"labels", labelsOf(component)},
                                                    {"annotations", planned.labels}})},
                         {"spec", std::move(spec)}});
  }

  void addVolcanoKeys(Node& pod, const Role& role) const {
    merge(*pod.findAt("/metadata/labels"), clusterValues()["reschedulingLabels"]);

    Node& annotations = *pod.findAt("/metadata/annotations");
    if (nodeClass()) {
      annotations.set(kPolicyAnnotation, nodeClass()->schedulePolicy);
    }
    if (cluster_.superPod.is(true)) {
      annotations.set(kSuperPodAnnotation,
                      {std::to_string(*role.devices()), cluster_.superPod.origin});
    }

    // The scheduler writes the devices that it chose into an annotation named after the resource.
    const std::string field =
        formatted("metadata.annotations['{}']", cluster_.resourceName.valueOr(""));
    pod.findAt("/spec/containers/0/env")->push(variableFromField("ASCEND_VISIBLE_DEVICES", field));
  }

  Node serverTemplate(const PlannedContainer& planned, const std::string& group,
                      const std::string& fingerprint) const {
    const Role& role = roleOf(planned);
    Node pod = podTemplate(planned, group, role.name());
    pod.findAt("/metadata/annotations")->set(containers::kFingerprintLabel, fingerprint);

    Node devices = role.devicesPerNode.node();
    devices.origin.keyOffset = devices.origin.offset;
    if (cluster_.resourceName.origin.fromUser()) {
      devices.origin = cluster_.resourceName.origin;
    }
    const Node request = Node::object({{cluster_.resourceName.valueOr(""), std::move(devices)}});
    pod.setAt("/spec/containers/0/resources",
              Node::object({{"requests", request}, {"limits", request}}));

    if (planned.privileged.is(true)) {
      pod.setAt("/spec/containers/0/securityContext/privileged", planned.privileged.node());
    }
    if (cluster_.hostNetwork.is(true)) {
      pod.setAt("/spec/hostNetwork", cluster_.hostNetwork.node());
      pod.setAt("/spec/dnsPolicy", "ClusterFirstWithHostNet");
    }

    pod.setAt("/spec/schedulerName", cluster_.scheduler.node());
    if (usesVolcano()) {
      addVolcanoKeys(pod, role);
    }
    return pod;
  }

  // Objects.

  void addInstance(std::span<const PlannedContainer> pods) {
    const Role& role = roleOf(pods.front());
    const std::string group = groupNameOf(deployment_, role.kind, *pods.front().host->instance);

    // The workers have one template, so it must give what any of them needs.
    PlannedContainer worker = pods.back();
    Node data;
    std::string fingerprints;
    for (const PlannedContainer& pod : pods) {
      const Int rank = pod.host->nodeRank;
      const ShellVariables standIns = standInsOf(group, rank);
      data.set(podScriptName(rank), embed(hostFile(*pod.host, kStartScript), standIns));
      data.set(podEnvName(rank), embed(hostFile(*pod.host, kEnvFile), standIns));
      fingerprints += pod.labels[containers::kFingerprintLabel].text();
      std::ranges::copy_if(pod.variables, std::back_inserter(worker.variables),
                           [&](const std::string& name) { return !holds(worker.variables, name); });
    }
    data.origin = role.nodesPerInstance.origin;
    addConfigMap(group, role.name(), std::move(data));

    const std::string fingerprint = fnv1aHash(fingerprints);
    Node templates =
        Node::object({{"size", role.nodesPerInstance.node()},
                      {"restartPolicy", "RecreateGroupOnPodRestart"},
                      {"leaderTemplate",
                       pods.size() > 1 ? serverTemplate(pods.front(), group, fingerprint) : Node()},
                      {"workerTemplate", serverTemplate(worker, group, fingerprint)}});

    // The leader gets ready only with its workers, so they cannot wait for that.
    addObject("leaderworkerset.x-k8s.io/v1", kGroupKind, group, role.name())
        .set("spec", Node::object({{"replicas", 1},
                                   {"startupPolicy", "LeaderCreated"},
                                   {"leaderWorkerTemplate", std::move(templates)}}));
  }

  void addProxy(const PlannedContainer& planned) {
    const std::string name = name_ + "-proxy";
    addConfigMap(
        name, "proxy",
        Node::object({{kProxyScript, embed(std::string(kProxyScript), standInsOfProxy())}}));

    // It may land on a node without the driver, which PyTorch would otherwise try to load.
    Node pod = podTemplate(planned, name, "proxy");
    pod.findAt("/spec/containers/0/args")->push(kProxyScript);
    pod.findAt("/spec/containers/0/env")
        ->push(Node::object({{"name", "TORCH_DEVICE_BACKEND_AUTOLOAD"}, {"value", "0"}}));

    addObject("apps/v1", "Deployment", name, "proxy")
        .set("spec", Node::object({{"replicas", 1},
                                   {"selector", Node::object({{"matchLabels", labelsOf("proxy")}})},
                                   {"template", std::move(pod)}}));
  }

  /// A mixed deployment's port stays the same when more instances bring a proxy.
  void addService(const PlannedContainer* proxy) {
    const Ports& ports = deployment_.ports;
    const Count& port = deployment_.isMixed() ? ports.http : ports.proxy;

    Node selector = labelsOf(proxy != nullptr ? "proxy" : nameOf(RoleKind::Mixed));
    if (proxy == nullptr) {
      selector.set("leaderworkerset.sigs.k8s.io/worker-index", "0");
    }
    const Int target = (proxy != nullptr ? *proxy : containers_.front()).healthChecks.front().port;

    addObject("v1", "Service", name_, "service")
        .set("spec",
             Node::object({{"selector", std::move(selector)},
                           {"ports", Node::array({Node::object({{"name", "http"},
                                                                {"port", port.node()},
                                                                {"targetPort", target}})})}}));
  }

  const Deployment& deployment_;
  const ClusterSettings& cluster_;
  std::string name_;
  SecretVariables secrets_;
  std::vector<PlannedContainer> containers_;
  std::map<std::string, File*> scripts_;
  Node tree_;
};

}  // namespace

Node manifestTree(const Deployment& deployment, const LaunchPlan& plan, Files& scripts) {
  return ManifestWriter(deployment, plan, scripts).write();
}

std::string printManifest(const Node& tree) {
  std::string text = formatted("{}: change the spec, not this file.\n", kWrittenScriptMark);
  for (const Node& objects : tree) {
    for (const Node& object : objects) {
      text.append("---\n").append(toYaml(object, YamlLines::AsBlock));
    }
  }
  return text;
}

}  // namespace moeconf::kubernetes
