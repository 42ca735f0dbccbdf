#include "shell/patterns.hpp"

#include <fnmatch.h>

namespace moeconf::shell {
namespace {

enum class End { Start, Finish };
enum class Length { Shortest, Longest };

/// The length of the match at one end of the text.
std::optional<std::size_t> matchAt(End end, Length wanted, std::string_view text,
                                   const std::string& pattern, Budget& budget) {
  // Without a star, each character of a match needs one of the pattern.
  const std::size_t longest =
      contains(pattern, "*") ? text.size() : std::min(text.size(), pattern.size());

  for (std::size_t tried = 0; tried <= longest; ++tried) {
    const std::size_t length = wanted == Length::Shortest ? tried : longest - tried;
    const std::size_t start = end == End::Start ? 0 : text.size() - length;
    if (matchesPattern(text.substr(start, length), pattern, budget)) {
      return length;
    }
  }
  return std::nullopt;
}

}  // namespace

bool matchesPattern(std::string_view text, const std::string& pattern, Budget& budget) {
  constexpr std::size_t kComparisonsPerStep = 256;

  budget.spendSteps(1 + text.size() * pattern.size() / kComparisonsPerStep);
  return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

std::string withoutMatch(std::string_view text, std::string_view sign, const std::string& pattern,
                         Budget& budget) {
  const End end = sign.starts_with('#') ? End::Start : End::Finish;
  const Length wanted = sign.size() == 1 ? Length::Shortest : Length::Longest;
  const std::size_t length = matchAt(end, wanted, text, pattern, budget).value_or(0);
  return std::string(text.substr(end == End::Start ? length : 0, text.size() - length));
}

std::string withReplacement(std::string_view text, std::string_view sign,
                            const std::string& pattern, std::string_view replacement,
                            Budget& budget) {
  if (sign == "/#" || sign == "/%") {
    const End end = sign == "/#" ? End::Start : End::Finish;
    const auto length = matchAt(end, Length::Longest, text, pattern, budget);
    if (!length) {
      return std::string(text);
    }
    return end == End::Start
               ? formatted("{}{}", replacement, text.substr(*length))
               : formatted("{}{}", text.substr(0, text.size() - *length), replacement);
  }

  std::string result;
  while (!text.empty()) {
    const std::size_t length =
        matchAt(End::Start, Length::Longest, text, pattern, budget).value_or(0);
    result += length > 0 ? replacement : text.substr(0, 1);
    text.remove_prefix(std::max<std::size_t>(length, 1));

    budget.spendBytes(length > 0 ? replacement.size() : 0);
    if (length > 0 && sign == "/") {
      break;
    }
  }
  return result.append(text);
}

}  // namespace moeconf::shell
