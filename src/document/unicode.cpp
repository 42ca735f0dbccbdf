#include "document/unicode.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "document/text.hpp"

namespace moeconf {
namespace {

// In UTF-8 (RFC 3629), a character is a lead byte and up to three continuation bytes. A
// continuation byte is 10xxxxxx.
constexpr unsigned kContinuationMark = 0b1000'0000;
constexpr unsigned kContinuationPayload = 0b0011'1111;
constexpr std::size_t kBitsPerContinuation = 6;
constexpr char32_t kLastCharacter = 0x10FFFF;

/// One of the four lengths that a character can have.
struct Utf8Form {
  std::size_t continuations;
  /// The fixed high bits of the lead byte, and the mask of its other bits.
  char32_t leadMark;
  char32_t leadPayload;
  /// A smaller character must use a shorter form.
  char32_t firstCharacter;
};

constexpr std::array<Utf8Form, 4> kUtf8Forms{{
    {0, 0b0000'0000, 0b0111'1111, 0},
    {1, 0b1100'0000, 0b0001'1111, 0x80},
    {2, 0b1110'0000, 0b0000'1111, 0x800},
    {3, 0b1111'0000, 0b0000'0111, 0x10000},
}};

char32_t byteValue(char byte) {
  return static_cast<unsigned char>(byte);
}

bool isContinuation(char byte) {
  return (byteValue(byte) & ~kContinuationPayload) == kContinuationMark;
}

const Utf8Form* formWithLead(char32_t lead) {
  for (const Utf8Form& form : kUtf8Forms) {
    if ((lead & ~form.leadPayload) == form.leadMark) {
      return &form;
    }
  }
  return nullptr;
}

const Utf8Form& shortestFormOf(char32_t character) {
  const auto fits = [&](const Utf8Form& form) { return character >= form.firstCharacter; };
  return *std::find_if(kUtf8Forms.rbegin(), kUtf8Forms.rend(), fits);
}

/// A close approximation of Unicode's East Asian Width property.
bool isWide(char32_t character) {
  const bool cjkOrHangul = character >= U'\u2E80' && character <= U'\uD7A3';
  const bool fullWidthForm = character >= U'\uFF00' && character <= U'\uFF60';
  const bool emojiOrRareIdeograph = character >= U'\U0001F300';
  return cjkOrHangul || fullWidthForm || emojiOrRareIdeograph;
}

char32_t utf16Unit(char first, char second, std::endian byteOrder) {
  if (byteOrder == std::endian::big) {
    return (byteValue(first) << CHAR_BIT) | byteValue(second);
  }
  return (byteValue(second) << CHAR_BIT) | byteValue(first);
}

}  // namespace

bool isAscii(std::string_view text) {
  // Without an early exit, the compiler tests many bytes at once.
  unsigned char allBits = 0;
  for (const char byte : text) {
    allBits |= static_cast<unsigned char>(byte);
  }
  return isAscii(static_cast<char>(allBits));
}

std::optional<char32_t> takeCharacter(std::string_view& text) {
  const char32_t lead = byteValue(text.front());
  text.remove_prefix(1);

  const Utf8Form* form = formWithLead(lead);
  if (form == nullptr || text.size() < form->continuations) {
    return std::nullopt;
  }

  char32_t character = lead & form->leadPayload;
  for (const char byte : text.substr(0, form->continuations)) {
    if (!isContinuation(byte)) {
      return std::nullopt;
    }
    character = (character << kBitsPerContinuation) | (byteValue(byte) & kContinuationPayload);
  }

  const bool inRange = character >= form->firstCharacter && character <= kLastCharacter;
  const bool isSurrogate = isHighSurrogate(character) || isLowSurrogate(character);
  if (!inRange || isSurrogate) {
    return std::nullopt;
  }
  text.remove_prefix(form->continuations);
  return character;
}

void appendCharacter(std::string& text, char32_t character) {
  const Utf8Form& form = shortestFormOf(character);
  std::size_t bitsLeft = form.continuations * kBitsPerContinuation;
  text += static_cast<char>(form.leadMark | (character >> bitsLeft));

  while (bitsLeft > 0) {
    bitsLeft -= kBitsPerContinuation;
    text += static_cast<char>(kContinuationMark | ((character >> bitsLeft) & kContinuationPayload));
  }
}

bool isUtf8(std::string_view text) {
  if (isAscii(text)) {
    return true;
  }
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
    if (character == '\t' || character == '\n') {
      result += ' ';
    } else if (isControl(character)) {
      result += '?';
    } else {
      appendCharacter(result, character);
    }
  }
  return result;
}

std::size_t characterCount(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

std::size_t displayWidth(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t character = takeCharacter(text).value_or('?');
    width += isWide(character) ? 2U : 1U;
  }
  return width;
}

std::string withUnixLineEnds(std::string text) {
  if (!contains(text, "\r")) {
    return text;
  }
  return replaced(replaced(text, "\r\n", "\n"), "\r", "\n");
}

std::optional<Utf16Decoder> Utf16Decoder::detect(std::string_view firstBytes) {
  if (firstBytes.size() < sizeof(char16_t)) {
    return std::nullopt;
  }

  const bool firstIsZero = firstBytes[0] == '\0';
  const bool secondIsZero = firstBytes[1] == '\0';
  if (firstBytes.starts_with("\xFF\xFE") || (secondIsZero && !firstIsZero)) {
    return Utf16Decoder(std::endian::little);
  }
  if (firstBytes.starts_with("\xFE\xFF") || (firstIsZero && !secondIsZero)) {
    return Utf16Decoder(std::endian::big);
  }
  return std::nullopt;
}

std::optional<std::string> Utf16Decoder::decodeChunk(std::string_view bytes) {
  if (bytes.size() % sizeof(char16_t) != 0) {
    return std::nullopt;
  }

  std::string text;
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(char16_t))) {
    const char32_t unit = utf16Unit(bytes[0], bytes[1], byteOrder_);
    const bool expectsLowSurrogate = highSurrogate_.has_value();
    if (isLowSurrogate(unit) != expectsLowSurrogate) {
      return std::nullopt;
    }

    if (highSurrogate_) {
      appendCharacter(text, fromSurrogates(*highSurrogate_, unit));
      highSurrogate_.reset();
    } else if (isHighSurrogate(unit)) {
      highSurrogate_ = unit;
    } else {
      appendCharacter(text, unit);
    }
  }
  return text;
}

std::optional<std::string> Utf16Decoder::decodeLastChunk(std::string_view bytes) {
  std::optional<std::string> text = decodeChunk(bytes);
  if (highSurrogate_) {
    return std::nullopt;
  }
  return text;
}

}  // namespace moeconf
