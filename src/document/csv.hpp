#pragma once

#include <string_view>
#include <vector>

namespace moeconf {

/// The separator that a spreadsheet used on this line: a tab, a semicolon or a comma; '\0' if it
/// has none.
char csvSeparator(std::string_view line);
/// One record's cells, trimmed and without their quotes. They point into `text`, which is moved
/// past the record; a quoted cell may span lines. Doubled quotes stay doubled: no cell that we read
/// can hold one.
void takeCsvRecord(std::string_view& text, char separator, std::vector<std::string_view>& cells);

}  // namespace moeconf
