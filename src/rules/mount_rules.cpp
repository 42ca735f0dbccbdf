// The rule that containers can see the files that their processes open.
#include "document/path.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

bool isUnderOtherMount(const std::string& path, const Node& mounts) {
  return std::ranges::any_of(mounts, [&](const Node& mount) {
    return mount.text().starts_with('/') && isUnder(path, mount.text());
  });
}

/// A relative path is a name on a hub, or lies in the image.
void weightMountOfContainers(const Text& path, std::string_view what, const Strings& mountPoints,
                             Findings& findings) {
  const auto holdsPath = [&](const std::string& folder) { return isUnder(*path, folder); };
  if (!path->starts_with('/') || mountPoints.empty() ||
      std::ranges::any_of(mountPoints, holdsPath)) {
    return;
  }

  findings
      .add("weight-mount", {path},
           formatted("{} {} is under none of the containers' mounts", what, inQuotes(*path)))
      .help("mount a folder that holds it, unless the image has it");
}

void weightMountOfCertificates(const Node& tls, const Strings& mountPoints, Findings& findings) {
  if (tls.isString()) {
    weightMountOfContainers(Text(tls), "the TLS file", mountPoints, findings);
  }
  for (const Node& member : tls) {
    weightMountOfCertificates(member, mountPoints, findings);
  }
}

void weightMount(const Text& path, std::string_view what, const Deployment& deployment,
                 const Role& role, Findings& findings) {
  const Text& mount = deployment.model.mount;
  if (path && deployment.launcher().wrapsScripts()) {
    weightMountOfContainers(path, what, deployment.container.mountPoints, findings);
    return;
  }
  if (!path || !mount || role.paths.mounts.isUnknown()) {
    return;
  }
  if (isUnder(*path, *mount) || isUnderOtherMount(*path, role.paths.mounts)) {
    return;
  }

  findings
      .add("weight-mount", {path, mount},
           formatted("{} {} is not under the mounted folder {}", what, inQuotes(*path),
                     inQuotes(*mount)))
      .help("mount a folder that holds it, or the containers will not see it");
}

}  // namespace

void checkMounts(const Deployment& deployment, Findings& findings) {
  weightMountOfCertificates(deployment.tls, deployment.container.mountPoints, findings);

  for (const Role& role : deployment.roles) {
    weightMount(role.paths.weights, "the weight folder", deployment, role, findings);

    // A user who starts the containers may mount the map in a way that no file shows.
    if (deployment.launcher().startsContainers) {
      weightMount(role.paths.expertMap, "the expert map", deployment, role, findings);
    }

    // A draft model may also be named by its id on a hub.
    const Text& draft = role.paths.draftWeights;
    if (deployment.launcher().startsContainers && draft && draft->starts_with('/')) {
      weightMount(draft, "the draft model", deployment, role, findings);
    }
  }
}

}  // namespace moeconf
