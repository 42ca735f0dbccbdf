#pragma once

#include "document/character_set.hpp"
#include "shell/cursor.hpp"
#include "shell/tokens.hpp"

namespace moeconf::shell {

/// These start an operator, and so end a word.
inline constexpr CharacterSet kOperatorCharacters(";&|()<>");

/// Reads the word at the cursor, with its quotes, escapes and expansions, and adds its parts to
/// `storage`. The result is valid until more parts are added.
WordParts readWord(Cursor& cursor, WordStorage& storage);

/// Where a text stands that is read as a whole.
enum class Quoting {
  /// As the `word` of `${NAME:-word}`.
  None,
  /// The same between double quotes, or an arithmetic expression.
  Double,
  HereDocument,
};

/// The same for all the cursor's text, in which spaces and operators are ordinary characters.
WordParts readText(Cursor& cursor, Quoting quoting, WordStorage& storage);

}  // namespace moeconf::shell
