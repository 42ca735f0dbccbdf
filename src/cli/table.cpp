#include "cli/table.hpp"

#include "document/unicode.hpp"

namespace moeconf::cli {
namespace {

/// A row's last cell is not padded, so it does not widen its column.
std::vector<std::size_t> columnWidths(const Rows& rows) {
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], displayWidth(row[column]));
    }
  }
  return widths;
}

}  // namespace

std::string table(Rows rows, std::string_view indent) {
  constexpr std::size_t kGap = 2;

  for (Strings& row : rows) {
    std::ranges::transform(row, row.begin(), printable);
  }
  const std::vector<std::size_t> widths = columnWidths(rows);

  std::string text;
  for (const Strings& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += row[column];
      if (column + 1 < row.size()) {
        line.append(widths[column] - displayWidth(row[column]) + kGap, ' ');
      }
    }

    while (line.ends_with(' ')) {
      line.pop_back();
    }
    text += line + "\n";
  }
  return text;
}

std::string withCommas(double number) {
  constexpr std::size_t kGroupDigits = 3;
  const std::size_t signLength = number < 0 ? 1 : 0;

  std::string text = formatted("{:.0f}", number);
  std::size_t position = text.size();
  while (position > signLength + kGroupDigits) {
    position -= kGroupDigits;
    text.insert(position, ",");
  }
  return text;
}

std::string withCommas(Int number) {
  return withCommas(static_cast<double>(number));
}

}  // namespace moeconf::cli
