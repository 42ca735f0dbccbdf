#pragma once

#include "document/findings.hpp"

namespace moeconf {

/// A piece of a shell word, before anything is expanded.
struct WordPart {
  enum class Kind {
    Literal,
    Variable,  // `text` is its name.
    Opaque,    // Only running the script would tell; `text` is the source.
  };
  Kind kind = Kind::Literal;
  std::string text;
  bool quoted = false;
  /// From `${NAME:-fallback}`.
  std::optional<std::string> fallback;
};

struct ShellToken {
  enum class Kind { Word, Operator, Arithmetic };
  Kind kind = Kind::Word;
  std::size_t offset = 0;
  /// An operator (a line end is `;`), a whole `((...))`, or a word that is one unquoted literal;
  /// otherwise empty.
  std::string text;
  std::vector<WordPart> parts;
};

/// Splits a script as bash would, and reports broken continuation lines and unclosed quotes.
/// Here-documents and comments are left out.
std::vector<ShellToken> shellTokens(const SourcePtr& source, Findings& findings);

}  // namespace moeconf
