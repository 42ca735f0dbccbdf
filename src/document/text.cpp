#include "document/text.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "document/unicode.hpp"

namespace moeconf {
namespace {

char lowerCase(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// Edits needed to turn one word into the other; swapping two neighbours counts as one.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> beforeLast(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) {
        row[j] = std::min(row[j], beforeLast[j - 2] + 1);
      }
    }
    std::swap(beforeLast, last);
    std::swap(last, row);
  }
  return last[b.size()];
}

std::string_view withoutSign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

/// Separators count only between groups of three digits, since `1,5` may be a decimal comma or a
/// list.
bool groupedInThrees(std::string_view digits, char separator) {
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool separatorHere = (digits.size() - i) % 4 == 0;
    if (separatorHere ? digits[i] != separator || i == 0 : !isDigit(digits[i])) {
      return false;
    }
  }
  return !digits.empty();
}

}  // namespace

bool allDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, isDigit);
}

bool madeOf(std::string_view text, std::string_view extra) {
  return !text.empty() &&
         std::ranges::all_of(text, [&](char c) { return isAlphanumeric(c) || holds(extra, c); });
}

bool isVariableName(std::string_view text) {
  return madeOf(text, "_") && !isDigit(text[0]);
}

bool looksLikePlaceholder(std::string_view text) {
  if (text.empty()) {
    return false;
  }
  const std::string word = lower(text);
  const bool bracketed = (word.starts_with('<') && word.ends_with('>')) ||
                         (word.starts_with('{') && word.ends_with('}') && !contains(word, "\""));
  const bool filler = word.size() > 2 && word.find_first_not_of("x.-") == std::string::npos;
  const auto has = [&](std::string_view part) { return contains(word, part); };
  return bracketed || filler ||
         std::ranges::any_of(
             Words{"/path/to/", "/the/path/of/", "/路径/", "改成", "修改为", ".xx.", ".x.x"}, has);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && isSpace(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lowerCase);
  return result;
}

std::string folded(std::string_view text) {
  std::string result = lower(text);
  std::erase_if(result, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return result;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    // find_first_of searches the separators anew for every character.
    const std::size_t found = separators.size() == 1 ? text.find(separators[0], start)
                                                     : text.find_first_of(separators, start);
    const std::size_t end = std::min(found, text.size());
    if (end > start) {
      parts.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    result.append(&part == parts.data() ? "" : separator).append(part);
  }
  return result;
}

std::string listed(const Strings& parts, std::string_view conjunction) {
  constexpr std::ptrdiff_t kMostShown = 12;
  if (parts.size() < 2) {
    return join(parts, "");
  }
  if (std::ssize(parts) > kMostShown + 1) {
    return formatted("{} {} {} more", join({parts.begin(), parts.begin() + kMostShown}, ", "),
                     conjunction, std::ssize(parts) - kMostShown);
  }
  return formatted("{} {} {}", join({parts.begin(), parts.end() - 1}, ", "), conjunction,
                   parts.back());
}

std::string counted(std::int64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string inQuotes(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  return formatted("'{}{}'", printable(text.substr(0, kLongest)),
                   text.size() > kLongest ? "..." : "");
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  constexpr std::size_t kLongestName = 80;
  if (word.size() > kLongestName) {
    return std::nullopt;
  }
  const std::string wanted = folded(word);
  std::size_t best = (wanted.size() < 6 ? 1 : 2) + 1;
  std::optional<std::string> found;
  for (const std::string& candidate : candidates) {
    const std::string name = folded(candidate);
    // Each letter of difference in length takes an edit.
    if (std::max(name.size(), wanted.size()) - std::min(name.size(), wanted.size()) >= best) {
      continue;
    }
    const std::size_t distance = editDistance(wanted, name);
    if (distance < best) {
      best = distance;
      found = candidate;
    }
  }
  return found;
}

std::string suggestion(std::string_view word, const Strings& candidates) {
  if (const auto near = nearest(word, candidates)) {
    return formatted("did you mean {}?", *near);
  }
  // `maxSeqLength` and `quant` are far from the name by edits, and plain all the same.
  constexpr std::size_t kShortestStem = 4;
  const std::string wanted = folded(word);
  const auto sharesStem = [&](const std::string& candidate) {
    const std::string name = folded(candidate);
    return std::min(name.size(), wanted.size()) >= kShortestStem &&
           (name.starts_with(wanted) || wanted.starts_with(name));
  };
  if (std::ranges::count_if(candidates, sharesStem) == 1) {
    return formatted("did you mean {}?", *std::ranges::find_if(candidates, sharesStem));
  }
  return "use one of " + join(candidates, ", ");
}

bool hasLeadingZero(std::string_view text) {
  const std::string_view digits = withoutSign(text);
  return digits.size() > 1 && digits[0] == '0' && allDigits(digits);
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  const std::string_view body = withoutSign(text);
  if (body.size() > 1 && body[0] == '0') {
    return std::nullopt;
  }
  if (!allDigits(body)) {
    if (!groupedInThrees(body, ',') && !groupedInThrees(body, '_')) {
      return std::nullopt;
    }
    return parseInteger(replaced(replaced(text, ",", ""), "_", ""));
  }
  const std::string_view digits = text.starts_with('+') ? body : text;
  std::int64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  return value;
}

std::optional<double> parseNumber(std::string_view text) {
  if (hasLeadingZero(text)) {
    return std::nullopt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::optional<bool> parseSwitch(std::string_view text) {
  if (text.size() > std::string_view("false").size()) {
    return std::nullopt;
  }
  const std::string word = lower(text);
  if (oneOf(word, {"true", "yes", "on"})) {
    return true;
  }
  if (oneOf(word, {"false", "no", "off"})) {
    return false;
  }
  return std::nullopt;
}

std::string numberText(double value) {
  std::array<char, 32> buffer{};
  std::string text(buffer.data(),
                   std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
  if (!contains(text, ".")) {
    text.insert(std::min(text.find('e'), text.size()), ".0");
  }
  return text;
}

}  // namespace moeconf
