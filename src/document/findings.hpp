#pragma once

#include <deque>
#include <map>
#include <set>

#include "document/origin.hpp"
#include "document/rule_ids.hpp"
#include "document/text.hpp"
#include "moeconf/diagnostic.hpp"

namespace moeconf {

/// A value that has a part in a finding: an origin, or anything that has one.
struct Suspect {
  Origin origin;
  // NOLINTBEGIN(google-explicit-constructor)
  Suspect(Origin from) : origin(std::move(from)) {}
  template <class Value>
  Suspect(const Value& value) : origin(value.origin) {}
  // NOLINTEND(google-explicit-constructor)
};
using Suspects = std::vector<Suspect>;

class Finding {
 public:
  Finding& help(std::string text);
  Finding& note(std::string text);
  /// Doubt makes a warning.
  Finding& warningIf(bool inDoubt);

 private:
  friend class Findings;
  Diagnostic diagnostic_;
  Suspects suspects_;
  Origin blamed_;
  bool waivable_ = false;
};

Strings ruleIds();
/// For an id that is not in the table: the nearest one, or where to find them.
std::string ruleSuggestion(std::string_view id);

/// Collects what is wrong with one deployment. One mistake gives one finding: a finding is dropped
/// when a value that it depends on has already been blamed by one at least as grave.
class Findings {
 public:
  /// The finding points at the most deliberate suspect; among equals, at the first.
  Finding& add(RuleId id, Suspects suspects, std::string message);
  /// Notes that some rules did not run. All such rules that wait for the same thing share one note.
  void skipped(std::string_view rules, std::string_view remedy);
  /// Takes over what a trial run found.
  void adopt(Findings other);
  void waive(std::string id) { waived_.insert(std::move(id)); }
  /// Where findings go that have no place of their own.
  void setHome(Origin home) { home_ = std::move(home); }

  bool failed() const;
  /// Errors so far that cannot be waived, so that a stage can tell whether it added any.
  std::size_t fatalCount() const { return fatalCount_; }
  /// By file and position.
  std::vector<Diagnostic> diagnostics() const;

 private:
  bool isWaived(const Finding& finding) const;
  Diagnostic located(const Finding& finding) const;

  std::deque<Finding> findings_;
  std::map<std::string_view, std::set<std::tuple<const Source*, std::uint32_t, std::string>>> said_;
  Finding discarded_;
  bool truncated_ = false;
  std::size_t fatalCount_ = 0;
  std::vector<std::pair<std::string, Strings>> skipped_;
  std::set<std::string> waived_;
  Origin home_;
};

}  // namespace moeconf
