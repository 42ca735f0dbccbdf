#pragma once

#include "shell/budget.hpp"

// What `case`, `[[ == ]]` and the `${...}` forms do with a pattern. The texts have no holes.
namespace moeconf::shell {

bool matchesPattern(std::string_view text, const std::string& pattern, Budget& budget);

/// `sign` is `#`, `##`, `%` or `%%`.
std::string withoutMatch(std::string_view text, std::string_view sign, const std::string& pattern,
                         Budget& budget);

/// `sign` is `/`, `//`, `/#` or `/%`.
std::string withReplacement(std::string_view text, std::string_view sign,
                            const std::string& pattern, std::string_view replacement,
                            Budget& budget);

}  // namespace moeconf::shell
