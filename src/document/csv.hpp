#pragma once

#include <string_view>
#include <vector>

namespace moeconf {

/// The separator that a spreadsheet used on this line: a tab, a semicolon or a comma. A line with
/// none of them has one cell, and gives a comma.
char csvSeparator(std::string_view line);

/// Removes the first record from `text`, and puts its cells in `cells`, trimmed and without their
/// quotes. The cells point into `text`. A quoted cell may span lines. Doubled quotes stay doubled,
/// because no cell that moeconf reads can hold a quote.
void takeCsvRecord(std::string_view& text, char separator, std::vector<std::string_view>& cells);

}  // namespace moeconf
