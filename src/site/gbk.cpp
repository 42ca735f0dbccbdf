#include "site/gbk.hpp"

namespace moeconf {
namespace {

// The characters of title_table.hpp, in both encodings and in the same order.
constexpr std::string_view kTitleCharactersInUtf8 =
    "主机节点服务器名称地"
    "址网卡口角色实例设备"
    "参数面超硬件量络接业"
    "平据内管理带密码令外"
    "关掩（）";
constexpr std::string_view kTitleCharactersInGbk =
    "\xD6\xF7\xBB\xFA\xBD\xDA\xB5\xE3\xB7\xFE\xCE\xF1\xC6\xF7\xC3\xFB\xB3\xC6\xB5\xD8"
    "\xD6\xB7\xCD\xF8\xBF\xA8\xBF\xDA\xBD\xC7\xC9\xAB\xCA\xB5\xC0\xFD\xC9\xE8\xB1\xB8"
    "\xB2\xCE\xCA\xFD\xC3\xE6\xB3\xAC\xD3\xB2\xBC\xFE\xC1\xBF\xC2\xE7\xBD\xD3\xD2\xB5"
    "\xC6\xBD\xBE\xDD\xC4\xDA\xB9\xDC\xC0\xED\xB4\xF8\xC3\xDC\xC2\xEB\xC1\xEE\xCD\xE2"
    "\xB9\xD8\xD1\xDA\xA3\xA8\xA3\xA9";
constexpr std::size_t kUtf8CharacterBytes = 3;
constexpr std::size_t kGbkCharacterBytes = 2;
static_assert(kTitleCharactersInUtf8.size() / kUtf8CharacterBytes ==
              kTitleCharactersInGbk.size() / kGbkCharacterBytes);

constexpr unsigned char kGbkHighBit = 0x80;

/// Removes the first character from non-empty text. GBK keeps ASCII as it is, and starts each other
/// character with a byte above it.
std::string_view takeGbkCharacter(std::string_view& text) {
  const bool isAscii = static_cast<unsigned char>(text.front()) < kGbkHighBit;
  const std::string_view character = text.substr(0, isAscii ? 1 : kGbkCharacterBytes);
  text.remove_prefix(character.size());
  return character;
}

std::optional<std::string_view> titleCharacterFromGbk(std::string_view character) {
  if (static_cast<unsigned char>(character.front()) < kGbkHighBit) {
    return character;
  }

  for (std::size_t index = 0; index * kGbkCharacterBytes < kTitleCharactersInGbk.size(); ++index) {
    if (kTitleCharactersInGbk.substr(index * kGbkCharacterBytes, kGbkCharacterBytes) == character) {
      return kTitleCharactersInUtf8.substr(index * kUtf8CharacterBytes, kUtf8CharacterBytes);
    }
  }
  return std::nullopt;
}

/// One row of GBK holds the full-width forms: its second byte is the ASCII code with the high bit.
std::optional<char> asciiOfFullWidth(std::string_view character) {
  constexpr std::string_view kFullWidthSpace = "\xA1\xA1";
  constexpr char kFullWidthRow = '\xA3';

  if (character == kFullWidthSpace) {
    return ' ';
  }
  if (character.size() != kGbkCharacterBytes || character.front() != kFullWidthRow) {
    return std::nullopt;
  }

  const int code = static_cast<unsigned char>(character.back()) - kGbkHighBit;
  if (code <= ' ' || code > '~') {
    return std::nullopt;
  }
  return static_cast<char>(code);
}

}  // namespace

std::optional<std::string> titleFromGbk(std::string_view title) {
  std::string utf8;
  while (!title.empty()) {
    const auto character = titleCharacterFromGbk(takeGbkCharacter(title));
    if (!character) {
      return std::nullopt;
    }
    utf8 += *character;
  }
  return utf8;
}

std::string gbkAsTyped(std::string_view text) {
  std::string typed;
  while (!text.empty()) {
    const std::string_view character = takeGbkCharacter(text);
    if (const auto ascii = asciiOfFullWidth(character)) {
      typed += *ascii;
    } else {
      typed += character;
    }
  }
  return typed;
}

}  // namespace moeconf
