#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "document/origin.hpp"
#include "document/rule_ids.hpp"
#include "document/text.hpp"
#include "moeconf/diagnostic.hpp"

namespace moeconf {

/// A value that has a part in a finding. It is made from an origin, or from anything that has one.
struct Suspect {
  Origin origin;

  // NOLINTBEGIN(google-explicit-constructor)
  Suspect(Origin from) : origin(std::move(from)) {}
  template <class Value>
  Suspect(const Value& value) : origin(value.origin) {}
  // NOLINTEND(google-explicit-constructor)
};

using Suspects = std::vector<Suspect>;

/// One thing that is wrong. The rule that adds it can give it more text.
class Finding {
 public:
  Finding& help(std::string text);
  /// An empty note is left out.
  Finding& note(std::string text);
  /// A finding that is in doubt is a warning.
  Finding& warningIf(bool inDoubt);

 private:
  friend class Findings;

  Diagnostic diagnostic_;
  Suspects suspects_;
  /// The suspect that the finding points at.
  Origin blamed_;
  bool waivable_ = false;
};

Strings ruleIds();
/// For an id in a built-in file. One that is not in the table throws `std::logic_error`.
RuleId ruleNamed(std::string_view id);

/// For an id that is not in the table: the nearest id, or where to find the list.
std::string ruleSuggestion(std::string_view id);

/// Collects what is wrong with one deployment. One mistake gives one finding: a finding is dropped
/// if one of its suspects has already been blamed by a finding that is at least as severe.
class Findings {
 public:
  /// The finding points at the suspect with the highest standing, and among equals at the first.
  Finding& add(RuleId id, Suspects suspects, std::string message);
  /// Notes that some rules did not run. All rules that have the same remedy share one note.
  void skipped(std::string_view rules, std::string_view remedy);
  /// Takes over what a trial run found.
  void adopt(Findings other);
  /// These findings were made with some facts guessed, and `certain` without. An error that only
  /// the guesses bring becomes a warning, with this note.
  void softenGuesses(Findings certain, std::string_view note);

  /// No findings yet, but the same waivers and home.
  Findings sibling() const;

  void waive(std::string id) { waived_.insert(std::move(id)); }
  bool waives(const std::string& id) const { return waived_.contains(id); }
  /// Sets the place for findings that have no place of their own.
  void setHome(Origin home) { home_ = std::move(home); }

  /// For a rule that speaks once for the whole deployment.
  bool has(RuleId id) const { return identitiesByRule_.contains(id.rule.id); }
  bool failed() const;
  /// The number of errors so far that cannot be waived. A stage uses it to tell whether it added
  /// any.
  std::size_t fatalCount() const { return fatalCount_; }
  /// Sorted by file and position, and without secrets. The notes on skipped rules and on findings
  /// that are not shown come last.
  std::vector<Diagnostic> diagnostics() const;

 private:
  /// A finding's source, offset and message. A value that goes into many hosts' files is checked
  /// many times, and each time gives the same identity.
  using Identity = std::tuple<const Source*, std::uint32_t, std::string>;

  struct SkippedRules {
    std::string remedy;
    Strings rules;
  };

  /// A rule and a severity.
  using Kind = std::pair<std::string, Severity>;

  /// The findings of one kind that are only counted.
  struct Surplus {
    Finding first;
    std::size_t count = 0;
  };
  using Surpluses = std::map<Kind, Surplus>;

  class Presenter;

  static void count(const Finding& finding, std::size_t times, Surpluses& surpluses);
  void settleLatest();
  bool isWaived(const Finding& finding) const;
  std::vector<const Finding*> mostSevereFirst() const;
  std::vector<Diagnostic> onePerMistake(Presenter& presenter, Surpluses& surpluses) const;
  Findings notesOnSkippedRules() const;

  /// A deque keeps the references that `add` returns valid.
  std::deque<Finding> findings_;
  std::map<std::string_view, std::set<Identity>> identitiesByRule_;
  /// `add` returns this for a repeated finding.
  Finding discarded_;
  /// The last finding beyond its rule's limit. It is counted later, as its severity may change.
  std::optional<Finding> latest_;
  Surpluses surpluses_;
  std::size_t fatalCount_ = 0;
  std::vector<SkippedRules> skipped_;
  std::set<std::string> waived_;
  Origin home_;
};

}  // namespace moeconf
