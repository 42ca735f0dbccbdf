#include "document/findings.hpp"

#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// Of each rule, so that a flood of one kind cannot crowd out another.
constexpr std::ptrdiff_t kMostFindings = 200;

using Place = std::pair<const Source*, std::uint32_t>;
Place placeOf(const Origin& origin) {
  return {origin.source.get(), origin.offset};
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
  const auto near = nearest(id, ruleIds());
  return near ? formatted("did you mean {}?", *near) : "moeconf rules lists them";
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
  if (!id.rule.waivable) {
    ++fatalCount_;
  }
  Origin blamed;
  for (const Suspect& suspect : suspects) {
    if (suspect.origin.standing > blamed.standing) {
      blamed = suspect.origin;
    }
  }
  // A value that goes into many hosts' files is met many times.
  auto& said = said_[id.rule.id];
  const bool full = std::ssize(said) >= kMostFindings;
  truncated_ = truncated_ || full;
  if (full || !said.emplace(blamed.source.get(), blamed.offset, message).second) {
    discarded_ = {};
    return discarded_;
  }
  Finding& finding = findings_.emplace_back();
  finding.diagnostic_ = {
      .rule = std::string(id.rule.id), .severity = id.rule.severity, .message = std::move(message)};
  finding.waivable_ = id.rule.waivable;
  finding.blamed_ = std::move(blamed);
  finding.suspects_ = std::move(suspects);
  return finding;
}

void Findings::skipped(std::string_view rules, std::string_view remedy) {
  auto entry =
      std::ranges::find_if(skipped_, [&](const auto& other) { return other.first == remedy; });
  if (entry == skipped_.end()) {
    entry = skipped_.insert(entry, {std::string(remedy), {}});
  }
  if (!holds(entry->second, rules)) {
    entry->second.emplace_back(rules);
  }
}

void Findings::adopt(Findings other) {
  std::ranges::move(other.findings_, std::back_inserter(findings_));
  fatalCount_ += other.fatalCount_;
  truncated_ = truncated_ || other.truncated_;
  for (const auto& [remedy, rules] : other.skipped_) {
    for (const std::string& each : rules) {
      skipped(each, remedy);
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

Diagnostic Findings::located(const Finding& finding) const {
  Diagnostic diagnostic = finding.diagnostic_;
  diagnostic.waived = isWaived(finding);
  diagnostic.message = printable(diagnostic.message);
  diagnostic.help = printable(diagnostic.help);
  const Origin& blamed = finding.blamed_;
  const bool placed = blamed.source && blamed.standing > Standing::Preset;
  const Origin& origin = placed ? blamed : home_;
  if (!origin.source) {
    return diagnostic;
  }
  diagnostic.file = origin.source->name();
  const Position position = origin.source->position(origin.offset);
  diagnostic.line = position.line;
  diagnostic.column = position.column;
  if (placed && diagnostic.severity != Severity::Note) {
    diagnostic.excerpt = origin.source->excerpt(origin.offset);
  }
  return diagnostic;
}

std::vector<Diagnostic> Findings::diagnostics() const {
  std::vector<const Finding*> gravestFirst;
  for (const Finding& finding : findings_) {
    gravestFirst.push_back(&finding);
  }
  std::ranges::stable_sort(gravestFirst, std::greater(),
                           [](const Finding* f) { return f->diagnostic_.severity; });

  std::vector<Diagnostic> result;
  std::map<Place, std::size_t> blamed;
  for (const Finding* finding : gravestFirst) {
    const auto repeat = std::ranges::find_if(finding->suspects_, [&](const Suspect& suspect) {
      return suspect.origin.fromUser() && blamed.contains(placeOf(suspect.origin));
    });
    const Diagnostic& own = finding->diagnostic_;
    if (finding->waivable_ && repeat != finding->suspects_.end()) {
      // A misspelt key is the cause of what was reported at its place, not a consequence.
      if (own.rule == "misspelt-key") {
        result[blamed.at(placeOf(repeat->origin))].notes.push_back(own.message + "; " + own.help);
      }
      continue;
    }
    const bool silencesOthers = !isWaived(*finding) && own.severity != Severity::Note;
    if (silencesOthers && finding->blamed_.fromUser()) {
      blamed.emplace(placeOf(finding->blamed_), result.size());
    }
    result.push_back(located(*finding));
  }
  std::ranges::stable_sort(result, [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
  });

  Findings closing;
  for (const auto& [remedy, rules] : skipped_) {
    closing.add("skipped", {}, "not checked: " + join(rules, "; ")).help(remedy);
  }
  if (truncated_) {
    closing.add("skipped", {}, formatted("each rule's first {} findings are shown", kMostFindings));
  }
  for (const Finding& finding : closing.findings_) {
    result.push_back(located(finding));
  }
  return result;
}

}  // namespace moeconf
