#include "shell/word_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "document/unicode.hpp"

namespace moeconf::shell {
namespace {

constexpr CharacterSet kSpecialInDoubleQuotes("\"\\$`");
/// The same, and the single quote, spaces and the characters of operators.
constexpr CharacterSet kSpecialOutsideQuotes("\"\\$`' \t\n\r;&|()<>");

/// The name that the text after a `$` starts with. It is empty if the `$` is only text.
std::string_view leadingVariableName(std::string_view text) {
  if (text.empty()) {
    return text;
  }

  // `$10` is `$1` and then a `0`.
  const char first = text.front();
  if (isDigit(first) || holds(std::string_view("@*#?!$-"), first)) {
    return text.substr(0, 1);
  }

  const auto isNameCharacter = [](char c) { return isAlphanumeric(c) || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, isNameCharacter)};
}

/// An escape that gives a number, such as `\x1b`.
struct NumberEscape {
  std::string_view prefix;
  int base;
  std::size_t mostDigits;
  bool givesCharacter;
};

constexpr auto kNumberEscapes = std::to_array<NumberEscape>({
    {"\\x", 16, 2, false},
    {"\\u", 16, 4, true},
    {"\\U", 16, 8, true},
    {"\\", 8, 3, false},
});

bool takeNumberEscape(Cursor& cursor, const NumberEscape& escape, std::string& text) {
  if (!cursor.rest().starts_with(escape.prefix)) {
    return false;
  }

  const std::string_view digits = cursor.rest().substr(escape.prefix.size(), escape.mostDigits);
  std::uint32_t number = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), number, escape.base);
  if (error != std::errc()) {
    return false;
  }

  if (escape.givesCharacter) {
    appendCharacter(text, number);
  } else {
    text += static_cast<char>(number);
  }
  cursor.skip(escape.prefix.size() + static_cast<std::size_t>(end - digits.data()));
  return true;
}

/// Reads an escape of `$'...'`. Before any other character, the backslash is text.
void takeShellEscape(Cursor& cursor, std::string& text) {
  constexpr std::string_view kLetters = "abeEfnrtv\\'\"?";
  constexpr std::string_view kMeanings = "\a\b\x1B\x1B\f\n\r\t\v\\'\"?";

  if (const std::size_t index = kLetters.find(cursor.peek(1)); index != std::string_view::npos) {
    text += kMeanings[index];
    cursor.skip(2);
    return;
  }

  for (const NumberEscape& escape : kNumberEscapes) {
    if (takeNumberEscape(cursor, escape, text)) {
      return;
    }
  }
  text += cursor.take(1);
}

class WordReader {
 public:
  WordReader(Cursor& cursor, WordStorage& storage)
      : cursor_(cursor), storage_(storage), firstPart_(storage.parts.size()) {}

  WordParts readOneWord() {
    while (!atEndOfWord()) {
      readPiece();
    }
    return std::span(storage_.parts).subspan(firstPart_);
  }

  WordParts readAll(Quoting quoting) {
    quoted_ = quoting != Quoting::None;
    while (!cursor_.atEnd()) {
      const bool atQuote = cursor_.peek() == '"';
      const bool atEscapedQuote = cursor_.rest().starts_with("\\\"");

      if (quoting == Quoting::None) {
        readPiece();
      } else if (quoting == Quoting::HereDocument && (atQuote || atEscapedQuote)) {
        takeLiteral(1);
      } else if (atQuote) {
        cursor_.skip(1);
      } else if (quoting == Quoting::Double && cursor_.rest().starts_with("\\}")) {
        cursor_.skip(1);
        takeLiteral(1);
      } else {
        readPieceInDoubleQuotes();
      }
    }
    return std::span(storage_.parts).subspan(firstPart_);
  }

 private:
  bool atEndOfWord() const {
    if (cursor_.atEnd() || isSpace(cursor_.peek())) {
      return true;
    }
    return kOperatorCharacters.has(cursor_.peek()) && !cursor_.placeholderLength() &&
           !cursor_.atProcessSubstitution();
  }

  void readPiece() {
    if (cursor_.atProcessSubstitution()) {
      takeBracketed(WordPart::Kind::Opaque, "<(", ')');
      return;
    }

    switch (cursor_.peek()) {
      case '<':
        takeLiteral(cursor_.placeholderLength().value_or(1));
        break;
      case '\'':
        readSingleQuoted();
        break;
      case '"':
        readDoubleQuoted();
        break;
      case '\\':
        readBackslash();
        break;
      case '$':
        readDollar();
        break;
      case '`':
        readExpansion();
        break;
      default:
        readTextUntil(kSpecialOutsideQuotes);
        break;
    }
  }

  /// Reads the character at the cursor, and the text up to the next special one.
  void readTextUntil(const CharacterSet& special) {
    const std::string_view following = special.textBefore(cursor_.rest().substr(1));
    takeLiteral(1 + following.size());
  }

  void readBackslash() {
    if (cursor_.skipContinuation()) {
      return;
    }

    // A backslash quotes the one character after it.
    cursor_.skip(1);
    quoted_ = true;
    takeLiteral(1);
    quoted_ = false;
  }

