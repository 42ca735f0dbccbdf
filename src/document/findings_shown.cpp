// Chooses the findings that are shown, and gives each its place and its final words.
#include <algorithm>
#include <array>
#include <tuple>

#include "document/findings.hpp"
#include "document/secrets.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// More warnings or notes of one rule would bury the errors, so they are only counted.
constexpr std::size_t kMostShownPerRule = 200;

/// The index of a finding's diagnostic. Nothing if the finding is only counted.
using ShownAt = std::optional<std::size_t>;

/// The places that have been blamed, each with its diagnostic.
class BlamedPlaces {
 public:
  void add(const Origin& origin, ShownAt diagnostic) {
    diagnostics_.emplace(placeOf(origin), diagnostic);
  }

  /// The diagnostic of the first suspect that a user wrote and that has been blamed.
  std::optional<ShownAt> diagnosticFor(const Suspects& suspects) const {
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

  std::map<Place, ShownAt> diagnostics_;
};

/// A finding that gives the cause of an earlier one must still be seen.
bool tellsCause(const Diagnostic& later, const Diagnostic& earlier) {
  const bool namesCharacter = contains(earlier.message, "(U+");
  return later.rule == "misspelt-key" || (later.rule == "pasted-character" && !namesCharacter);
}

bool comesEarlier(const Diagnostic& a, const Diagnostic& b) {
  return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
}

}  // namespace

/// Turns findings into what the user sees. Every text of a finding passes through here, so this is
/// where secrets are masked.
class Findings::Presenter {
 public:
  explicit Presenter(const Findings& findings) : findings_(findings) {}

  /// With its file, position and excerpt.
  Diagnostic present(const Finding& finding) {
    Diagnostic diagnostic = finding.diagnostic_;
    diagnostic.waived = findings_.isWaived(finding);

    const std::vector<std::string_view> secrets = secretsNear(finding);
    diagnostic.message = printable(withoutRepeating(diagnostic.message, secrets));
    diagnostic.help = printable(withoutRepeating(diagnostic.help, secrets));
    for (std::string& note : diagnostic.notes) {
      note = withoutRepeating(note, secrets);
    }

    locate(finding.blamed_, diagnostic);
    return diagnostic;
  }

  /// The note that stands for findings which are not shown. It is at the place of the first one.
  Diagnostic present(const Surplus& surplus) {
    // In the order of `Severity`.
    constexpr std::array<std::string_view, 3> kNouns = {"more note", "more warning", "more error"};

    const Diagnostic& first = surplus.first.diagnostic_;
    const std::string_view noun = kNouns.at(static_cast<std::size_t>(first.severity));
    Diagnostic note{
        .rule = "skipped",
        .severity = Severity::Note,
        .message = formatted("not shown: {} of {}",
                             counted(static_cast<std::int64_t>(surplus.count), noun), first.rule),
        .help = "correct those that are shown, and run the command again",
        .waived = findings_.isWaived(surplus.first),
        .notShown = surplus.count,
        .notShownSeverity = first.severity};
    locate(surplus.first.blamed_, note);
    return note;
  }

 private:
  void locate(const Origin& blamed, Diagnostic& diagnostic) {
    // The user cannot edit a default or a preset, so such a finding goes to the home.
    const bool hasOwnPlace = blamed.source && blamed.standing > Standing::Preset;
    const Origin origin = (hasOwnPlace ? blamed : findings_.home_).inFile();
    if (!origin.source) {
      return;
    }

    const Position position = origin.source->position(origin.offset);
    diagnostic.file = origin.source->name();
    diagnostic.line = position.line;
    diagnostic.column = position.column;
    if (hasOwnPlace && diagnostic.severity != Severity::Note) {
      diagnostic.excerpt = origin.source->excerpt(origin.offset, secretsOf(*origin.source));
    }
  }

  /// The secrets that the finding's words may repeat.
  std::vector<std::string_view> secretsNear(const Finding& finding) {
    std::vector<std::string_view> secrets;
    addSecretsNear(findings_.home_, secrets);
    for (const Suspect& suspect : finding.suspects_) {
      addSecretsNear(suspect.origin, secrets);
      if (suspect.origin.source && suspect.origin.source->isEmbedded()) {
        addSecretsNear(suspect.origin.inFile(), secrets);
      }
    }
    return secrets;
  }

