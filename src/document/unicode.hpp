#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace moeconf {

inline constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

constexpr bool isAscii(char byte) {
  constexpr unsigned char kLastAscii = 0x7F;
  return static_cast<unsigned char>(byte) <= kLastAscii;
}

bool isAscii(std::string_view text);

/// Removes the first character from non-empty `text` and returns it. For invalid UTF-8, it removes
/// one byte and returns nothing.
std::optional<char32_t> takeCharacter(std::string_view& text);

/// Appends a character in UTF-8.
void appendCharacter(std::string& text, char32_t character);

bool isUtf8(std::string_view text);

/// Replaces control characters and invalid bytes, so that the text cannot control a terminal.
std::string printable(std::string_view text);

std::size_t characterCount(std::string_view text);

/// The number of terminal cells. A Chinese character takes two.
std::size_t displayWidth(std::string_view text);

/// Replaces each CRLF and each single CR with LF.
std::string withUnixLineEnds(std::string text);

/// Converts UTF-16 to UTF-8. The input may come whole or in chunks.
class Utf16Decoder {
 public:
  /// Returns a decoder if a file that starts with these bytes is UTF-16. Such a file starts with a
  /// byte order mark, or with an ASCII character, of which one byte is zero.
  static std::optional<Utf16Decoder> detect(std::string_view firstBytes);

  /// Decodes a chunk of an even size, which may end between the two halves of a surrogate pair.
  /// Returns nothing if the bytes are not valid UTF-16.
  std::optional<std::string> decodeChunk(std::string_view bytes);

  /// Decodes the last chunk, or a whole file.
  std::optional<std::string> decodeLastChunk(std::string_view bytes);

 private:
  explicit Utf16Decoder(std::endian byteOrder) : byteOrder_(byteOrder) {}

  std::endian byteOrder_;
  /// The first half of a pair whose second half has not been read yet.
  std::optional<char32_t> highSurrogate_;
};

// UTF-16 writes a character above U+FFFF as two surrogates, which hold ten bits each.
inline constexpr char32_t kFirstHighSurrogate = 0xD800;
inline constexpr char32_t kFirstLowSurrogate = 0xDC00;
inline constexpr char32_t kLastLowSurrogate = 0xDFFF;

constexpr bool isHighSurrogate(char32_t unit) {
  return unit >= kFirstHighSurrogate && unit < kFirstLowSurrogate;
}

constexpr bool isLowSurrogate(char32_t unit) {
  return unit >= kFirstLowSurrogate && unit <= kLastLowSurrogate;
}

constexpr char32_t fromSurrogates(char32_t high, char32_t low) {
  constexpr char32_t kFirstPairedCharacter = 0x10000;
  constexpr unsigned kBitsPerSurrogate = 10;
  const char32_t highBits = (high - kFirstHighSurrogate) << kBitsPerSurrogate;
  return kFirstPairedCharacter + highBits + (low - kFirstLowSurrogate);
}

/// True for the C0 controls, DEL and the C1 controls.
constexpr bool isControl(char32_t character) {
  return character < U' ' || (character >= U'\x7F' && character <= U'\x9F');
}

}  // namespace moeconf
