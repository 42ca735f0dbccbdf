#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace moeconf {

/// Takes one character off the front of non-empty `text`; for invalid UTF-8, one byte and no
/// character.
std::optional<char32_t> takeCharacter(std::string_view& text);
void appendCharacter(std::string& text, char32_t character);
bool isUtf8(std::string_view text);
/// With control characters and invalid bytes replaced, so that the text cannot steer a terminal.
std::string printable(std::string_view text);
std::size_t characterCount(std::string_view text);
/// Terminal cells: two for a Chinese character.
std::size_t displayWidth(std::string_view text);
/// By a byte order mark, or by the zero byte that an ASCII first character has. Nothing if it is
/// not UTF-16.
std::optional<bool> utf16IsBigEndian(std::string_view bytes);
std::optional<std::string> utf8FromUtf16(std::string_view bytes, bool bigEndian);

constexpr bool isHighSurrogate(char32_t unit) {
  return unit >= 0xD800 && unit <= 0xDBFF;
}
constexpr bool isLowSurrogate(char32_t unit) {
  return unit >= 0xDC00 && unit <= 0xDFFF;
}
constexpr char32_t fromSurrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}
constexpr bool isControl(char32_t character) {
  return character < 0x20 || (character >= 0x7F && character < 0xA0);
}

}  // namespace moeconf