  void addSecretsNear(const Origin& origin, std::vector<std::string_view>& secrets) {
    // With more, a file of nothing but secrets and mistakes would take quadratic time.
    constexpr std::ptrdiff_t kMostOnEachSide = 32;

    if (!origin.source || origin.standing <= Standing::Preset) {
      return;
    }

    const std::vector<std::string_view>& all = secretsOf(*origin.source);
    const auto isBefore = [&](std::string_view secret) {
      return secret.data() - origin.source->text().data() < std::ptrdiff_t{origin.offset};
    };
    const auto next = std::ranges::partition_point(all, isBefore);
    secrets.insert(secrets.end(), next - std::min(next - all.begin(), kMostOnEachSide),
                   next + std::min(all.end() - next, kMostOnEachSide));
  }

  const std::vector<std::string_view>& secretsOf(const Source& source) {
    const auto [entry, isNew] = secretsBySource_.try_emplace(&source);
    if (isNew) {
      entry->second = secretsIn(source.text());
    }
    return entry->second;
  }

  const Findings& findings_;
  std::map<const Source*, std::vector<std::string_view>> secretsBySource_;
};

std::vector<Diagnostic> Findings::diagnostics() const {
  Surpluses surpluses = surpluses_;
  if (latest_) {
    count(*latest_, 1, surpluses);
  }

  Presenter presenter(*this);
  std::vector<Diagnostic> result = onePerMistake(presenter, surpluses);
  for (auto& [kind, surplus] : surpluses) {
    // The findings that were kept may all be warnings of the same rule.
    if (surplus.first.diagnostic_.severity == Severity::Error) {
      result.push_back(presenter.present(surplus.first));
      --surplus.count;
    }
  }
  std::erase_if(surpluses, [](const auto& entry) { return entry.second.count == 0; });
  std::ranges::stable_sort(result, comesEarlier);

  const Findings notes = notesOnSkippedRules();
  for (const Finding& note : notes.findings_) {
    result.push_back(presenter.present(note));
  }
  for (const auto& [kind, surplus] : surpluses) {
    result.push_back(presenter.present(surplus));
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

/// Drops each finding that follows from a value that has already been blamed, and counts those that
/// are too many to show.
std::vector<Diagnostic> Findings::onePerMistake(Presenter& presenter, Surpluses& surpluses) const {
  std::vector<Diagnostic> result;
  BlamedPlaces blamedPlaces;
  std::map<Kind, std::size_t> countsByKind;

  for (const Finding* finding : mostSevereFirst()) {
    const Diagnostic& diagnostic = finding->diagnostic_;
    const auto earlier = blamedPlaces.diagnosticFor(finding->suspects_);
    if (earlier && finding->waivable_) {
      if (*earlier && tellsCause(diagnostic, result[**earlier])) {
        const Diagnostic cause = presenter.present(*finding);
        result[**earlier].notes.push_back(cause.message + "; " + cause.help);
      }
      continue;
    }

    const bool isWithinLimit =
        ++countsByKind[{diagnostic.rule, diagnostic.severity}] <= kMostShownPerRule;
    ShownAt shownAt;
    if (isWithinLimit || diagnostic.severity == Severity::Error) {
      shownAt = result.size();
      result.push_back(presenter.present(*finding));
    } else {
      count(*finding, 1, surpluses);
    }

    const bool hidesLaterFindings = !isWaived(*finding) && diagnostic.severity != Severity::Note;
    if (hidesLaterFindings && finding->blamed_.fromUser()) {
      blamedPlaces.add(finding->blamed_, shownAt);
    }
  }
  return result;
}

Findings Findings::notesOnSkippedRules() const {
  Findings notes;
  for (const SkippedRules& group : skipped_) {
    notes.add("skipped", {}, "not checked: " + join(group.rules, "; ")).help(group.remedy);
  }
  return notes;
}

}  // namespace moeconf
