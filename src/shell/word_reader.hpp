#pragma once

#include "document/character_set.hpp"
#include "shell/cursor.hpp"
#include "shell/tokens.hpp"

namespace moeconf::shell {

/// These start an operator, and so end a word.
inline constexpr CharacterSet kOperatorCharacters(";&|()<>");

/// Reads the word at the cursor, with its quotes, escapes and expansions, and adds its parts to
/// `storage`. Neighbouring literals with the same quoting become one part. The result is valid
/// until more parts are added.
std::span<const WordPart> readWord(Cursor& cursor, WordStorage& storage);

}  // namespace moeconf::shell
