#include "launchers/kubernetes/kubernetes.hpp"

#include "document/path.hpp"
#include "document/print.hpp"
#include "launch/completing.hpp"
#include "launchers/containers/container_launcher.hpp"
#include "launchers/deploy_script.hpp"
#include "launchers/kubernetes/manifest.hpp"
#include "site/hosts.hpp"

namespace moeconf::kubernetes {
namespace {

void addPods(Deployment& deployment, const Role& role, Int instance) {
  const std::string group = groupNameOf(deployment, role.kind, instance);
  for (Int rank = 0; rank < *role.nodesPerInstance; ++rank) {
    Host& pod = deployment.hosts.emplace_back(podOf(group, rank));
    pod.role = {role.kind, role.origin.derived()};
    pod.instance = {instance, role.instances.origin.derived()};
    pod.dpRankStart = firstDpRank(role, rank);
  }
}

void completeCluster(ClusterSettings& cluster, const Hardware& hardware, Findings& findings) {
  cluster.resourceName.fill(hardware.clusterResource);

  const bool usesVolcano = cluster.scheduler.is(std::string(kVolcano));
  if (cluster.superPod.is(true) && !hardware.superPodClass) {
    refuse(std::exchange(cluster.superPod, {}).origin, "kubernetes.superPod", hardware.name,
           "remove it", findings);
  } else if (cluster.superPod.is(true) && !usesVolcano) {
    refuse(std::exchange(cluster.superPod, {}).origin, "kubernetes.superPod",
           "another scheduler than Volcano", "set kubernetes.scheduler: volcano", findings);
  }
}

/// A script takes a Secret's value from a variable of its pod.
void takeSecretsFromVariables(Node& tree, const SecretVariables& secrets) {
  tree.visit([&](Node& value) {
    const std::optional<FromSecret> secret = launchValueAs<FromSecret>(value);
    for (const auto& [variable, named] : secrets) {
      if (secret == named) {
        value.become(launchNode(FromEnv{variable}, value.origin));
      }
    }
  });
}

void nameSecretsAgain(Node& tree, const Node& secrets) {
  tree.visit([&](Node& value) {
    const std::optional<FromEnv> reference = launchValueAs<FromEnv>(value);
    const std::optional<std::string> variable =
        reference ? reference->variable : value.inheritedVariable();
    if (variable && secrets[*variable].present()) {
      value.become(secrets[*variable].stamped(value.origin));
    }
  });
}

class KubernetesLauncher final : public containers::ContainerLauncher {
 public:
  std::string_view name() const override { return "kubernetes"; }

  // From a plan to files.

  void addNodes(Deployment& deployment) const override {
    deployment.hosts.clear();
    if (!deployment.nodes()) {
      return;
    }

    for (const Role& role : deployment.roles) {
      for (Int instance = 0; instance < *role.instances; ++instance) {
        addPods(deployment, role, instance);
      }
    }
  }

  void complete(Deployment& deployment, Findings& findings) const override {
    ContainerLauncher::complete(deployment, findings);
    completeCluster(deployment.cluster, *deployment.hardware, findings);
  }

  Files write(const Deployment& deployment, const LaunchPlan& plan,
              Findings& findings) const override {
    Files scripts = ContainerLauncher::write(deployment, plan, findings);

    const SecretVariables secrets = secretsOf(deployment);
    for (File& file : scripts) {
      takeSecretsFromVariables(file.tree, secrets);
    }
    return scripts;
  }

  Files wrap(const Deployment& deployment, const LaunchPlan& plan, Files& scripts) const override {
    if (scripts.empty()) {
      return {};
    }
    return {{.path = std::string(kManifestFile),
             .format = FileFormat::ContainerYaml,
             .tree = manifestTree(deployment, plan, scripts),
             .print = printManifest,
             .launcher = name()}};
  }

  std::vector<NextStep> nextSteps(const Deployment& deployment, const LaunchPlan& /*plan*/,
                                  const std::string& folder) const override {
    std::vector<NextStep> steps{{"install LeaderWorkerSet in the cluster, unless it has it"},
                                namespaceStep(deployment)};
    for (const auto& [variable, secret] : secretsOf(deployment)) {
      steps.push_back(
          {formatted("create the Secret {} with the key {} there", secret.name, secret.key)});
    }

    // A plain apply copies each object into an annotation, which may be too small for the scripts.
    steps.push_back(
        {"kubectl apply --server-side -f " + shellWord(joinPath(folder, kManifestFile))});
    steps.push_back(
        {formatted("once all pods are ready, clients use the Service {}", *deployment.name)});
    return steps;
  }

  // From files to a deployment.

  std::optional<Unpacked> unpack(const SourcePtr& source, Findings& findings) const override {
    if (!contains(source->text(), formatted("\nkind: {}", kGroupKind))) {
      return std::nullopt;
    }

    Unpacked unpacked{.files = {{.path = source->name(),
                                 .format = FileFormat::ContainerYaml,
                                 .tree = parseManifestTree(source, findings),
                                 .source = source,
                                 .launcher = name()}}};
    addEmbeddedFiles(unpacked, findings);
    return unpacked;
  }

  void keepMeaning(Deployment& deployment) const override {
    const Node& secrets = deployment.cluster.secrets;
    for (Role& role : deployment.roles) {
      nameSecretsAgain(role.env, secrets);
      nameSecretsAgain(role.options, secrets);
    }
  }

  void addSpecKeys(const Deployment& deployment, Node& spec) const override {
    ContainerLauncher::addSpecKeys(deployment, spec);

    const ClusterSettings& cluster = deployment.cluster;
    nameSecretsAgain(spec, cluster.secrets);
    spec.set("kubernetes", Node::object({{"resourceName", cluster.resourceName.node()},
                                         {"scheduler", cluster.scheduler.node()},
                                         {"superPod", cluster.superPod.node()},
                                         {"hostNetwork", cluster.hostNetwork.node()},
                                         {"nodeSelector", cluster.nodeSelector}}));
  }

  Node asWritten(Node file) const override {
    return ContainerLauncher::asWritten(withoutScripts(std::move(file)));
  }

 private:
  std::vector<containers::Container> containersIn(const File& file,
                                                  const ReadContext& context) const override {
    std::vector<containers::Container> found = containersInManifest(file, context.findings);

    Deployment told{.hardware = context.known.hardware};
    if (!found.empty()) {
      adoptHardware(found.front().labels[containers::kHardwareLabel], told);
    }
    checkManifest(file.tree, told.hardware, context.findings);
    return found;
  }

  void addFacts(const File& file, Deployment& deployment) const override {
    addClusterFacts(file.tree, deployment);
  }
};

}  // namespace

const Launcher& launcher() {
  static const KubernetesLauncher kLauncher;
  return kLauncher;
}

}  // namespace moeconf::kubernetes
