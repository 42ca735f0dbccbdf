#pragma once

#include "shell/expander.hpp"

// The tests of a script. One on a file or with a regular expression is never known.
namespace moeconf::shell {

/// `test` and `[`, without the closing bracket.
Truth testWords(ValueSpan words, Assumptions& assumptions, Budget& budget);

/// The tokens between `[[` and `]]`.
Truth testTokens(Tokens tokens, Expander& expander, Assumptions& assumptions, Budget& budget);

/// Whether a text matches a pattern of `case`. Both may have holes.
Truth testPattern(const std::string& text, const std::string& pattern, Assumptions& assumptions,
                  Budget& budget);

/// Whether at least one of two conditions holds.
Truth either(Truth one, Truth other);

}  // namespace moeconf::shell
