// Numbers, switches and null as text.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "document/text.hpp"

namespace moeconf {
namespace {

std::string_view withoutSign(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return text;
}

/// A separator counts only between groups of three digits, because `1,5` may be a decimal comma or
/// a list.
bool isGroupedInThrees(std::string_view digits, char separator) {
  constexpr std::size_t kGroupWithSeparator = 4;

  if (digits.empty() || digits.front() == separator) {
    return false;
  }
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool separatorIsDue = (digits.size() - i) % kGroupWithSeparator == 0;
    const bool isAsExpected = separatorIsDue ? digits[i] == separator : isDigit(digits[i]);
    if (!isAsExpected) {
      return false;
    }
  }
  return true;
}

/// Reads digits with an optional sign. Returns nothing if the number is too large.
std::optional<std::int64_t> integerFromDigits(std::string_view text) {
  // from_chars takes a minus sign, but no plus sign.
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }

  std::int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

bool hasLeadingZero(std::string_view text) {
  const std::string_view digits = withoutSign(text);
  return digits.size() > 1 && digits.starts_with('0') && allDigits(digits);
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  const std::string_view digits = withoutSign(text);
  if (digits.size() > 1 && digits.starts_with('0')) {
    return std::nullopt;
  }
  if (allDigits(digits)) {
    return integerFromDigits(text);
  }

  for (const char separator : {',', '_'}) {
    if (isGroupedInThrees(digits, separator)) {
      std::string ungrouped(text);
      std::erase(ungrouped, separator);
      return integerFromDigits(ungrouped);
    }
  }
  return std::nullopt;
}

std::optional<double> parseNumber(std::string_view text) {
  if (hasLeadingZero(text)) {
    return std::nullopt;
  }

  double value = 0;
  const char* const textEnd = text.data() + text.size();
  const auto [numberEnd, error] = std::from_chars(text.data(), textEnd, value);
  const bool isWholeText = error == std::errc() && numberEnd == textEnd;
  if (!isWholeText || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::optional<bool> parseSwitch(std::string_view text) {
  constexpr std::string_view kLongestSwitch = "false";
  if (text.size() > kLongestSwitch.size()) {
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

bool spellsNull(std::string_view text) {
  return oneOf(text, {"null", "Null", "NULL", "~"});
}

std::string numberText(double value) {
  // The shortest form of a double has at most 24 characters.
  constexpr std::size_t kLongestDouble = 24;

  std::array<char, kLongestDouble> buffer{};
  char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr;
  std::string text(buffer.data(), end);

  // YAML 1.1 reads a number as floating-point only if it has a dot.
  if (!contains(text, ".")) {
    const std::size_t exponent = std::min(text.find('e'), text.size());
    text.insert(exponent, ".0");
  }
  return text;
}

}  // namespace moeconf
