#include "pipeline/preflight.hpp"

#include "catalog/hardware_catalog.hpp"
#include "document/path.hpp"
#include "pipeline/server_view.hpp"
#include "preflight/server_paths.hpp"
#include "site/address.hpp"

namespace moeconf {
namespace {

// Finding the host.

/// Empty if the files tell neither a name nor an address.
std::string nameOfHost(const HostUse& use) {
  return isHostFolder(use.folder) ? baseName(use.folder) : use.address;
}

Strings namesOfHosts(const std::vector<HostUse>& uses) {
  Strings names;
  std::ranges::transform(uses, std::back_inserter(names), nameOfHost);
  std::erase(names, "");
  return names;
}

/// What every node needs, for files that leave it open which servers run on which host.
HostUse useOfAnyNode(const Deployment& deployment) {
  HostUse use;
  std::optional<Int> fewestDevices;
  for (const Role& role : deployment.roles) {
    if (role.devicesPerNode) {
      fewestDevices = std::min(*role.devicesPerNode, fewestDevices.value_or(*role.devicesPerNode));
    }

    addOnce(use.weightFolders, role.paths.weights);
  }
  for (const HostUse& pod : deployment.hostUses) {
    fewestDevices =
        std::min<Int>(std::ssize(pod.devices), fewestDevices.value_or(mostDevicesPerNode()));
  }

  for (Int id = 0; id < std::min(fewestDevices.value_or(0), mostDevicesPerNode()); ++id) {
    use.devices.emplace_back(id, Origin::engineDefault());
  }

  if (!deployment.hostUses.empty()) {
    use.container = deployment.hostUses.front().container;
  } else if (deployment.launcher().startsContainers) {
    use.container = {.mounts = mountsOf(deployment)};
  }
  return use;
}

void noteUnplacedParts(const Deployment& deployment, Findings& findings) {
  const LauncherTraits& launcher = deployment.launcher();
  const std::string_view remedy =
      launcher.needsHosts() ? "they need a spec that lists its hosts and renders"
                            : "the cluster decides what runs on this node, and sets up its pods";

  findings.skipped("the host's address, its ports and its device addresses", remedy);
  if (deployment.tls.boolean().value_or(deployment.runtime().tlsByDefault)) {
    findings.skipped("the TLS files", remedy);
  }
}

bool placesServersOnHosts(const Deployment& deployment) {
  return deployment.launcher().needsHosts() && !deployment.hostUses.empty();
}

/// Empty if this machine is none of the hosts.
std::vector<HostUse> usesOfMachine(const Deployment& deployment, const PreflightRequest& request,
                                   const preflight::Machine& machine) {
  if (!placesServersOnHosts(deployment)) {
    return {useOfAnyNode(deployment)};
  }

  std::vector<HostUse> uses = deployment.hostUses;
  if (request.host) {
    std::erase_if(uses, [&](const HostUse& use) {
      return nameOfHost(use) != *request.host && use.address != hostAddress(*request.host);
    });
  } else if (uses.size() > 1) {
    const auto interfaces =
        machine.interfaces().value_or(std::vector<preflight::NetworkInterface>());
    std::erase_if(
        uses, [&](const HostUse& use) { return !preflight::hasAddress(interfaces, use.address); });
  }
  return uses;
}

/// This is not the rule of a wrong interface, which can be waived: nothing has been checked.
void reportForeignMachine(const Deployment& deployment, Findings& findings) {
  Strings addresses;
  std::ranges::transform(deployment.hostUses, std::back_inserter(addresses), &HostUse::address);

  if (holds(addresses, "")) {
    findings
        .add("host-address", {},
             "these files are for several hosts, and do not tell which one this is")
        .help("name only the script that runs on this host");
    return;
  }

  findings
      .add("host-address", {},
           formatted("this machine has none of the hosts' addresses, which are {}",
                     preflight::firstFewOf(addresses)))
      .help("run preflight on one of the hosts, or say with --host which one this is");
}

bool movesWeights(const HostUse& use) {
  return std::ranges::any_of(use.weightFolders, [&](const Text& path) {
    const auto onHost = path ? preflight::pathOnHost(*path, use) : std::nullopt;
    return onHost && *onHost != normalPath(*path);
  });
}

// The report.

bool hasError(const std::vector<Diagnostic>& diagnostics, std::string_view rule) {
  return std::ranges::any_of(diagnostics, [&](const Diagnostic& each) {
    return each.rule == rule && each.severity == Severity::Error && !each.waived;
  });
}

/// The rules of `check` have seen the weights too, and one fault is to give one finding.
std::vector<Diagnostic> joined(std::vector<Diagnostic> ofTarget, std::vector<Diagnostic> ofHost) {
  const bool areOtherWeights = hasError(ofHost, "weight-config");
  const bool hasBadWeights = hasError(ofHost, "weight-files") || hasError(ofHost, "file-access");
  std::erase_if(ofTarget, [&](const Diagnostic& each) {
    const bool isAdvice =
        each.severity == Severity::Note && !oneOf(each.rule, {"skipped", "passed-over"});
    const bool isOfSameFile =
        each.rule == "syntax" && std::ranges::count(ofHost, each.file, &Diagnostic::file) > 0;
    return isAdvice || isOfSameFile || areOtherWeights ||
           (hasBadWeights && each.severity != Severity::Error);
  });

  std::erase_if(ofHost, [&](const Diagnostic& each) {
    return oneOf(each.rule, {"mtp-weights", "quantization-mismatch"}) &&
           std::ranges::count(ofTarget, each.rule, &Diagnostic::rule) > 0;
  });

  std::ranges::stable_sort(ofHost, {}, [](const Diagnostic& each) { return findRule(each.rule); });
  std::ranges::move(ofHost, std::back_inserter(ofTarget));
  std::ranges::stable_sort(ofTarget, std::greater(), &Diagnostic::severity);
  return ofTarget;
}

}  // namespace

PreflightReport runPreflight(const PreflightRequest& request, const preflight::Machine& machine,
                             const Workspace& workspace) {
  ServerView view(machine, workspace.reader);
  Findings ofTarget;
  std::optional<Subject> subject = loadSubject(request.target, {view, workspace.presets}, ofTarget);
  if (!subject) {
    return {.diagnostics = ofTarget.diagnostics()};
  }

  const std::vector<HostUse> uses = usesOfMachine(subject->deployment, request, machine);
  if (uses.empty() && request.host) {
    return {.knownHosts = namesOfHosts(subject->deployment.hostUses)};
  }

  // Only now is it known where the weights lie on this host.
  if (!uses.empty() && movesWeights(uses.front())) {
    view.enter(uses.front());
    ofTarget = {};
    if (auto seen = loadSubject(request.target, {view, workspace.presets}, ofTarget)) {
      subject = std::move(seen);
    }
  }

  const Deployment& deployment = subject->deployment;
  Findings ofHost = ofTarget.sibling();
  if (uses.empty()) {
    reportForeignMachine(deployment, ofHost);
  }
  if (!subject->files.empty() &&
      std::ranges::count(request.target.settings, "model.path", &Setting::path) > 0) {
    ofHost.skipped("the folder of --model-path", "the servers load the one that these files name");
  }
  if (!placesServersOnHosts(deployment)) {
    noteUnplacedParts(deployment, ofHost);
  }

  for (const HostUse& use : uses) {
    preflight::Inspection host{deployment, use, machine, request.stillRunning, ofHost};
    preflight::inspect(host);
  }

  return {.diagnostics = joined(ofTarget.diagnostics(), ofHost.diagnostics()),
          .hosts = namesOfHosts(uses),
          .driverVersion = preflight::driverVersion(machine)};
}

}  // namespace moeconf
