#include "document/unicode.hpp"

#include <algorithm>
#include <array>

namespace moeconf {
namespace {

constexpr std::array<char32_t, 4> kSmallestOfLength = {0, 0x80, 0x800, 0x10000};

bool isContinuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

}  // namespace

std::optional<char32_t> takeCharacter(std::string_view& text) {
  const char32_t first = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (first < 0x80) {
    return first;
  }
  const std::size_t more = 1U + (first >= 0xE0 ? 1U : 0U) + (first >= 0xF0 ? 1U : 0U);
  if (first < 0xC2 || first > 0xF4 || text.size() < more) {
    return std::nullopt;
  }
  char32_t character = first & (0x3FU >> more);
  for (const char byte : text.substr(0, more)) {
    if (!isContinuation(byte)) {
      return std::nullopt;
    }
    character = (character << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool surrogate = isHighSurrogate(character) || isLowSurrogate(character);
  if (character < kSmallestOfLength.at(more) || character > 0x10FFFF || surrogate) {
    return std::nullopt;
  }
  text.remove_prefix(more);
  return character;
}

void appendCharacter(std::string& text, char32_t character) {
  constexpr std::array<char32_t, 4> kLeadBits = {0, 0xC0, 0xE0, 0xF0};
  std::size_t more = 3;
  while (character < kSmallestOfLength.at(more)) {
    --more;
  }
  text += static_cast<char>(kLeadBits.at(more) | (character >> (6 * more)));
  while (more-- > 0) {
    text += static_cast<char>(0x80U | ((character >> (6 * more)) & 0x3FU));
  }
}

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!takeCharacter(text)) {
      return false;
    }
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char32_t character = takeCharacter(text).value_or('?');
    const bool blank = character == '\t' || character == '\n';
    appendCharacter(result, blank ? U' ' : (isControl(character) ? U'?' : character));
  }
  return result;
}

std::size_t characterCount(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

std::size_t displayWidth(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t c = takeCharacter(text).value_or('?');
    const bool wide = (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF00 && c <= 0xFF60) || c >= 0x1F300;
    width += wide ? 2 : 1;
  }
  return width;
}

std::optional<bool> utf16IsBigEndian(std::string_view bytes) {
  if (bytes.size() < 2) {
    return std::nullopt;
  }
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) {
    return false;
  }
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) {
    return true;
  }
  return std::nullopt;
}

std::optional<std::string> utf8FromUtf16(std::string_view bytes, bool bigEndian) {
  if (bytes.size() % 2 != 0) {
    return std::nullopt;
  }
  const auto unit = [&](std::size_t at) -> char32_t {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return bigEndian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t character = unit(at);
    if (isLowSurrogate(character)) {
      return std::nullopt;
    }
    if (isHighSurrogate(character)) {
      at += 2;
      if (at >= bytes.size() || !isLowSurrogate(unit(at))) {
        return std::nullopt;
      }
      character = fromSurrogates(character, unit(at));
    }
    appendCharacter(text, character);
  }
  return text;
}

}  // namespace moeconf
