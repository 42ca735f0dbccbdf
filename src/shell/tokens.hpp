#pragma once

#include <forward_list>
#include <map>
#include <span>

#include "document/findings.hpp"

namespace moeconf::shell {

/// A piece of a word, before anything is expanded.
struct WordPart {
  enum class Kind : std::uint8_t {
    Literal,
    /// `$NAME`. `text` is the name.
    Variable,
    // For these, `text` is the whole source.
    /// `${...}`
    Parameter,
    /// `$(...)`, or backquotes.
    Substitution,
    /// `$((...))`
    Arithmetic,
    /// `<(...)`, or an expansion that is never closed.
    Opaque,
  };

  Kind kind = Kind::Literal;
  bool quoted = false;
  /// Where it starts in the script.
  std::uint32_t offset = 0;
  std::string_view text;

  bool isLiteral() const { return kind == Kind::Literal; }
  bool isUnquotedLiteral() const { return isLiteral() && !quoted; }
};

using WordParts = std::span<const WordPart>;

struct Token {
  enum class Kind : std::uint8_t {
    Word,
    Arithmetic,        // ((...))
    EndOfCommand,      // ; or a line end
    EndOfCase,         // ;;, ;& or ;;&
    Background,        // &
    And,               // &&
    Or,                // ||
    Pipe,              // |
    OpenBracket,       // (
    CloseBracket,      // )
    InputFile,         // <
    HereDocument,      // << or <<-
    OtherRedirection,  // >, >>, >&, <<< and the like
  };

  Kind kind = Kind::Word;
  std::size_t offset = 0;
  /// An operator, a whole `((...))`, or a word that is one unquoted literal and so can be a keyword
  /// or a name. It is empty for any other word.
  std::string_view text;
  /// A word has at least one part.
  WordParts parts;

  bool isWord() const { return kind == Kind::Word; }
  bool isRedirection() const {
    return kind == Kind::InputFile || kind == Kind::HereDocument || kind == Kind::OtherRedirection;
  }
};

using Tokens = std::span<const Token>;

/// Owns what tokens point to, apart from the script's own text.
struct WordStorage {
  /// The parts of all words, in order.
  std::vector<WordPart> parts;
  /// The texts of `$'...'`, which are not in the script as they are.
  std::forward_list<std::string> texts;
  /// The lines of each here-document, by the offset of its operator.
  std::map<std::size_t, std::string_view> hereDocuments;
};

/// Splits `range`, a part of the source's text, as bash would and without its comments. It reports
/// broken continuation lines and unclosed quotes. The tokens point into `source` and into
/// `storage`, which must be empty.
std::vector<Token> tokenize(const SourcePtr& source, std::string_view range, WordStorage& storage,
                            Findings& findings);

}  // namespace moeconf::shell
