#pragma once

#include "shell/budget.hpp"
#include "shell/tokens.hpp"

namespace moeconf::shell {

/// Whether the word has a brace outside quotes.
bool mayExpandBraces(WordParts word);

/// The words that `{a,b}` and `{0..7}` make of one. `texts` gets the numbers that they point to.
std::vector<std::vector<WordPart>> expandBraces(WordParts word,
                                                std::forward_list<std::string>& texts,
                                                Budget& budget);

}  // namespace moeconf::shell
