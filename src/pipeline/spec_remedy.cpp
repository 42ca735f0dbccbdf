#include "pipeline/spec_remedy.hpp"

#include "document/print.hpp"
#include "pipeline/report.hpp"
#include "pipeline/view.hpp"

namespace moeconf {
namespace {

using logs::SpecChange;

/// Keys with their new values.
using Assignments = std::vector<std::pair<std::string, std::string>>;

/// The values that the servers get, under the spec's keys.
Node presentValues(const Deployment& deployment) {
  Node tree = Node::object();
  for (const Role& role : deployment.roles) {
    Node values = fieldsOf(role);
    values.set("env", role.env);
    values.set("options", role.options);
    tree.set(role.name(), std::move(values));
  }
  return tree;
}

Strings textsOfFiles(const Files& files) {
  Strings texts;
  std::ranges::transform(files, std::back_inserter(texts), textOf);
  return texts;
}

class RemedyTrials {
 public:
  RemedyTrials(const LoggedFailure& failure, const SpecInput& spec, const Workspace& workspace)
      : failure_(failure), spec_(spec), workspace_(workspace) {
    Findings findings;
    const Compiled compiled = compile(spec, Purpose::Describe, workspace, findings).value();
    present_ = presentValues(compiled.effective);
    before_ = findings.diagnostics();
    filesBefore_ = textsOfFiles(compiled.files);

    for (const Role& role : compiled.effective.roles) {
      if (!failure.role || role.kind == failure.role || compiled.effective.roles.size() == 1) {
        roles_.push_back(role.kind);
      }
    }
  }

  SpecRemedy run() && {
    const auto isRelated = [&](const Diagnostic& each) { return isOfItsRules(each); };
    const auto related = std::ranges::find_if(before_, isRelated);
    if (related != before_.end()) {
      remedy_.notes.push_back(formatted("check finds this too: {}: {}[{}]: {}", placeOf(*related),
                                        nameOf(related->severity), related->rule,
                                        related->message));
    }

    if (const std::optional<std::string> change = firstAcceptedChange()) {
      remedy_.help = formatted("in the spec, set {}", *change);
    } else if (related != before_.end() && !related->help.empty()) {
      remedy_.help = related->help;
    } else {
      noteWhyThereIsNone();
    }

    const auto isOtherError = [&](const Diagnostic& each) {
      return each.severity == Severity::Error && !each.waived && !isOfItsRules(each);
    };
    if (const auto others = std::ranges::count_if(before_, isOtherError); others > 0) {
      remedy_.notes.push_back(
          formatted("check also finds {} in the spec", counted(others, "other error")));
    }
    return std::move(remedy_);
  }

 private:
  bool isOfItsRules(const Diagnostic& each) const {
    return each.severity != Severity::Note && !each.waived &&
           holds(failure_.signature.rules, each.rule);
  }

  /// The change must reach the files, cure what `check` saw of the failure, and bring nothing new.
  /// It may leave a mistake that has nothing to do with it.
  bool isAccepted(const Assignments& assignments) const {
    SpecInput changed = spec_;
    for (const auto& [key, value] : assignments) {
      changed.settings.push_back(parseSetting(formatted("{}={}", key, value)));
    }

    Findings findings;
    const std::optional<Compiled> compiled =
        compile(changed, Purpose::Describe, workspace_, findings);
    if (!compiled || (!filesBefore_.empty() && textsOfFiles(compiled->files) == filesBefore_)) {
      return false;
    }

    const auto speaksAgainst = [&](const Diagnostic& each) {
      const bool isNew = std::ranges::none_of(before_, [&](const Diagnostic& earlier) {
        return earlier.rule == each.rule && earlier.severity == each.severity;
      });
      return isOfItsRules(each) || (isNew && each.severity != Severity::Note && !each.waived);
    };
    return std::ranges::none_of(findings.diagnostics(), speaksAgainst);
  }

