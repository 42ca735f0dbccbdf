#pragma once

#include "shell/cursor.hpp"
#include "shell/tokens.hpp"

namespace moeconf::shell {

/// True for a character that starts an operator, and so ends a word.
constexpr bool isOperatorCharacter(char c) {
  return c == ';' || c == '&' || c == '|' || c == '(' || c == ')' || c == '<' || c == '>';
}

/// Reads the word at the cursor, with its quotes, escapes and expansions, and adds its parts to
/// `storage`. Neighbouring literals with the same quoting become one part. The result is valid
/// until more parts are added.
std::span<const WordPart> readWord(Cursor& cursor, WordStorage& storage);

}  // namespace moeconf::shell
