#include "document/text.hpp"

#include <algorithm>

#include "document/character_set.hpp"

namespace moeconf {
namespace {

char lowerCase(char c) {
  if (c >= 'A' && c <= 'Z') {
    return static_cast<char>(c - 'A' + 'a');
  }
  return c;
}

bool isEnclosed(std::string_view text, char open, char close) {
  return text.starts_with(open) && text.ends_with(close);
}

}  // namespace

bool containsAny(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool allDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, isDigit);
}

bool madeOf(std::string_view text, std::string_view extra) {
  const auto isAllowed = [&](char c) { return isAlphanumeric(c) || holds(extra, c); };
  return !text.empty() && std::ranges::all_of(text, isAllowed);
}

bool isVariableName(std::string_view text) {
  static constexpr auto kNameCharacters = CharacterSet::alphanumericAnd("_");
  return kNameCharacters.makesUp(text) && !isDigit(text.front());
}

bool looksLikePlaceholder(std::string_view text) {
  // `xxx` and `...` are the shortest fillers.
  constexpr std::size_t kShortestFiller = 3;

  // With a double quote inside, braces are JSON.
  const bool isTemplateField = isEnclosed(text, '{', '}') && !contains(text, "\"");
  if (isTemplateField || isEnclosed(text, '<', '>')) {
    return true;
  }
  if (text.size() < kShortestFiller) {
    return false;
  }

  const std::string word = lower(text);
  const bool isFiller = word.find_first_not_of("x.-") == std::string::npos;
  return isFiller || containsAny(word, {"/path/to/", "/the/path/of/", "/路径/", "改成", "修改为",
                                        ".xx.", ".x.x", "placeholder"});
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
  for (char& c : result) {
    c = lowerCase(c);
  }
  return result;
}

std::string folded(std::string_view text) {
  std::string result = lower(text);
  std::erase_if(result, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return result;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::size_t match = text.find(from);
  if (match == std::string_view::npos) {
    return std::string(text);
  }

  std::string result;
  result.reserve(text.size());
  while (match != std::string_view::npos) {
    result += text.substr(0, match);
    result += to;
    text.remove_prefix(match + from.size());
    match = text.find(from);
  }
  result += text;
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  while (start < text.size()) {
    // find() makes one library call for a whole part; find_first_of() makes one for each character.
    const std::size_t separator = separators.size() == 1 ? text.find(separators.front(), start)
                                                         : text.find_first_of(separators, start);
    const std::size_t end = std::min(separator, text.size());
    if (end > start) {
      parts.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return parts;
}

std::string fnv1aHash(std::string_view text) {
  constexpr std::uint64_t kOffsetBasis = 0xcbf29ce484222325;
  constexpr std::uint64_t kPrime = 0x100000001b3;

  std::uint64_t hash = kOffsetBasis;
  for (const char byte : text) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  }
  return formatted("{:016x}", hash);
}

}  // namespace moeconf
