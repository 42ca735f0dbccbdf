#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The characters that a web page, a word processor or an input method puts in place of ASCII ones.
namespace moeconf {

struct PastedCharacter {
  enum class Kind : std::uint8_t {
    Dash,
    SingleQuote,
    DoubleQuote,
    Space,
    Invisible,
    /// A letter, a digit or a punctuation mark.
    FullWidth,
  };

  char32_t code = 0;
  /// With its article: "an en dash".
  std::string_view name;
  /// The ASCII text that it stands for. It is empty for an invisible character.
  std::string_view meant;
  Kind kind = Kind::FullWidth;
  /// Its length in UTF-8.
  std::size_t size = 0;

  bool isQuote() const { return kind == Kind::SingleQuote || kind == Kind::DoubleQuote; }
  /// An editor shows it as a space, or not at all.
  bool isHidden() const { return kind == Kind::Space || kind == Kind::Invisible; }
};

/// The pasted character that `text` starts with, if it starts with one.
std::optional<PastedCharacter> pastedCharacterAt(std::string_view text);

/// Replaces each pasted character with the ASCII text that it stands for.
std::string asTyped(std::string_view text);

/// The length of the text up to the end of its first `=`, which may be a full-width one.
std::optional<std::size_t> lengthThroughEquals(std::string_view text);

/// True for text with other non-ASCII characters than pasted ones, such as Chinese. Full-width
/// marks are correct in such text.
bool isOtherScript(std::string_view text);

/// True for text that is written for people: it has several words, or is in another script.
bool isProse(std::string_view text);

/// The first pasted character in a name or a value, unless it is the punctuation of prose.
std::optional<PastedCharacter> pastedIn(std::string_view value);

/// "an en dash (U+2013)".
std::string described(const PastedCharacter& character);

}  // namespace moeconf
