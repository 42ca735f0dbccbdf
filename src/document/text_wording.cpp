// Lists, quotations and spelling suggestions for messages.
#include <algorithm>
#include <numeric>

#include "document/pasted.hpp"
#include "document/secrets.hpp"
#include "document/text.hpp"
#include "document/unicode.hpp"

namespace moeconf {
namespace {

/// The number of edits that turn one word into the other. An edit inserts, deletes or replaces a
/// letter, or swaps two neighbours (the optimal string alignment distance).
std::size_t editDistance(std::string_view a, std::string_view b) {
  // Row i holds the distances from the first i letters of `a` to each prefix of `b`.
  std::vector<std::size_t> twoRowsUp(b.size() + 1);
  std::vector<std::size_t> rowAbove(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(rowAbove.begin(), rowAbove.end(), 0);

  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t byDeleting = rowAbove[j] + 1;
      const std::size_t byInserting = row[j - 1] + 1;
      const std::size_t byReplacing = rowAbove[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({byDeleting, byInserting, byReplacing});

      const bool bothHaveTwoLetters = i > 1 && j > 1;
      if (bothHaveTwoLetters && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        const std::size_t bySwapping = twoRowsUp[j - 2] + 1;
        row[j] = std::min(row[j], bySwapping);
      }
    }
    std::swap(twoRowsUp, rowAbove);
    std::swap(rowAbove, row);
  }
  return rowAbove[b.size()];
}

/// A short word with two edits is more likely another word than a misspelling.
std::size_t mostEditsInMisspelling(std::string_view word) {
  constexpr std::size_t kLongestShortWord = 5;
  return word.size() <= kLongestShortWord ? 1 : 2;
}

/// Shorter names are a part of too many others.
constexpr std::size_t kShortestStem = 4;

/// The choices that go on with another word after `value`, as deepseek-v4-pro does for deepseek-v4.
Strings choicesThatExtend(std::string_view value, Strings choices) {
  const std::string stem = lower(value) + "-";
  std::erase_if(choices, [&](const std::string& each) { return !lower(each).starts_with(stem); });
  return choices;
}

/// A weight folder's name holds a model's id, with a maker before it and a format after it.
std::optional<std::string> longestChoiceWithin(std::string_view value, Strings choices) {
  const std::string whole = folded(value);
  std::erase_if(choices, [&](const std::string& each) {
    return each.size() < kShortestStem || !contains(whole, folded(each));
  });
  if (choices.empty()) {
    return std::nullopt;
  }
  return std::ranges::max(choices, {}, &std::string::size);
}

/// The only candidate that starts with `word`, or that `word` starts with. `maxSeqLength` and
/// `quant` are many edits away from the real names, but their meaning is clear.
std::optional<std::string> onlyCandidateWithSameStem(std::string_view word,
                                                     const Strings& candidates) {
  const std::string wanted = folded(word);
  const auto sharesStem = [&](const std::string& candidate) {
    const std::string name = folded(candidate);
    const bool longEnough = std::min(name.size(), wanted.size()) >= kShortestStem;
    return longEnough && (name.starts_with(wanted) || wanted.starts_with(name));
  };

  if (std::ranges::count_if(candidates, sharesStem) != 1) {
    return std::nullopt;
  }
  return *std::ranges::find_if(candidates, sharesStem);
}

}  // namespace

std::string listed(const Strings& parts, std::string_view conjunction) {
  constexpr std::ptrdiff_t kMostBeforeConjunction = 12;

  if (parts.size() <= 1) {
    return join(parts, "");
  }

  const std::ptrdiff_t leading = std::min(std::ssize(parts) - 1, kMostBeforeConjunction);
  const std::string start = join({parts.begin(), parts.begin() + leading}, ", ");
  const std::ptrdiff_t remaining = std::ssize(parts) - leading;
  if (remaining == 1) {
    return formatted("{} {} {}", start, conjunction, parts.back());
  }
  return formatted("{} {} {} more", start, conjunction, remaining);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string inQuotes(std::string_view text) {
  constexpr std::size_t kMostQuotedBytes = 100;

  // A secret is recognised by what follows it too, so the text is clipped after masking.
  constexpr std::size_t kMostSearchedBytes = 4096;
  const std::string safe = masked(text.substr(0, kMostSearchedBytes));

  const std::string_view ellipsis = safe.size() > kMostQuotedBytes ? "..." : "";
  const std::string start = safe.substr(0, kMostQuotedBytes);
  std::string quoted = formatted("'{}{}'", printable(start), ellipsis);

  // The text may look right, so the message must say what is wrong with it.
  if (const auto pasted = pastedIn(start)) {
    quoted += formatted(" [with {}]", described(*pasted));
  }
  return quoted;
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  constexpr std::size_t kLongestName = 80;
  if (word.size() > kLongestName) {
    return std::nullopt;
  }

  const std::string wanted = folded(word);
  std::size_t distanceToBeat = mostEditsInMisspelling(wanted) + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    const std::string name = folded(candidate);
    // Each letter by which the lengths differ takes one edit.
    const std::size_t leastDistance =
        std::max(name.size(), wanted.size()) - std::min(name.size(), wanted.size());
    if (leastDistance >= distanceToBeat) {
      continue;
    }

    const std::size_t distance = editDistance(wanted, name);
    if (distance < distanceToBeat) {
      distanceToBeat = distance;
      best = candidate;
    }
  }
  return best;
}

std::string choiceSuggestion(std::string_view value, const Strings& choices) {
  if (const Strings longer = choicesThatExtend(value, choices); !longer.empty()) {
    return formatted("did you mean {}?", listed(longer));
  }

  std::optional<std::string> meant = nearest(value, choices);
  if (!meant) {
    meant = longestChoiceWithin(value, choices);
  }
  return meant ? formatted("did you mean {}?", *meant) : "";
}

std::string suggestion(std::string_view word, const Strings& candidates) {
  std::optional<std::string> meant = nearest(word, candidates);
  if (!meant) {
    meant = onlyCandidateWithSameStem(word, candidates);
  }
  if (meant) {
    return formatted("did you mean {}?", *meant);
  }
  return "use one of " + join(candidates, ", ");
}

}  // namespace moeconf
