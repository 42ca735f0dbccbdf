// Collects findings. findings_shown.cpp turns them into what the user sees.
#include "document/findings.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <tuple>

namespace moeconf {
namespace {

/// More findings of one rule are only counted, which bounds the memory for any input.
constexpr std::size_t kMostKeptPerRule = 10'000;

Origin highestStanding(const Suspects& suspects) {
  Origin highest;
  for (const Suspect& suspect : suspects) {
    if (suspect.origin.standing > highest.standing) {
      highest = suspect.origin;
    }
  }
  return highest;
}

}  // namespace

Strings ruleIds() {
  Strings ids;
  for (const Rule& rule : kRules) {
    ids.emplace_back(rule.id);
  }
  return ids;
}

RuleId ruleNamed(std::string_view id) {
  if (const Rule* rule = findRule(id)) {
    return RuleId(*rule);
  }
  throw std::logic_error(formatted("there is no rule {}", id));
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
  settleLatest();

  Origin blamed = highestStanding(suspects);
  Identity identity(blamed.source.get(), blamed.offset, message);
  std::set<Identity>& identities = identitiesByRule_[rule.id];
  if (identities.contains(identity)) {
    discarded_ = {};
    return discarded_;
  }

  const bool isKept = identities.size() < kMostKeptPerRule;
  if (isKept) {
    identities.insert(std::move(identity));
  }

  Finding& finding = isKept ? findings_.emplace_back() : latest_.emplace();
  finding.diagnostic_.rule = rule.id;
  finding.diagnostic_.severity = rule.severity;
  finding.diagnostic_.message = std::move(message);
  finding.waivable_ = rule.waivable;
  finding.blamed_ = std::move(blamed);
  finding.suspects_ = std::move(suspects);
  return finding;
}

void Findings::count(const Finding& finding, std::size_t times, Surpluses& surpluses) {
  Surplus& surplus = surpluses[{finding.diagnostic_.rule, finding.diagnostic_.severity}];
  if (surplus.count == 0) {
    surplus.first = finding;
  }
  surplus.count += times;
}

void Findings::settleLatest() {
  if (latest_) {
    count(*latest_, 1, surpluses_);
    latest_.reset();
  }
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
  for (auto& [rule, identities] : other.identitiesByRule_) {
    identitiesByRule_[rule].merge(identities);
  }
  fatalCount_ += other.fatalCount_;

  other.settleLatest();
  for (const auto& [kind, surplus] : other.surpluses_) {
    count(surplus.first, surplus.count, surpluses_);
  }

  for (const SkippedRules& group : other.skipped_) {
    for (const std::string& rules : group.rules) {
      skipped(rules, group.remedy);
    }
  }
}

void Findings::softenGuesses(Findings certain, std::string_view note) {
  const auto isError = [](const Finding& each) {
    return each.diagnostic_.severity == Severity::Error;
  };
  const auto placeOf = [](const Finding& each) {
    return std::tuple(each.diagnostic_.rule, each.blamed_.source.get(), each.blamed_.offset);
  };

  std::map<decltype(placeOf(discarded_)), Finding*> errors;
  for (Finding& finding : certain.findings_) {
    if (isError(finding)) {
      errors.emplace(placeOf(finding), &finding);
    }
  }

  auto unmatched = errors;
  for (Finding& finding : findings_) {
    if (isError(finding) && errors.contains(placeOf(finding))) {
      unmatched.erase(placeOf(finding));
    } else if (isError(finding) && finding.waivable_) {
      finding.warningIf(true).note(std::string(note));
    }
  }

  for (const auto& [place, finding] : unmatched) {
    if (finding->waivable_) {
      findings_.push_back(std::move(*finding));
    }
  }
}

Findings Findings::sibling() const {
  Findings other;
  other.waived_ = waived_;
  other.home_ = home_;
  return other;
}

bool Findings::isWaived(const Finding& finding) const {
  return finding.waivable_ && waived_.contains(finding.diagnostic_.rule);
}

bool Findings::failed() const {
  const auto fails = [&](const Finding& finding) {
    return finding.diagnostic_.severity == Severity::Error && !isWaived(finding);
  };
  const auto surplusFails = [&](const auto& entry) { return fails(entry.second.first); };
  return std::ranges::any_of(findings_, fails) || std::ranges::any_of(surpluses_, surplusFails) ||
         (latest_ && fails(*latest_));
}

}  // namespace moeconf
