#include "shell/braces.hpp"

#include "shell/arithmetic.hpp"

namespace moeconf::shell {
namespace {

using Parts = std::vector<WordPart>;

/// Gives each brace and comma outside quotes a part of its own.
Parts withBracesApart(WordParts word) {
  Parts parts;
  for (WordPart rest : word) {
    while (rest.isUnquotedLiteral() && rest.text.size() > 1) {
      const std::size_t length = std::max<std::size_t>(rest.text.find_first_of("{,}"), 1);
      if (length >= rest.text.size()) {
        break;
      }

      parts.emplace_back(rest).text = rest.text.substr(0, length);
      rest.text.remove_prefix(length);
      rest.offset += static_cast<std::uint32_t>(length);
    }
    parts.push_back(rest);
  }
  return parts;
}

bool isSign(const WordPart& part, std::string_view sign) {
  return part.isUnquotedLiteral() && part.text == sign;
}

class BraceExpander {
 public:
  BraceExpander(std::forward_list<std::string>& texts, Budget& budget)
      : texts_(texts), budget_(budget) {}

  void expand(WordParts word, std::vector<Parts>& result) {
    const Budget::Level level(budget_);

    for (std::size_t open = 0; open < word.size(); ++open) {
      const Group group = isSign(word[open], "{") ? groupAt(word.subspan(open)) : Group();
      for (const Parts& choice : group.choices) {
        Parts next(word.begin(), word.begin() + static_cast<std::ptrdiff_t>(open));
        std::ranges::copy(choice, std::back_inserter(next));
        std::ranges::copy(word.subspan(open + group.length), std::back_inserter(next));

        budget_.spendSteps(next.size());
        expand(next, result);
      }
      if (!group.choices.empty()) {
        return;
      }
    }
    result.emplace_back(word.begin(), word.end());
  }

 private:
  /// It has no choices if its braces are only text.
  struct Group {
    std::size_t length = 0;
    std::vector<Parts> choices;
  };

  Group groupAt(WordParts parts) {
    std::vector<Parts> choices(1);
    int depth = 1;

    for (std::size_t index = 1; index < parts.size(); ++index) {
      budget_.spendSteps();
      depth += isSign(parts[index], "{") ? 1 : 0;
      depth -= isSign(parts[index], "}") ? 1 : 0;

      if (depth == 0) {
        return {index + 1, choices.size() > 1 ? std::move(choices) : numbersOf(choices.front())};
      }
      if (depth == 1 && isSign(parts[index], ",")) {
        choices.emplace_back();
      } else {
        choices.back().push_back(parts[index]);
      }
    }
    return {};
  }

  /// For `FIRST..LAST` or `FIRST..LAST..STEP`.
  std::vector<Parts> numbersOf(const Parts& inside) {
    if (inside.size() != 1 || !inside.front().isUnquotedLiteral()) {
      return {};
    }

    const std::string_view range = inside.front().text;
    const auto bounds = split(range, ".");
    if (bounds.size() < 2 || bounds.size() > 3 ||
        join({bounds.begin(), bounds.end()}, "..") != range) {
      return {};
    }

    const auto first = decimalNumber(bounds[0]);
    const auto last = decimalNumber(bounds[1]);
    const auto step = bounds.size() == 3 ? decimalNumber(bounds[2]) : 1;
    if (!first || !last || !step) {
      return {};
    }

    const bool isPadded = hasLeadingZero(bounds[0]) || hasLeadingZero(bounds[1]);
    const std::size_t width = isPadded ? std::max(bounds[0].size(), bounds[1].size()) : 1;
    const Int stride = std::max<Int>(std::abs(*step), 1) * (*first <= *last ? 1 : -1);

    std::vector<Parts> numbers;
    for (const Int number : numbersFromTo(*first, stride, *last, budget_)) {
      numbers.emplace_back(inside).front().text =
          texts_.emplace_front(formatted("{:0{}}", number, width));
    }
    return numbers;
  }

  std::forward_list<std::string>& texts_;
  Budget& budget_;
};

}  // namespace

bool mayExpandBraces(WordParts word) {
  return std::ranges::any_of(word, [](const WordPart& part) {
    return part.isUnquotedLiteral() && contains(part.text, "{");
  });
}

std::vector<Parts> expandBraces(WordParts word, std::forward_list<std::string>& texts,
                                Budget& budget) {
  std::vector<Parts> words;
  BraceExpander(texts, budget).expand(withBracesApart(word), words);
  return words;
}

}  // namespace moeconf::shell
