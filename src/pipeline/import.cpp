#include "pipeline/import.hpp"

#include "pipeline/engine_files.hpp"
#include "pipeline/import_containers.hpp"
#include "pipeline/import_draft.hpp"
#include "pipeline/import_host_patch.hpp"
#include "pipeline/import_hosts.hpp"
#include "pipeline/import_losses.hpp"
#include "pipeline/import_overrides.hpp"
#include "pipeline/import_patch.hpp"
#include "pipeline/import_same_files.hpp"
#include "pipeline/import_scripts.hpp"
#include "pipeline/import_secrets.hpp"
#include "pipeline/import_shorten.hpp"
#include "resolve/choose_recipe.hpp"
#include "runtimes/host_folders.hpp"

namespace moeconf {
namespace {

/// Repeats the errors that no `ignore` could waive.
void reportDraftErrors(const Findings& draftFindings, Findings& findings) {
  for (const Diagnostic& each : draftFindings.diagnostics()) {
    if (each.severity != Severity::Error || findRule(each.rule)->waivable) {
      continue;
    }

    Origin place;
    if (each.line > 0) {
      place = Origin::in(std::make_shared<Source>(each.file, each.line), 0, Standing::Derived);
    }
    findings.add("unsupported-value", {place}, "no spec gives these files: " + each.message)
        .help(each.help);
  }
}

std::size_t valuesIn(const Node& tree) {
  std::size_t count = tree.isContainer() ? 0 : 1;
  for (const Node& member : tree) {
    count += valuesIn(member);
  }
  return count;
}

class Importer {
 public:
  Importer(Subject subject, const ImportRequest& request, const Workspace& workspace,
           Findings& findings)
      : subject_(std::move(subject)),
        request_(request),
        workspace_(workspace),
        findings_(findings) {}

  Node run() && {
    // Such a word could hold any flag, so the flags that a command lacks would all be unknown.
    if (takeUnreadWords(subject_, losses_)) {
      readAgain({});
    }
    records_ = subject_.deployment.settings.take(kRecordsKey);

    spec_ = draftSpec(subject_, request_.flags, workspace_.presets, findings_);
    if (!spec_.present()) {
      return {};
    }
    spec_.set("nic", records_["interface"]);
    if (!workOutSharedValues() || !patchAndVerify()) {
      return {};
    }

    // The files are compared under their own launcher, and only then get another.
    spec_.set("launcher", request_.flags["launcher"]);

    losses_.report(findings_);
    handleSecrets(spec_, request_.secrets, subject_.deployment, findings_);
    return std::move(spec_);
  }

 private:
  using ChangeFinder = std::function<HostChanges(const Compiled& draft)>;

  void readAgain(const Node& moreFlags) {
    Findings reportedAlready;
    Node flags = settingsTree(request_.input.settings, reportedAlready);
    merge(flags, moreFlags);

    const Text logPath = subject_.deployment.logPath;
    subject_.deployment =
        readEngineFiles(subject_.files, flags, workspace_, reportedAlready).front();
    subject_.deployment.logPath = logPath;
  }

  /// A deploy script's files fall back on the stock values of a release. As in `diff`, that is the
  /// spec's release if it is an older one.
  void matchRelease(const Deployment& ofSpec) {
    const bool dependsOnRelease = ofSpec.launcher().placesRanks && ofSpec.hasOlderFormat();
    if (dependsOnRelease && !subject_.deployment.engineVersion) {
      readAgain(Node::object({{"engineVersion", ofSpec.engineVersion.node()}}));
    }
  }

  /// Nothing after an error.
  std::optional<Compiled> compileOrReport(const Node& spec) {
    Findings draftFindings;
    std::optional<Compiled> compiled = compileDraft(spec, workspace_, draftFindings);
    if (!compiled || draftFindings.fatalCount() > 0) {
      reportDraftErrors(draftFindings, findings_);
      return std::nullopt;
    }
    return compiled;
  }

  /// The draft over the recipe that has its layout, with the overrides that this needs.
  std::optional<Node> specFromRecipe(const Deployment& drafted) const {
    const Recipe* recipe = fittingRecipe(spec_, drafted, Count(spec_["nodes"]));
    if (recipe == nullptr) {
      return std::nullopt;
    }

    Node spec = spec_;
    spec.set("preset", recipe->name);
    const auto addOverridesTo = [&](Node& changed) {
      Findings findings;
      std::optional<Compiled> compiled = compileDraft(changed, workspace_, findings);
      if (!compiled || findings.fatalCount() > 0) {
        return false;
      }
      addOverrides(changed, subject_.deployment, std::move(compiled->effective));
      return true;
    };
    if (!addOverridesTo(spec)) {
      return std::nullopt;
    }

    // A recipe's values depend on the spec's, so the overrides may have brought one back.
    Node again = spec;
    return addOverridesTo(again) && equal(again, spec) ? std::optional(spec) : std::nullopt;
  }

