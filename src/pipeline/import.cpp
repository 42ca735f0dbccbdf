#include "pipeline/import.hpp"

#include "pipeline/import_draft.hpp"
#include "pipeline/import_overrides.hpp"
#include "pipeline/import_patch.hpp"
#include "pipeline/import_shorten.hpp"

namespace moeconf {
namespace {

/// Repeats the errors that no `ignore` could waive.
void reportDraftErrors(const Findings& draftFindings, Findings& findings) {
  for (const Diagnostic& each : draftFindings.diagnostics()) {
    if (each.severity == Severity::Error && !findRule(each.rule)->waivable) {
      findings.add("unsupported-value", {}, "no spec gives these files: " + each.message)
          .help(each.help);
    }
  }
}

/// A part of `Deployment::settings` for which a spec may have no place. It holds groups of values.
struct UnplacedPart {
  std::string_view key;
  /// What a message puts before a group's name.
  std::string_view label;
};

/// The differences between hosts, and between the proxy and the hosts.
constexpr std::array kUnplacedParts = {UnplacedPart{"hostFiles", "host"},
                                       UnplacedPart{"proxy", "proxy,"}};

/// Names the values that `actual` has in these parts and `rendered` does not.
Strings lostValues(const Node& actual, const Node& rendered) {
  Strings lost;
  for (const UnplacedPart& part : kUnplacedParts) {
    for (const Node& group : actual[part.key]) {
      const Node& renderedGroup = rendered[part.key][group.key()];
      for (const Node& value : group) {
        if (!equal(value, renderedGroup[value.key()])) {
          lost.push_back(formatted("{} ({} {})", value.key(), part.label, group.key()));
        }
      }
    }
  }
  return lost;
}

void reportLostValues(const Node& spec, const Deployment& actual, const Workspace& workspace,
                      Findings& findings) {
  const auto isPresent = [&](const UnplacedPart& part) {
    return actual.settings[part.key].present();
  };
  if (std::ranges::none_of(kUnplacedParts, isPresent)) {
    return;
  }

  Findings ignored;
  Node renderedSettings;
  if (std::optional<Compiled> compiled = compileDraft(spec, workspace, ignored)) {
    renderedSettings = std::move(compiled->effective.settings);
  }

  const Strings lost = lostValues(actual.settings, renderedSettings);
  if (!lost.empty()) {
    findings.add("skipped", {}, "the spec does not carry over " + listed(lost, "and"))
        .help("see moeconf diff, and add a patch");
  }
}

}  // namespace

Node importSpec(const Subject& subject, const Node& flags, const Workspace& workspace,
                Findings& findings) {
  Node spec = draftSpec(subject.deployment, flags, workspace.presets, findings);
  if (!spec.present()) {
    return {};
  }

  Findings draftFindings;
  std::optional<Compiled> draft = compileDraft(spec, workspace, draftFindings);
  if (draft) {
    addOverrides(spec, subject.deployment, std::move(draft->effective), findings);
    draftFindings = {};
    draft = compileDraft(spec, workspace, draftFindings);
  }
  if (!draft || draftFindings.fatalCount() > 0) {
    reportDraftErrors(draftFindings, findings);
    return {};
  }

  addPatch(spec, subject, draft->files, PatchScope::AllHosts);
  if (spec["hosts"].size() > 1) {
    // What still differs after the patch for all hosts belongs to single hosts.
    if (const std::optional<Compiled> patched = compileDraft(spec, workspace, draftFindings)) {
      addPatch(spec, subject, patched->files, PatchScope::OneHost);
    }
  }

  shortenSpec(spec, workspace);
  reportLostValues(spec, subject.deployment, workspace, findings);
  return spec;
}

}  // namespace moeconf
