#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// fmt's assertion handler is in its shared library, which a static program cannot link.
#define FMT_ASSERT(condition, message) static_cast<void>(condition)
#include <fmt/core.h>

namespace moeconf {

using Strings = std::vector<std::string>;
using Words = std::initializer_list<std::string_view>;

// Formatting (format.cpp).

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format. This form lets one file compile fmt's implementation for all others.
template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... args) {
  return formatArguments(pattern, fmt::make_format_args(args...));
}

/// fmt::join, as a string.
std::string join(const Strings& parts, std::string_view separator);

// Character classes that ignore the locale.

constexpr bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool isAlphanumeric(char c) {
  return isDigit(c) || isLetter(c);
}

constexpr bool isSpace(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

// Testing and changing text (text.cpp).

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool oneOf(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

template <class Range, class Value>
bool holds(const Range& range, const Value& value) {
  return std::ranges::find(range, value) != std::ranges::end(range);
}

bool containsAny(std::string_view text, Words parts);
/// False for empty text.
bool allDigits(std::string_view text);
/// True for non-empty text of ASCII letters, digits and the characters in `extra`.
bool madeOf(std::string_view text, std::string_view extra);
bool isVariableName(std::string_view text);
/// True for text that an example left to be filled in: `x.x.x.x`, `...`, `<your ip>`,
/// `/path/to/weights`.
bool looksLikePlaceholder(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// Lower case without `_`, `-` and spaces, so that `max_seq_len` equals `maxSeqLen`.
std::string folded(std::string_view text);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// Splits at any of `separators` and drops empty parts. The parts point into `text`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// 64-bit FNV-1a, in hexadecimal. Existing manifests hold these values, so it must not change.
std::string fnv1aHash(std::string_view text);

// Wording for messages (text_wording.cpp).

/// "a, b or c". A long list is shortened.
std::string listed(const Strings& parts, std::string_view conjunction = "or");
/// "1 node" or "2 nodes".
std::string counted(std::int64_t count, std::string_view noun);
/// A user's text in quotes, clipped and safe to print on a terminal.
std::string inQuotes(std::string_view text);
/// The candidate that `word` is probably a misspelling of.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates);
/// "did you mean X?" for a value that is none of the choices. Empty if none is like it.
std::string choiceSuggestion(std::string_view value, const Strings& choices);
/// "did you mean X?", or else the whole list of candidates.
std::string suggestion(std::string_view word, const Strings& candidates);

// Numbers, switches and null (text_scalars.cpp).

/// Reads a whole decimal number. It accepts `18_000` and `18,000`. It refuses `010`, which some
/// readers take for 8.
std::optional<std::int64_t> parseInteger(std::string_view text);
std::optional<double> parseNumber(std::string_view text);
/// Reads true, yes, on and their opposites, in any case.
std::optional<bool> parseSwitch(std::string_view text);
/// True for YAML's spellings of null.
bool spellsNull(std::string_view text);
bool hasLeadingZero(std::string_view text);
/// The shortest form that JSON and YAML 1.1 both read as this floating-point number.
std::string numberText(double value);

}  // namespace moeconf
