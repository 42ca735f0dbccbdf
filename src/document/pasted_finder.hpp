#pragma once

#include "document/findings.hpp"
#include "document/pasted.hpp"

// Each reader first looks for the pasted characters that its language would misread, and reports
// them. It then reads the text as it was meant, so that nothing else is blamed for them.
namespace moeconf {

/// A pasted character at its place in a text.
struct Paste {
  enum class Harm : std::uint8_t {
    Certain,
    /// It stands for a part of YAML's or JSON's own syntax.
    BreaksSyntax,
    /// A quote around JSON, without which the shell takes the JSON apart.
    SplitsJson,
    /// It may be meant, so it gives a warning and stays in the text.
    Possible,
  };

  std::size_t offset = 0;
  /// Its `meant` is what it stands for at this place.
  PastedCharacter character;
  Harm harm = Harm::Certain;
  /// Where the value that holds it starts. An error about that value makes a warning needless.
  std::size_t valueOffset = 0;
};

using Pastes = std::vector<Paste>;

/// Whether a backslash in a quoted text protects the next character.
enum class Backslash : std::uint8_t { Escapes, IsText };

/// Collects the pasted characters of one text. It has the steps that all languages share. A `part`
/// must point into that text.
class PasteFinder {
 public:
  explicit PasteFinder(std::string_view text) : text_(text) {}

  std::optional<PastedCharacter> characterAt(std::size_t offset) const {
    return pastedCharacterAt(text_.substr(std::min(offset, text_.size())));
  }

  /// There must be a pasted character at `offset`. The result is valid until the next is added.
  Paste& add(std::size_t offset, Paste::Harm harm = Paste::Harm::Certain);

  /// A key, a flag or a variable's name.
  void addInName(std::string_view part);
  /// A value without quotes. A name or a path may have any character that can be seen, so those
  /// stay. If the value must be a number, the rule that reads it refuses it.
  void addInValue(std::string_view part);
  /// The text between ASCII quotes. What the user can see in it is meant.
  void addInQuotes(std::string_view part, Paste::Harm harm = Paste::Harm::Possible);

  /// Where the text ends that the ASCII quote at `opening` starts. If a curly quote was meant to
  /// end it, that one is added.
  std::size_t passQuoted(std::size_t opening, Backslash backslash, Paste::Harm ofCurlyEnd);
  /// The same for a curly quote, which is added with its partner. Nothing if it has none.
  std::optional<std::size_t> passCurlyQuoted(std::size_t opening, Paste::Harm aroundJson);

  /// Adds those in JSON. It is defined in pasted_json.cpp.
  void addInJson(std::string_view part, Paste::Harm outsideStrings);

  /// Sorted by offset.
  Pastes take();

 private:
  std::size_t offsetOf(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }

  void addAtEnds(std::string_view prose);
  std::optional<std::size_t> curlyEndOf(std::size_t opening, std::string_view content) const;
  std::optional<std::size_t> partnerOf(std::size_t opening) const;

  std::string_view text_;
  Pastes found_;
};

/// The text with what its pasted characters stand for.
std::string repaired(std::string_view text, const Pastes& pastes);

/// What to type in place of the character.
std::string pasteHelp(const Paste& paste);

/// Reports each kind of character once, at its first place. The offsets count from `start`.
void reportPastes(const Pastes& pastes, const Origin& start, Findings& findings);

/// Reports a file's pasted characters, and returns the file as it was meant.
SourcePtr asMeant(const SourcePtr& source, const Pastes& pastes, Findings& findings);

Pastes pastesInJson(std::string_view text);
Pastes pastesInYaml(std::string_view text);

}  // namespace moeconf
