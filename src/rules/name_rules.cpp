#include "document/path.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

void checkNamespace(const Text& id, Findings& findings) {
  constexpr std::size_t kLongestLabel = 63;
  if (!id) {
    return;
  }
  std::string label = lower(id->substr(0, kLongestLabel));
  std::ranges::replace_if(
      label, [](char c) { return !isAlphanumeric(c); }, '-');
  label.erase(0, label.find_first_not_of('-')).erase(label.find_last_not_of('-') + 1);
  if (label == *id && !label.empty()) {
    return;
  }
  findings
      .add("namespace", {id},
           formatted("{} is no Kubernetes namespace: 1 to 63 of a-z, 0-9 and inner '-'",
                     inQuotes(*id)))
      .help(label.empty() ? "set namespace to such a name" : "use the namespace " + label);
}

/// Releases that read the same files.
Version generationOf(Version version, Runtime runtime) {
  return runtime == Runtime::MindIE ? Version{std::clamp(version.majorNumber, 2, 3), 0} : version;
}

void checkImage(const Deployment& deployment, Findings& findings) {
  const Text& image = deployment.image;
  if (!image || reportPlaceholder(image, "the image", deployment.name.given(), findings)) {
    return;
  }
  if (imageTag(*image).empty()) {
    findings
        .add("image-tag", {image},
             formatted("the image {} has no tag, so hosts may run different builds",
                       inQuotes(*image)))
        .help("add :TAG");
  }
  const std::string name = lower(*image);
  const Runtime runtime = deployment.engine.runtime;
  // PyMotor's images carry their own release numbers, not vLLM's.
  const bool numberedAsEngine = runtime == Runtime::MindIE || !deployment.onKubernetes();
  const auto version = numberedAsEngine ? versionInImage(*image) : std::nullopt;
  const Generation other = deployment.on(Generation::A2) ? Generation::A3 : Generation::A2;
  if (contains(name, runtime == Runtime::MindIE ? "vllm" : "mindie") &&
      !contains(name, nameOf(runtime))) {
    findings.add("image-version", {image},
                 formatted("the image {} does not look like one for {}", inQuotes(*image),
                           deployment.engine.name));
  } else if (version && deployment.version() &&
             generationOf(*version, runtime) != generationOf(*deployment.version(), runtime)) {
    findings
        .add("image-version", {image},
             formatted("the image's tag names release {}.{}, but the files are for {}",
                       version->majorNumber, version->minorNumber, *deployment.engineVersion))
        .help(formatted("set engineVersion: \"{}.{}\", or use another image", version->majorNumber,
                        version->minorNumber));
  } else if (deployment.hardware && contains(name, "800i-" + lower(nameOf(other)))) {
    findings.add("image-version", {image},
                 formatted("the image's tag names {} hardware, but the nodes are {}", nameOf(other),
                           deployment.hardware->name));
  }
}

}  // namespace

void checkInterfaces(const Deployment& deployment, Findings& findings) {
  if (deployment.onKubernetes()) {
    return;
  }
  for (const Host& host : deployment.hosts) {
    const Role* role = host.role ? deployment.role(*host.role) : nullptr;
    const bool talksToOthers =
        role != nullptr && (role->nodesPerInstance.above(1) || !deployment.isMixed());
    if (!talksToOthers || host.nic.given() || role->env["GLOO_SOCKET_IFNAME"].present()) {
      continue;
    }
    findings
        .add(
            "network-interface", {host},
            formatted("{} has no nic, so Gloo may dial 127.0.0.1 in place of its peers", host.name))
        .help("set nic, for all hosts or for each, to the interface that has the host's address");
    return;
  }
}

bool reportPlaceholder(const Text& value, std::string_view what, bool inDoubt, Findings& findings) {
  if (!value || !looksLikePlaceholder(*value)) {
    return false;
  }
  findings
      .add("placeholder", {value},
           formatted("{} is still placeholder text: {}", what, inQuotes(*value)))
      .warningIf(inDoubt)
      .help("fill in the real value");
  return true;
}

void checkUnderMount(const Text& path, const Text& mount, std::string_view what,
                     Findings& findings) {
  if (!path || !mount || isUnder(*path, *mount)) {
    return;
  }
  findings
      .add("weight-mount", {path, mount},
           formatted("{} {} is not under the mounted folder {}", what, inQuotes(*path),
                     inQuotes(*mount)))
      .help("mount a folder that holds it, or the containers will not see it");
}

void checkPortClashes(std::vector<PortUse> uses, std::string_view where, Findings& findings) {
  std::ranges::stable_sort(uses, {}, &PortUse::first);
  const PortUse* furthest = nullptr;
  for (const PortUse& use : uses) {
    if (use.first + use.count - 1 > kLastPort) {
      findings
          .add("port-clash", {use.origin}, formatted("{} runs past port {}", use.use, kLastPort))
          .help("start lower");
    } else if (furthest != nullptr && use.first < furthest->first + furthest->count) {
      findings
          .add("port-clash", {use.origin, furthest->origin},
               formatted("port {} is both {} and {}{}", use.first, furthest->use, use.use, where))
          .help("give each its own port");
    }
    if (furthest == nullptr || use.first + use.count > furthest->first + furthest->count) {
      furthest = &use;
    }
  }
}

void checkNames(const Deployment& deployment, Findings& findings) {
  if (deployment.onKubernetes()) {
    checkNamespace(deployment.jobId, findings);
  }
  checkImage(deployment, findings);
}

}  // namespace moeconf
