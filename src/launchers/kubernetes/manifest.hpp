#pragma once

#include "document/launch_value.hpp"
#include "launch/launcher.hpp"
#include "launchers/containers/container.hpp"

// The manifest's tree has its objects by kind and then by name.
namespace moeconf::kubernetes {

inline constexpr std::string_view kManifestFile = "kubernetes.yaml";

inline constexpr std::string_view kGroupKind = "LeaderWorkerSet";
inline constexpr std::string_view kGroupTemplate = "/spec/leaderWorkerTemplate";
inline constexpr std::string_view kServiceLabel = "app.kubernetes.io/instance";
inline constexpr std::string_view kComponentLabel = "app.kubernetes.io/component";

// MindCluster's plugin for this scheduler reads these annotations of a pod.
inline constexpr std::string_view kVolcano = "volcano";
inline constexpr std::string_view kPolicyAnnotation = "huawei.com/schedule_policy";
inline constexpr std::string_view kSuperPodAnnotation = "sp-block";

/// The first script that a pod runs.
inline constexpr std::string_view kEntryScript = "pod.sh";
inline constexpr std::string_view kScriptVolume = "scripts";

/// The tree of configs/launchers/kubernetes/values.json.
const Node& clusterValues();
/// The scripts that all pods share, by their names.
Node sharedCode();

// Pods (pods.cpp).

std::string groupNameOf(const Deployment& deployment, RoleKind role, Int instance);
/// A pod as a host, whose address is its name in the cluster's DNS.
Host podOf(const std::string& group, Int rank);
/// What the script of such a pod is read with.
ShellVariables standInsOf(const std::string& group, Int rank);
/// The same for the proxy's script.
ShellVariables standInsOfProxy();

/// The Secrets that a deployment names, by the variables through which its scripts get them.
using SecretVariables = std::map<std::string, FromSecret>;
SecretVariables secretsOf(const Deployment& deployment);

// Writing (write.cpp).

/// Absent if there are no scripts. It marks them as embedded.
Node manifestTree(const Deployment& deployment, const LaunchPlan& plan, Files& scripts);
std::string printManifest(const Node& tree);

// Reading (read.cpp).

/// Absent after a syntax error.
Node parseManifestTree(const SourcePtr& source, Findings& findings);
/// Adds the scripts and env files that stand in `unpacked.files.front()`.
void addEmbeddedFiles(Unpacked& unpacked, Findings& findings);
/// Without the text of the scripts, which is read by itself.
Node withoutScripts(Node tree);

/// The proxy's Deployment. Absent if the manifest has none.
const Node& proxyIn(const Node& tree);
/// The template of a group's pod of this rank.
const Node& podTemplateOf(const Node& group, Int rank);
/// Unknown unless it is a number that a group can have.
Count sizeOfGroup(const Node& group);
/// The limit under which a pod asks for devices. Absent if it has none.
const Node& deviceLimitOf(const Node& podTemplate);
Strings knownResources();

std::vector<containers::Container> containersInManifest(const File& manifest, Findings& findings);
/// The namespace, the spec's `kubernetes`, and the objects that belong to no container.
void addClusterFacts(const Node& tree, Deployment& deployment);

// Rules (rules.cpp).

/// `hardware` is null if it is not known.
void checkManifest(const Node& tree, const Hardware* hardware, Findings& findings);

}  // namespace moeconf::kubernetes