  /// Nothing if the candidate lacks a value, or would not move the key in the right direction.
  std::optional<std::string> newValue(const SpecChange& change, const std::string& candidate,
                                      const std::string& key) {
    const Node& now = valueAt(present_, key);
    logs::Values values = failure_.values;
    if (now.isScalar()) {
      values["now"] = toBareText(now);
    }

    const std::optional<double> present = logs::numberIn(toBareText(now));
    if (change.kind == SpecChange::Kind::TurnOff) {
      const bool isOn = now.isTrue() || present == 1;
      return isOn ? std::optional<std::string>(now.isTrue() ? "false" : "0") : std::nullopt;
    }

    std::optional<std::string> value = logs::filledIn(candidate, values);
    if (!value || change.kind == SpecChange::Kind::Set || !present) {
      return value;
    }

    const double wanted = logs::numberIn(*value).value_or(0);
    if (change.kind == SpecChange::Kind::Raise ? wanted > *present : wanted < *present) {
      return value;
    }
    if (contains(candidate, "{") && !contains(candidate, "now")) {
      alreadySet_ = formatted("{}: {}", key, toBareText(now));
    }
    return std::nullopt;
  }

  /// The change with its candidate of this number, for each role that needs it.
  Assignments assignmentsOf(const SpecChange& change, std::size_t candidate) {
    Assignments assignments;
    for (const RoleKind role : roles_) {
      for (std::size_t index = 0; index < change.keys.size(); ++index) {
        const std::string key = replaced(change.keys[index], "ROLE", nameOf(role));
        const std::string pattern =
            change.values.empty() ? "" : change.values.at(candidate + index);

        const std::optional<std::string> value = newValue(change, pattern, key);
        const Node& now = valueAt(present_, key);
        if (value && (!now.present() || toBareText(now) != *value) &&
            !holds(assignments, std::pair(key, *value))) {
          assignments.emplace_back(key, *value);
        }
      }
    }
    return assignments;
  }

  bool applies(const SpecChange& change) const {
    return (!change.after || failure_.values.contains(*change.after)) &&
           (!change.without || !failure_.values.contains(*change.without));
  }

  std::optional<std::string> firstAcceptedChange() {
    for (const SpecChange& change : failure_.signature.changes) {
      const bool hasCandidates =
          change.kind == SpecChange::Kind::Raise || change.kind == SpecChange::Kind::Lower;
      const std::size_t candidates = hasCandidates ? change.values.size() : 1;

      for (std::size_t index = 0; index < candidates && applies(change) && !alreadySet_; ++index) {
        const Assignments assignments = assignmentsOf(change, index);
        hasTried_ = hasTried_ || !assignments.empty();
        if (!assignments.empty() && isAccepted(assignments)) {
          return worded(assignments);
        }
      }
    }
    return std::nullopt;
  }

  static std::string worded(const Assignments& assignments) {
    Strings parts;
    for (const auto& [key, value] : assignments) {
      parts.push_back(formatted("{}: {}", key, value));
    }
    return listed(parts, "and");
  }

  void noteWhyThereIsNone() {
    const logs::Signature& signature = failure_.signature;
    if (alreadySet_) {
      remedy_.notes.push_back(formatted(
          "the spec already has {}, so this launch may be from before that", *alreadySet_));
    } else if (!signature.keys.empty()) {
      remedy_.notes.push_back(formatted("in the spec, look at {}", listed(signature.keys, "and")));
    } else if (hasTried_) {
      remedy_.notes.emplace_back("none of the usual changes helps in this spec");
    } else if (!signature.rules.empty()) {
      remedy_.notes.push_back(
          formatted("check finds no {} in the spec; was the launch started from it?",
                    listed(signature.rules)));
    }
  }

  const LoggedFailure& failure_;
  const SpecInput& spec_;
  const Workspace& workspace_;

  Node present_;
  std::vector<Diagnostic> before_;
  /// Empty for a spec that has no hosts yet.
  Strings filesBefore_;
  std::vector<RoleKind> roles_;
  /// A key whose value is as good as the one that the log asks for.
  std::optional<std::string> alreadySet_;
  bool hasTried_ = false;
  SpecRemedy remedy_;
};

}  // namespace

SpecRemedy remedyInSpec(const LoggedFailure& failure, const SpecInput& spec,
                        const Workspace& workspace) {
  return RemedyTrials(failure, spec, workspace).run();
}

}  // namespace moeconf
