#include "document/findings.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// The limit is for each rule, so that many findings of one rule cannot hide another rule.
constexpr std::size_t kMostFindingsPerRule = 200;

/// The places that have been blamed, each with the index of its diagnostic.
class BlamedPlaces {
 public:
  void add(const Origin& origin, std::size_t diagnostic) {
    diagnostics_.emplace(placeOf(origin), diagnostic);
  }

  /// The diagnostic of the first suspect that a user wrote and that has been blamed.
  std::optional<std::size_t> diagnosticFor(const Suspects& suspects) const {
    for (const Suspect& suspect : suspects) {
      const auto found = diagnostics_.find(placeOf(suspect.origin));
      if (suspect.origin.fromUser() && found != diagnostics_.end()) {
        return found->second;
      }
    }
    return std::nullopt;
  }

 private:
  using Place = std::pair<const Source*, std::uint32_t>;

  static Place placeOf(const Origin& origin) { return {origin.source.get(), origin.offset}; }

  std::map<Place, std::size_t> diagnostics_;
};

Origin highestStanding(const Suspects& suspects) {
  Origin highest;
  for (const Suspect& suspect : suspects) {
    if (suspect.origin.standing > highest.standing) {
      highest = suspect.origin;
    }
  }
  return highest;
}

bool comesEarlier(const Diagnostic& a, const Diagnostic& b) {
  return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
}

}  // namespace

Strings ruleIds() {
  Strings ids;
  for (const Rule& rule : kRules) {
    ids.emplace_back(rule.id);
  }
  return ids;
}

std::string ruleSuggestion(std::string_view id) {
  if (const auto meant = nearest(id, ruleIds())) {
    return formatted("did you mean {}?", *meant);
  }
  return "moeconf rules lists them";
}

Finding& Finding::help(std::string text) {
  diagnostic_.help = std::move(text);
  return *this;
}

Finding& Finding::note(std::string text) {
  if (!text.empty()) {
    diagnostic_.notes.push_back(std::move(text));
  }
  return *this;
}

Finding& Finding::warningIf(bool inDoubt) {
  if (inDoubt) {
    diagnostic_.severity = Severity::Warning;
  }
  return *this;
}

Finding& Findings::add(RuleId id, Suspects suspects, std::string message) {
  const Rule& rule = id.rule;
  if (!rule.waivable) {
    ++fatalCount_;
  }

  Origin blamed = highestStanding(suspects);
  if (!admit(rule.id, blamed, message)) {
    discarded_ = {};
    return discarded_;
  }

  Finding& finding = findings_.emplace_back();
  finding.diagnostic_.rule = rule.id;
  finding.diagnostic_.severity = rule.severity;
  finding.diagnostic_.message = std::move(message);
  finding.waivable_ = rule.waivable;
  finding.blamed_ = std::move(blamed);
  finding.suspects_ = std::move(suspects);
  return finding;
}

/// Returns false for a repeated finding, and for one beyond its rule's limit.
bool Findings::admit(std::string_view rule, const Origin& blamed, const std::string& message) {
  std::set<Identity>& identities = identitiesByRule_[rule];
  if (identities.size() >= kMostFindingsPerRule) {
    truncated_ = true;
    return false;
  }
  return identities.emplace(blamed.source.get(), blamed.offset, message).second;
}

void Findings::skipped(std::string_view rules, std::string_view remedy) {
  auto group = std::ranges::find(skipped_, remedy, &SkippedRules::remedy);
  if (group == skipped_.end()) {
    group = skipped_.insert(group, {std::string(remedy), {}});
  }
  if (!holds(group->rules, rules)) {
    group->rules.emplace_back(rules);
  }
}

void Findings::adopt(Findings other) {
  std::ranges::move(other.findings_, std::back_inserter(findings_));
  fatalCount_ += other.fatalCount_;
  truncated_ = truncated_ || other.truncated_;

  for (const SkippedRules& group : other.skipped_) {
    for (const std::string& rules : group.rules) {
      skipped(rules, group.remedy);
    }
  }
}

bool Findings::isWaived(const Finding& finding) const {
  return finding.waivable_ && waived_.contains(finding.diagnostic_.rule);
}

bool Findings::failed() const {
  return std::ranges::any_of(findings_, [&](const Finding& finding) {
    return finding.diagnostic_.severity == Severity::Error && !isWaived(finding);
  });
}

std::vector<Diagnostic> Findings::diagnostics() const {
  std::vector<Diagnostic> result = onePerMistake();
  std::ranges::stable_sort(result, comesEarlier);

  const Findings notes = closingNotes();
  for (const Finding& note : notes.findings_) {
    result.push_back(located(note));
  }
  return result;
}

std::vector<const Finding*> Findings::mostSevereFirst() const {
  std::vector<const Finding*> sorted;
  for (const Finding& finding : findings_) {
    sorted.push_back(&finding);
  }
  const auto severityOf = [](const Finding* finding) { return finding->diagnostic_.severity; };
  std::ranges::stable_sort(sorted, std::greater(), severityOf);
  return sorted;
}

/// Drops each finding that follows from a value that has already been blamed.
std::vector<Diagnostic> Findings::onePerMistake() const {
  std::vector<Diagnostic> result;
  BlamedPlaces blamedPlaces;

  for (const Finding* finding : mostSevereFirst()) {
    const Diagnostic& diagnostic = finding->diagnostic_;
    const auto earlier = blamedPlaces.diagnosticFor(finding->suspects_);
    if (earlier && finding->waivable_) {
      // A misspelt key is the cause of the earlier finding, so the user must still see it.
      if (diagnostic.rule == "misspelt-key") {
        result[*earlier].notes.push_back(diagnostic.message + "; " + diagnostic.help);
      }
      continue;
    }

    const bool hidesLaterFindings = !isWaived(*finding) && diagnostic.severity != Severity::Note;
    if (hidesLaterFindings && finding->blamed_.fromUser()) {
      blamedPlaces.add(finding->blamed_, result.size());
    }
    result.push_back(located(*finding));
  }
  return result;
}

/// Notes on what was not checked or is not shown.
Findings Findings::closingNotes() const {
  Findings notes;
  for (const SkippedRules& group : skipped_) {
    notes.add("skipped", {}, "not checked: " + join(group.rules, "; ")).help(group.remedy);
  }
  if (truncated_) {
    notes.add("skipped", {},
              formatted("each rule's first {} findings are shown", kMostFindingsPerRule));
  }
  return notes;
}

/// The finding as the user sees it, with its file, position and excerpt.
Diagnostic Findings::located(const Finding& finding) const {
  Diagnostic diagnostic = finding.diagnostic_;
  diagnostic.waived = isWaived(finding);
  diagnostic.message = printable(diagnostic.message);
  diagnostic.help = printable(diagnostic.help);

  // The user cannot edit a default or a preset, so such a finding goes to the home.
  const Origin& blamed = finding.blamed_;
  const bool hasOwnPlace = blamed.source && blamed.standing > Standing::Preset;
  const Origin& origin = hasOwnPlace ? blamed : home_;
  if (!origin.source) {
    return diagnostic;
  }

  const Position position = origin.source->position(origin.offset);
  diagnostic.file = origin.source->name();
  diagnostic.line = position.line;
  diagnostic.column = position.column;
  if (hasOwnPlace && diagnostic.severity != Severity::Note) {
    diagnostic.excerpt = origin.source->excerpt(origin.offset);
  }
  return diagnostic;
}

}  // namespace moeconf
