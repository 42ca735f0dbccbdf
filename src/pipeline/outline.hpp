#pragma once

#include "document/node.hpp"

// What can be made out of a file that does not parse, or cannot be decoded.
namespace moeconf {

/// The file's tree, or else its loose keys.
Node outlineOf(const SourcePtr& source);

/// The top-level keys of a text that does not parse, each with the rest of its line. `hardware`
/// counts at any depth, because a wrong indentation may be the mistake.
Node looseKeysOf(std::string_view text);

/// The start of a file that cannot be decoded. Without its zero bytes, UTF-16 shows its words too.
std::string legibleStartOf(std::string_view bytes);

/// A pasted character, in any encoding, must not hide a word.
std::string asciiPartOf(std::string_view text);

}  // namespace moeconf
