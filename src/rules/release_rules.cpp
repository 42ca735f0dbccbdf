// The rules that `engineVersion` is a release of the deployment's own runtime, and has the model.
#include "catalog/engine_catalog.hpp"
#include "deployment/releases.hpp"
#include "rules/advice.hpp"
#include "rules/rules.hpp"

namespace moeconf {
namespace {

/// A later release of the newest major number counts too.
bool isAmongReleases(const RuntimeTraits& runtime, Version release) {
  const ReleaseRange& known = runtime.releases;
  return release >= known.first && release.majorNumber <= known.newest.majorNumber;
}

/// The first engine whose runtime has this release.
std::optional<EngineFacts> engineWithRelease(Version release) {
  for (const std::string& name : engineNames()) {
    std::optional<EngineFacts> engine = findEngineFacts(name);
    if (isAmongReleases(*engine->runtime, release)) {
      return engine;
    }
  }
  return std::nullopt;
}

}  // namespace

bool releaseMayExist(const RuntimeTraits& runtime, Version release) {
  if (release < runtime.releases.first) {
    return false;
  }

  const bool isAtMostNextMajor = release.majorNumber <= runtime.releases.newest.majorNumber + 1;
  return isAtMostNextMajor || !engineWithRelease(release);
}

void checkRelease(const Deployment& deployment, Findings& findings) {
  const RuntimeTraits& runtime = deployment.runtime();
  const std::optional<Version> release = deployment.version();
  if (!release || isAmongReleases(runtime, *release)) {
    return;
  }

  // A number that may be the runtime's next is in doubt only if another runtime has it.
  const std::optional<EngineFacts> other = engineWithRelease(*release);
  const bool mayExist = releaseMayExist(runtime, *release);
  if (mayExist && !other) {
    return;
  }

  const std::string& named = *deployment.engineVersion;
  std::string help = releaseAdvice(deployment, runtime.defaultVersion);
  help += formatted(", or the release of {} that you run", runtime.title);
  if (other) {
    help += formatted("; {} looks like a release of {} (engine {})", named, other->runtime->title,
                      other->name);
  }

  findings
      .add("invalid-value", {deployment.engineVersion},
           formatted("{} has no {}release {}", runtime.title, mayExist ? "known " : "", named))
      .warningIf(mayExist)
      .help(std::move(help));
}

void checkModelRelease(const Deployment& deployment, Findings& findings) {
  const Model& model = deployment.model;
  const RuntimeTraits& runtime = deployment.runtime();
  const Node& known = deployment.modelNeeds()["releases"];
  if (!known.present()) {
    if (model.hasNewId()) {
      findings.skipped(
          formatted("whether {} has this model", runtime.title),
          formatted("moeconf knows it only for engine {}", listed(model.profile->needs.keys())));
    }
    return;
  }

  const Releases releases(known.text());
  const std::optional<Version> release = deployment.version();
  if (!release || !isAmongReleases(runtime, *release) || releases.surelyHas(*release)) {
    return;
  }

  const bool isInDoubt = releases.has(*release) == Presence::InDoubt;
  const std::string name =
      model.id.is(std::string(kOtherModelId)) ? model.profile->title : *model.id;
  const std::string working = releaseName(releases.nearestTo(*release));
  findings
      .add("model-release", {deployment.engineVersion, model.id},
           formatted("release {} {} the model {}; release {} has it", releaseName(*release),
                     isInDoubt ? "may lack" : "does not have", name, working))
      .warningIf(isInDoubt)
      .help(formatted("run {}, and {}", working, releaseAdvice(deployment, working)));
}

}  // namespace moeconf
