#include "document/csv.hpp"

#include <algorithm>

#include "document/text.hpp"

namespace moeconf {
namespace {

std::size_t countOutsideQuotes(std::string_view line, char wanted) {
  std::size_t count = 0;
  bool inQuotedText = false;
  for (const char c : line) {
    if (c == '"') {
      inQuotedText = !inQuotedText;
    } else if (c == wanted && !inQuotedText) {
      ++count;
    }
  }
  return count;
}

/// A quote counts only at the start of a cell, and only if another one follows.
bool startsQuotedCell(std::string_view text) {
  return text.starts_with('"') && text.find('"', 1) != std::string_view::npos;
}

std::size_t firstCellLength(std::string_view text, char separator) {
  const std::size_t start = std::min(text.find_first_not_of(' '), text.size());
  const bool isQuotedCell = startsQuotedCell(text.substr(start));

  bool inQuotedText = false;
  for (std::size_t length = start; length < text.size(); ++length) {
    const char c = text[length];
    if (!inQuotedText && (c == separator || c == '\n')) {
      return length;
    }
    if (isQuotedCell && c == '"') {
      inQuotedText = !inQuotedText;
    }
  }
  return text.size();
}

std::string_view cellContent(std::string_view cell) {
  cell = trim(cell);
  const bool isQuoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  if (!isQuoted) {
    return cell;
  }
  cell.remove_prefix(1);
  cell.remove_suffix(1);
  return trim(cell);
}

}  // namespace

char csvSeparator(std::string_view line) {
  // Of two that are equally frequent, the earlier one wins.
  constexpr std::string_view kSeparators = "\t;,";

  const auto countOf = [&](char separator) { return countOutsideQuotes(line, separator); };
  const char mostFrequent = std::ranges::max(kSeparators, std::less(), countOf);
  return countOf(mostFrequent) > 0 ? mostFrequent : ',';
}

void takeCsvRecord(std::string_view& text, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  bool moreCells = true;
  while (moreCells) {
    const std::size_t length = firstCellLength(text, separator);
    cells.push_back(cellContent(text.substr(0, length)));
    text.remove_prefix(length);

    moreCells = text.starts_with(separator);
    if (!text.empty()) {
      text.remove_prefix(1);
    }
  }
}

}  // namespace moeconf
