#pragma once

#include <optional>
#include <string>
#include <string_view>

// Spreadsheets on Chinese Windows save GBK. An inventory needs only its titles and punctuation.
namespace moeconf {

/// Converts a title to UTF-8. Returns nothing if it holds a character that no known title has.
std::optional<std::string> titleFromGbk(std::string_view title);

/// Replaces the full-width forms of ASCII characters in GBK text, and keeps all else.
std::string gbkAsTyped(std::string_view text);

}  // namespace moeconf
