#include "logs/phrase.hpp"

#include <cmath>
#include <stdexcept>

namespace moeconf::logs {
namespace {

constexpr std::size_t kLongestValue = 200;
constexpr std::size_t kNowhere = std::string_view::npos;

/// A comma or a point at its end belongs to the sentence.
std::size_t lengthOfNumber(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,", sign));
  const bool startsWithDigit = number.size() > sign && isDigit(number[sign]);
  return startsWithDigit ? number.find_last_not_of(".,") + 1 : 0;
}

double applied(char sign, double left, double right) {
  switch (sign) {
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '/':
      return left / right;
    default:
      return left + right;
  }
}

std::optional<std::string> workedOut(std::string_view sum, const Values& values) {
  constexpr double kLargest = 1e15;

  if (const auto named = values.find(sum); named != values.end()) {
    return named->second;
  }

  double result = 0;
  for (const std::string_view term : split(sum, "+-*/")) {
    const auto named = values.find(term);
    const std::optional<double> number = numberIn(named != values.end() ? named->second : term);
    if (!number) {
      return std::nullopt;
    }

    const auto offset = static_cast<std::size_t>(term.data() - sum.data());
    result = applied(offset == 0 ? '+' : sum[offset - 1], result, *number);
  }

  const bool isUsable = std::abs(result) < kLargest;
  return isUsable ? std::optional(formatted("{:.0f}", std::floor(result))) : std::nullopt;
}

}  // namespace

Phrase::Phrase(std::string text) : text_(std::move(text)) {
  for (const std::string_view run : split(text_, "*")) {
    runs_.push_back(parseRun(run));
    if (runs_.back().front().kind != Part::Kind::Literal) {
      throw std::logic_error(formatted("a value must follow some text in the phrase {}", text_));
    }
  }
}

Phrase::Run Phrase::parseRun(std::string_view text) {
  Run run;
  while (!text.empty()) {
    const std::size_t open = text.find_first_of("{<");
    if (open != 0) {
      run.push_back({Part::Kind::Literal, std::string(text.substr(0, open))});
      text.remove_prefix(std::min(open, text.size()));
      continue;
    }

    const std::size_t close = std::min(text.find_first_of("}>"), text.size() - 1);
    const auto kind = text.front() == '{' ? Part::Kind::Number : Part::Kind::Text;
    run.push_back({kind, std::string(text.substr(1, close - 1))});
    text.remove_prefix(close + 1);
  }
  return run;
}

const std::string& Phrase::anchor() const {
  const std::string* longest = &runs_.front().front().text;
  for (const Run& run : runs_) {
    for (const Part& part : run) {
      if (part.kind == Part::Kind::Literal && part.text.size() > longest->size()) {
        longest = &part.text;
      }
    }
  }
  return *longest;
}

std::optional<std::string_view> Phrase::takeRun(const Run& run, std::string_view line,
                                                Values& values) {
  for (auto part = run.begin(); part != run.end(); ++part) {
    const std::string_view near = line.substr(0, kLongestValue);

    std::size_t length = 0;
    if (part->kind == Part::Kind::Literal) {
      length = line.starts_with(part->text) ? part->text.size() : 0;
    } else if (part->kind == Part::Kind::Number) {
      length = lengthOfNumber(near);
    } else {
      const bool isLast = part + 1 == run.end();
      length = isLast ? std::min(near.find(' '), near.size()) : near.find((part + 1)->text);
    }
    if (length == 0 || length == kNowhere) {
      return std::nullopt;
    }

    if (part->kind != Part::Kind::Literal) {
      values[part->text] = line.substr(0, length);
    }
    line.remove_prefix(length);
  }
  return line;
}

std::optional<Values> Phrase::find(std::string_view line) const {
  Values values;
  for (const Run& run : runs_) {
    const std::string& start = run.front().text;

    std::optional<std::string_view> rest;
    for (std::size_t at = line.find(start); at != kNowhere; at = line.find(start, at + 1)) {
      rest = takeRun(run, line.substr(at), values);
      if (rest) {
        break;
      }
    }

    if (!rest) {
      return std::nullopt;
    }
    line = *rest;
  }
  return values;
}

std::optional<double> numberIn(std::string_view text) {
  return parseNumber(replaced(text, ",", ""));
}

std::optional<std::string> filledIn(std::string_view pattern, const Values& values) {
  std::string text;
  for (std::size_t open = pattern.find('{'); open != kNowhere; open = pattern.find('{')) {
    const std::size_t close = pattern.find('}', open);
    const auto value = workedOut(pattern.substr(open + 1, close - open - 1), values);
    if (!value || close == kNowhere) {
      return std::nullopt;
    }

    text.append(pattern.substr(0, open)).append(*value);
    pattern.remove_prefix(close + 1);
  }
  return text.append(pattern);
}

std::string firstFilledIn(const Strings& patterns, const Values& values) {
  for (const std::string& pattern : patterns) {
    if (std::optional<std::string> text = filledIn(pattern, values)) {
      return std::move(*text);
    }
  }
  throw std::logic_error("the last of several wordings must need no value");
}

}  // namespace moeconf::logs
