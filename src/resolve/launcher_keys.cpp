#include "resolve/launcher_keys.hpp"

#include "catalog/engine_catalog.hpp"
#include "resolve/given.hpp"

namespace moeconf {
namespace {

void noteNoEffect(const Node& value, std::string_view reason, Findings& findings) {
  if (isGiven(value)) {
    findings.add("skipped", {value}, formatted("{} has no effect: {}", value.key(), reason));
  }
}

void noteUnusedImage(const Deployment& deployment, Findings& findings) {
  if (!deployment.image) {
    return;
  }

  findings
      .add("skipped", {deployment.image.origin.key()},
           "no file holds the image, so render --check does not notice a new one")
      .help(formatted("set launcher to {} for files that do",
                      listed(deployment.engine.otherLaunchers)));
}

}  // namespace

bool chooseLauncher(const Text& name, Deployment& deployment, Findings& findings) {
  if (!name) {
    return !name.given();
  }

  const Strings choices = launcherChoices(deployment.engine, deployment.roles.front().kind);
  if (holds(choices, *name)) {
    deployment.engine.useLauncher(launcherTraits(*name));
    return true;
  }

  const std::string_view roles = deployment.isMixed() ? "mixed" : "prefill and decode";
  findings
      .add("unsupported-value", {name},
           formatted("the launcher {} cannot start {} with engine {}", *name, roles,
                     deployment.engine.name))
      .help(choices.empty()
                ? formatted("remove launcher: {} starts these", deployment.launcher().title)
                : "use " + listed(choices));
  return false;
}

void noteUnusedSiteKeys(const Node& spec, const Deployment& deployment, Findings& findings) {
  const LauncherTraits& launcher = deployment.launcher();
  const RuntimeTraits& runtime = deployment.runtime();

  if (!launcher.usesNamespace) {
    noteNoEffect(spec["namespace"], "this target runs without Kubernetes", findings);
  }
  if (!launcher.needsHosts()) {
    noteNoEffect(spec["nic"], "this target's pods find their own interface", findings);
  }
  if (!launcher.needsDeployDir && !runtime.needsDeployDir) {
    noteNoEffect(spec["deployDir"], formatted("{}'s scripts run from any folder", runtime.title),
                 findings);
  }

  if (launcher.placesRanks) {
    noteNoEffect(spec["proxy"], "this target has a router of its own", findings);
  } else if (runtime.hasConfigFile) {
    noteNoEffect(spec["proxy"], formatted("{} has no proxy for hosts", runtime.title), findings);
  }

  const std::string otherLauncher = formatted("the launcher is {}", launcher.title);
  if (!launcher.wrapsScripts()) {
    noteNoEffect(spec["container"], otherLauncher, findings);
  }
  if (!launcher.runsInPods) {
    noteNoEffect(spec["kubernetes"], otherLauncher, findings);
  } else if (isGiven(spec["hosts"])) {
    findings
        .add("skipped", {spec["hosts"]}, "the hosts are only counted: the cluster places the pods")
        .help("kubernetes.nodeSelector chooses among its nodes");
  }
  if (!launcher.startsContainers) {
    noteUnusedImage(deployment, findings);
  }
}

}  // namespace moeconf
