#include "document/csv.hpp"

#include "document/text.hpp"

namespace moeconf {

char csvSeparator(std::string_view line) {
  std::string outsideQuotes;
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    }
    if (!quoted) {
      outsideQuotes += c;
    }
  }
  const auto most = std::ranges::max(std::string_view("\t;,"), {},
                                     [&](char c) { return std::ranges::count(outsideQuotes, c); });
  return holds(outsideQuotes, most) ? most : '\0';
}

void takeCsvRecord(std::string_view& text, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  bool more = true;
  while (more) {
    std::size_t end = 0;
    while (end < text.size() && text[end] == ' ') {
      ++end;
    }
    bool quoted = false;
    const bool opensQuote =
        end < text.size() && text[end] == '"' && text.find('"', end + 1) != std::string_view::npos;
    for (; end < text.size() && (quoted || (text[end] != separator && text[end] != '\n')); ++end) {
      if (opensQuote && text[end] == '"') {
        quoted = !quoted;
      }
    }
    std::string_view cell = trim(text.substr(0, end));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = trim(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
    more = end < text.size() && text[end] == separator;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace moeconf