  /// A recipe has its own order of flags, so it could change files that come back unchanged now.
  bool isBetterSpec(const Node& fromRecipe, const Node& fullSize) const {
    const auto givesSameFiles = [&](Node spec) {
      merge(spec, fullSize);
      return rendersSameFiles(spec, subject_, workspace_);
    };
    return valuesIn(fromRecipe) < valuesIn(spec_) &&
           (givesSameFiles(fromRecipe) || !givesSameFiles(spec_));
  }

  /// This takes many renders, so a large deployment is cut down for it.
  bool workOutSharedValues() {
    const Node fullSize = cutDownIfLarge(spec_, subject_.deployment);
    isLarge_ = fullSize.present();

    Findings ignored;
    if (std::optional<Compiled> draft = compileDraft(spec_, workspace_, ignored)) {
      std::optional<Node> fromRecipe = specFromRecipe(draft->stated);
      addOverrides(spec_, subject_.deployment, std::move(draft->effective));
      if (fromRecipe && isBetterSpec(*fromRecipe, fullSize)) {
        spec_ = std::move(*fromRecipe);
      }
    }
    const std::optional<Compiled> draft = compileOrReport(spec_);
    if (!draft) {
      return false;
    }

    addSharedPatch(spec_, subject_, draft->files, losses_);
    shortenSpec(spec_, isLarge_ ? Sizes::Keep : Sizes::Shorten, workspace_);
    merge(spec_, fullSize);
    spec_.set("patch", spec_.take("patch"));
    return true;
  }

  std::optional<Compiled> compileForAllHosts() {
    if (!needsStandInHosts(spec_, subject_.deployment)) {
      return compileOrReport(spec_);
    }
    return compileOrReport(withStandInHosts(spec_));
  }

  /// Nothing of such a folder can be lost, and it saves a large deployment the reading back.
  bool comesBackUnchanged() const {
    return isLarge_ && rendersSameFiles(spec_, subject_, workspace_);
  }

  /// Renders a second time only if some host needs a patch.
  bool patchAndVerify() {
    if (comesBackUnchanged()) {
      return true;
    }

    std::optional<Compiled> rendered = compileForAllHosts();
    if (!rendered) {
      return false;
    }

    const HostNames names =
        needsStandInHosts(spec_, subject_.deployment) ? HostNames::StandIns : HostNames::OfSpec;
    const HostMatch match =
        matchHosts(subject_.deployment, records_, rendered->stated.hosts, names);

    // The containers follow the patched scripts, so they are compared after those.
    const ChangeFinder inScripts = [&](const Compiled& draft) {
      return findHostChanges(subject_, records_, match, draft, losses_);
    };
    const ChangeFinder inContainers = [&](const Compiled& draft) {
      return findContainerChanges(subject_, match, draft, losses_);
    };

    for (const ChangeFinder& findChanges : {inScripts, inContainers}) {
      HostChanges changes = findChanges(*rendered);
      if (addHostPatch(spec_, changes, match)) {
        rendered.reset();
        if (comesBackUnchanged()) {
          return true;
        }

        rendered = compileForAllHosts();
        if (!rendered) {
          return false;
        }
        changes = findChanges(*rendered);
      }
      addLostChanges(changes, match, losses_);
    }

    addLostCommands(subject_, *rendered, losses_);
    matchRelease(rendered->stated);
    addLostValues(subject_.deployment, records_, std::move(*rendered), losses_);
    return true;
  }

  Subject subject_;
  const ImportRequest& request_;
  const Workspace& workspace_;
  Findings& findings_;

  /// They are large, so they are kept apart from the deployment, which several steps copy.
  Node records_;
  Node spec_;
  bool isLarge_ = false;
  Losses losses_;
};

}  // namespace

Node importSpec(Subject subject, const ImportRequest& request, const Workspace& workspace,
                Findings& findings) {
  return Importer(std::move(subject), request, workspace, findings).run();
}

}  // namespace moeconf
