#pragma once

#include <forward_list>
#include <span>

#include "document/findings.hpp"

namespace moeconf::shell {

/// A piece of a word, before anything is expanded.
struct WordPart {
  enum class Kind : std::uint8_t {
    Literal,
    /// `text` is the variable's name.
    Variable,
    /// An expansion whose value only running the script would give. `text` is its source.
    Opaque,
  };

  Kind kind = Kind::Literal;
  bool quoted = false;
  std::string_view text;
  /// From `${NAME:-fallback}`.
  std::optional<std::string_view> fallback;

  bool isLiteral() const { return kind == Kind::Literal; }
  bool isUnquotedLiteral() const { return isLiteral() && !quoted; }
};

struct Token {
  enum class Kind : std::uint8_t {
    Word,
    Arithmetic,        // ((...))
    EndOfCommand,      // ; or a line end
    EndOfCase,         // ;;
    Background,        // &
    And,               // &&
    Or,                // ||
    Pipe,              // |
    OpenBracket,       // (
    CloseBracket,      // )
    InputFile,         // <
    HereDocument,      // << or <<-
    OtherRedirection,  // >, >>, >& and the like
  };

  Kind kind = Kind::Word;
  std::size_t offset = 0;
  /// A whole `((...))`, or a word that is one unquoted literal and so can be a keyword or a name.
  /// It is empty for any other token.
  std::string_view text;
  /// A word has at least one part.
  std::span<const WordPart> parts;

  bool isWord() const { return kind == Kind::Word; }
};

using Tokens = std::span<const Token>;

/// Owns what tokens point to, apart from the script's own text.
struct WordStorage {
  /// The parts of all words, in order.
  std::vector<WordPart> parts;
  /// Texts that are not in the script in one piece, such as `a"b` from `"a\"b"`.
  std::forward_list<std::string> texts;
};

/// Splits a script as bash would, without its comments and here-documents. It reports broken
/// continuation lines and unclosed quotes. The tokens point into `source` and into `storage`, which
/// must be empty.
std::vector<Token> tokenize(const SourcePtr& source, WordStorage& storage, Findings& findings);

}  // namespace moeconf::shell
