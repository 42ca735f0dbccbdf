// Rules on the namespace, the image and placeholder text.
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "rules/advice.hpp"
#include "rules/rules.hpp"
#include "site/address.hpp"

namespace moeconf {
namespace {

// namespace

/// The rule's id is a keyword of C++.
void namespaceRule(const Deployment& deployment, Findings& findings) {
  const Text& name = deployment.jobId;
  if (!deployment.launcher().usesNamespace || !name) {
    return;
  }

  const std::string label = asDnsLabel(*name);
  if (!label.empty() && label == *name) {
    return;
  }

  findings
      .add("namespace", {name},
           formatted("{} is no Kubernetes namespace: 1 to 63 of a-z, 0-9 and inner '-'",
                     inQuotes(*name)))
      .help(label.empty() ? "set namespace to such a name" : "use the namespace " + label);
}

// image-tag

void imageTagRule(const Text& image, Findings& findings) {
  if (!imageTag(*image).empty()) {
    return;
  }

  findings
      .add(
          "image-tag", {image},
          formatted("the image {} has no tag, so hosts may run different builds", inQuotes(*image)))
      .help("add :TAG");
}

// image-version

bool namesOnlyAnotherRuntime(std::string_view lowerCaseImage, const RuntimeTraits& own) {
  const auto isNamed = [&](const std::string& runtime) {
    return contains(lowerCaseImage, runtime);
  };
  return !isNamed(own.name) && std::ranges::any_of(runtimeNames(), isNamed);
}

bool releasesReadSameFiles(const RuntimeTraits& runtime, Version one, Version other) {
  if (!runtime.formatChange) {
    return one == other;
  }

  const Version change = runtime.formatChange->release;
  return (one < change) == (other < change);
}

/// The release in the image's tag, if it reads other files than the deployment's release does.
std::optional<Version> otherReleaseNamed(const Deployment& deployment) {
  if (!deployment.launcher().imageTagNamesRelease) {
    return std::nullopt;
  }

  const std::optional<Version> named = versionInImage(*deployment.image);
  const std::optional<Version> own = deployment.version();
  const RuntimeTraits& runtime = deployment.runtime();
  if (!named || !own || releasesReadSameFiles(runtime, *named, *own)) {
    return std::nullopt;
  }

  // Such a tag is a site's own number, and such an engineVersion has been reported.
  if (!releaseMayExist(runtime, *named) || !releaseMayExist(runtime, *own)) {
    return std::nullopt;
  }
  return named;
}

/// Returns null if the image names no other hardware, or if the deployment's own is unknown.
const Hardware* otherHardwareNamed(std::string_view lowerCaseImage, const Hardware* own) {
  if (own == nullptr) {
    return nullptr;
  }

  for (const Hardware* family : hardwareFamilies()) {
    if (family->name != own->family && contains(lowerCaseImage, family->labels.imageTag)) {
      return family;
    }
  }
  return nullptr;
}

void imageVersion(const Deployment& deployment, Findings& findings) {
  const Text& image = deployment.image;
  const std::string lowerCaseImage = lower(*image);

  if (namesOnlyAnotherRuntime(lowerCaseImage, deployment.runtime())) {
    findings.add("image-version", {image},
                 formatted("the image {} does not look like one for {}", inQuotes(*image),
                           deployment.engine.name));
    return;
  }

  if (const auto named = otherReleaseNamed(deployment)) {
    const std::string release = formatted("{}.{}", named->majorNumber, named->minorNumber);
    findings
        .add("image-version", {image},
             formatted("the image's tag names release {}, but the files are for {}", release,
                       *deployment.engineVersion))
        .help(releaseAdvice(deployment, release) + ", or use another image");
    return;
  }

  if (const Hardware* named = otherHardwareNamed(lowerCaseImage, deployment.hardware)) {
    findings.add("image-version", {image},
                 formatted("the image's tag names {} hardware, but the nodes are {}",
                           named->generation, deployment.hardware->name));
  }
}

}  // namespace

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

void checkNames(const Deployment& deployment, Findings& findings) {
  namespaceRule(deployment, findings);

  // Only a spec gives a name. A placeholder in a spec is a warning, and not an error.
  const bool isFromSpec = deployment.name.given();
  const Text& image = deployment.image;
  if (!image || reportPlaceholder(image, "the image", isFromSpec, findings)) {
    return;
  }

  imageTagRule(image, findings);
  imageVersion(deployment, findings);
}

}  // namespace moeconf
