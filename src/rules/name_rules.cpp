#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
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

bool readSameFiles(const RuntimeTraits& runtime, Version one, Version other) {
  if (!runtime.formatChange) {
    return one == other;
  }
  const Version change = runtime.formatChange->release;
  return (one < change) == (other < change);
}

/// `image` is in lower case.
bool namesOnlyAnotherRuntime(const std::string& image, const RuntimeTraits& own) {
  const auto isNamed = [&](const std::string& runtime) { return contains(image, runtime); };
  return !isNamed(own.name) && std::ranges::any_of(runtimeNames(), isNamed);
}

/// `image` is in lower case. Null if it names no other hardware.
const Hardware* otherHardwareNamed(const std::string& image, const Hardware& own) {
  for (const Hardware* family : hardwareFamilies()) {
    if (family->name != own.family && contains(image, family->labels.imageTag)) {
      return family;
    }
  }
  return nullptr;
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
  const RuntimeTraits& runtime = deployment.runtime();
  const auto version =
      deployment.launcher().imageTagNamesRelease ? versionInImage(*image) : std::nullopt;
  const Hardware* other =
      deployment.hardware != nullptr ? otherHardwareNamed(name, *deployment.hardware) : nullptr;
  if (namesOnlyAnotherRuntime(name, runtime)) {
    findings.add("image-version", {image},
                 formatted("the image {} does not look like one for {}", inQuotes(*image),
                           deployment.engine.name));
  } else if (version && deployment.version() &&
             !readSameFiles(runtime, *version, *deployment.version())) {
    findings
        .add("image-version", {image},
             formatted("the image's tag names release {}.{}, but the files are for {}",
                       version->majorNumber, version->minorNumber, *deployment.engineVersion))
        .help(formatted("set engineVersion: \"{}.{}\", or use another image", version->majorNumber,
                        version->minorNumber));
  } else if (other != nullptr) {
    findings.add("image-version", {image},
                 formatted("the image's tag names {} hardware, but the nodes are {}",
                           other->generation, deployment.hardware->name));
  }
}

}  // namespace

void checkInterfaces(const Deployment& deployment, Findings& findings) {
  if (deployment.launcher().placesRanks) {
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
  if (deployment.launcher().usesNamespace) {
    checkNamespace(deployment.jobId, findings);
  }
  checkImage(deployment, findings);
}

}  // namespace moeconf