  /// Outside quotes, a `$` may start a kind of quote.
  void readDollar() {
    if (cursor_.peek(1) == '\'') {
      cursor_.skip(1);
      readEscapeQuoted();
    } else if (cursor_.peek(1) == '"') {
      cursor_.skip(1);
      readDoubleQuoted();
    } else {
      readExpansion();
    }
  }

  /// Reads the quotes of `$'...'`, and the text with C's escapes between them.
  void readEscapeQuoted() {
    const std::size_t opening = openQuote();
    std::string& text = storage_.texts.emplace_front();
    while (!cursor_.atEnd() && cursor_.peek() != '\'') {
      if (cursor_.peek() == '\\') {
        takeShellEscape(cursor_, text);
      } else {
        text += cursor_.take(1);
      }
    }

    // Bash ends the text at a zero byte.
    addPart(WordPart::Kind::Literal, opening, std::string_view(text).substr(0, text.find('\0')));
    closeQuote(opening);
  }

  void readSingleQuoted() {
    const std::size_t opening = openQuote();
    takeLiteral(cursor_.rest().find('\''));
    closeQuote(opening);
  }

  void readDoubleQuoted() {
    const std::size_t opening = openQuote();
    // `""` is a word, although it is empty.
    if (cursor_.peek() == '"') {
      takeLiteral(0);
    }
    while (!cursor_.atEnd() && cursor_.peek() != '"') {
      readPieceInDoubleQuotes();
    }
    closeQuote(opening);
  }

  void readPieceInDoubleQuotes() {
    const char current = cursor_.peek();
    const char next = cursor_.peek(1);

    if (current == '$' || current == '`') {
      readExpansion();
    } else if (current == '\\' && next == '\n') {
      cursor_.takeLine();
    } else if (current == '\\' && kSpecialInDoubleQuotes.has(next)) {
      cursor_.skip(1);
      takeLiteral(1);
    } else {
      readTextUntil(kSpecialInDoubleQuotes);
    }
  }

  /// Returns the offset of the quote.
  std::size_t openQuote() {
    const std::size_t opening = cursor_.offset();
    cursor_.skip(1);
    quoted_ = true;
    return opening;
  }

  void closeQuote(std::size_t opening) {
    if (cursor_.atEnd()) {
      cursor_.report(opening, "this quote is never closed");
    }
    cursor_.skip(1);
    quoted_ = false;
  }

  /// Reads what starts with a `$` or a backquote.
  void readExpansion() {
    const std::size_t start = cursor_.offset();
    const std::string_view text = cursor_.rest();

    if (text.starts_with('`')) {
      const std::size_t closing = std::min(text.find('`', 1), text.size());
      const auto kind =
          closing < text.size() ? WordPart::Kind::Substitution : WordPart::Kind::Opaque;
      addPart(kind, start, cursor_.take(closing + 1));
    } else if (text.starts_with("$(")) {
      takeBracketed(WordPart::Kind::Substitution, "$(", ')');
    } else if (text.starts_with("${")) {
      takeBracketed(WordPart::Kind::Parameter, "${", '}');
    } else if (const std::string_view name = leadingVariableName(text.substr(1)); !name.empty()) {
      cursor_.skip(1);
      addPart(WordPart::Kind::Variable, start, cursor_.take(name.size()));
    } else {
      takeLiteral(1);
    }
  }

  void takeBracketed(WordPart::Kind kind, std::string_view opener, char closingBracket) {
    const std::size_t start = cursor_.offset();
    const std::string_view text = cursor_.takeBracketed(opener, closingBracket);

    if (!text.ends_with(closingBracket)) {
      kind = WordPart::Kind::Opaque;
    } else if (text.starts_with("$((") && text.ends_with("))")) {
      kind = WordPart::Kind::Arithmetic;
    }
    addPart(kind, start, text);
  }

  /// Joins the text to the last part, if it goes on from there with the same quoting.
  void takeLiteral(std::size_t length) {
    const std::size_t start = cursor_.offset();
    const std::string_view text = cursor_.take(length);

    if (storage_.parts.size() > firstPart_) {
      WordPart& last = storage_.parts.back();
      const bool adjoins = last.text.data() + last.text.size() == text.data();
      if (last.isLiteral() && last.quoted == quoted_ && adjoins) {
        last.text = {last.text.data(), last.text.size() + text.size()};
        return;
      }
    }
    addPart(WordPart::Kind::Literal, start, text);
  }

  void addPart(WordPart::Kind kind, std::size_t start, std::string_view text) {
    storage_.parts.push_back({kind, quoted_, static_cast<std::uint32_t>(start), text});
  }

  Cursor& cursor_;
  WordStorage& storage_;
  /// The index of this word's first part in the storage.
  std::size_t firstPart_;
  /// Whether the text that is being read is quoted.
  bool quoted_ = false;
};

}  // namespace

WordParts readWord(Cursor& cursor, WordStorage& storage) {
  return WordReader(cursor, storage).readOneWord();
}

WordParts readText(Cursor& cursor, Quoting quoting, WordStorage& storage) {
  return WordReader(cursor, storage).readAll(quoting);
}

}  // namespace moeconf::shell
