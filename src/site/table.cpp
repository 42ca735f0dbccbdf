// An inventory in CSV or TSV with a header row, as people and spreadsheets write them.
#include "document/csv.hpp"
#include "document/json.hpp"
#include "site/address.hpp"
#include "site/ansible_syntax.hpp"
#include "site/host_columns.hpp"
#include "site/host_titles.hpp"
#include "site/inventory_forms.hpp"

namespace moeconf {
namespace {

/// The usual title of a column of row numbers.
constexpr std::string_view kRowNumberTitle = "#";

/// Excel reads and writes a line such as `sep=;` above a table.
std::optional<char> declaredSeparator(std::string_view line) {
  constexpr std::string_view kPrefix = "sep=";

  const std::string text = replaced(lower(line), "\"", "");
  if (!text.starts_with(kPrefix) || text.size() == kPrefix.size()) {
    return std::nullopt;
  }
  return text[kPrefix.size()];
}

TextParts takeRow(std::string_view& text, char separator) {
  TextParts cells;
  takeCsvRecord(text, separator, cells);
  return cells;
}

bool hasTitle(const TextParts& cells, HostKey key) {
  const auto titlesKey = [key](std::string_view cell) { return hostKeyTitled(cell) == key; };
  return std::ranges::any_of(cells, titlesKey);
}

bool isEmptyCell(std::string_view cell) {
  return cell.empty();
}

/// Gathers each column's values, which help to tell what it holds.
std::vector<Column> columnsOf(const Inventory& inventory, const TextParts& titles, TableText rows) {
  std::vector<Column> columns;
  for (const std::string_view title : titles) {
    columns.push_back({.title = title, .origin = inventory.originOf(title)});
  }

  while (!rows.text.empty()) {
    const TextParts cells = takeRow(rows.text, rows.separator);
    if (cells.front().starts_with('#') && titles.front() != kRowNumberTitle) {
      continue;
    }

    for (std::size_t index = 0; index < std::min(cells.size(), titles.size()); ++index) {
      if (!cells[index].empty()) {
        columns[index].values.push_back(cells[index]);
      }
    }
  }
  return columns;
}

class RowReader {
 public:
  RowReader(Inventory& inventory, const TextParts& titles, const HostColumns& columns)
      : inventory_(inventory), titles_(titles), columns_(columns) {}

  void read(const TextParts& cells) {
    if (std::ranges::all_of(cells, isEmptyCell)) {
      return;
    }
    if (startsWithCommentMark(cells)) {
      checkIsOnlyComment(cells);
      return;
    }

    if (checkQuotes(cells) && checkCellCount(cells)) {
      inventory_.add(entryOf(cells), inventory_.originOf(cells.front()));
    }
  }

 private:
  bool startsWithCommentMark(const TextParts& cells) const {
    const bool startsWithRowNumber = titles_.front() == kRowNumberTitle && cells.size() > 1;
    return cells.front().starts_with('#') && !startsWithRowNumber;
  }

  /// No value of a host starts with `#`, but a cell of another column may, such as a password.
  void checkIsOnlyComment(const TextParts& cells) {
    const bool mayBeHost = cells.size() == titles_.size() && !hostKeyTitled(titles_.front());
    if (mayBeHost) {
      reportSyntax(cells.front(), "this row starts with '#', and may be a host or a comment")
          .help("remove the row, or move the address to the first column");
    }
  }

  /// A quoted cell may span lines. But a quote in a password would take in the next rows, so a
  /// password may not. Returns false after an error.
  bool checkQuotes(const TextParts& cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string_view cell = cells[column];
      const bool hasStrayQuote = cell.starts_with('"') && !cell.starts_with("\"\"");
      const bool mustBeOneLine = hasStrayQuote || holds(columns_.passwords, column);
      if (mustBeOneLine && contains(cell, "\n")) {
        reportSyntax(cell, "this quote is not closed on its line");
        return false;
      }
    }
    return true;
  }

  /// Returns false after an error.
  bool checkCellCount(const TextParts& cells) {
    if (fitsHeader(cells)) {
      return true;
    }

    reportSyntax(cells.front(), formatted("this row has {}, but the header has {}",
                                          counted(std::ssize(cells), "cell"), titles_.size()))
        .help("put double quotes around a cell that holds the separator");
    return false;
  }

  bool fitsHeader(const TextParts& cells) const {
    // A password may hold the separator. Any other count could then put a part of it under the
    // wrong title.
    if (!columns_.passwords.empty()) {
      return cells.size() == titles_.size();
    }

    const auto firstUntitled = cells.begin() + std::min(std::ssize(cells), std::ssize(titles_));
    return std::all_of(firstUntitled, cells.end(), isEmptyCell);
  }

  Node entryOf(const TextParts& cells) {
    Node entry = Node::object();
    for (const auto& [key, column] : columns_.single) {
      const std::string_view cell = cellAt(cells, column);
      entry.set(nameOf(key), inventory_.value(key, cell, inventory_.originOf(cell)));
    }

    for (const auto& [key, numbered] : columns_.numbered) {
      std::vector<Text> items;
      for (const auto& [number, column] : numbered) {
        const std::string_view cell = cellAt(cells, column);
        items.emplace_back(std::string(cell), inventory_.originOf(cell));
      }
      entry.set(nameOf(key), inventory_.list(key, items));
    }
    return entry;
  }

  /// A cell that a short row lacks is empty, and an error about it points at the row's start.
  static std::string_view cellAt(const TextParts& cells, std::size_t column) {
    if (column >= cells.size()) {
      return cells.front().substr(0, 0);
    }
    return cells[column];
  }

  Finding& reportSyntax(std::string_view cell, std::string message) {
    return inventory_.report("syntax", inventory_.originOf(cell), std::move(message));
  }

  Inventory& inventory_;
  const TextParts& titles_;
  const HostColumns& columns_;
};

}  // namespace

// The header is the first row that has a title for the address. If there is none, it is the first
// row that has a title for the name. The rows above it are headings of the sheet.
std::optional<TableText> findTable(std::string_view text) {
  // A line of JSON may be a word in quotes and a comma, which looks like a header.
  if (looksLikeJson(text) && trim(text).starts_with('{')) {
    return std::nullopt;
  }

  std::optional<TableText> withNameOnly;
  std::optional<char> declared;

  for (const std::string_view line : split(text.substr(0, kMaxHeaderOffset), "\n")) {
    const bool isAnsible = ansible::isSectionHeader(trim(line)) && !contains(line, " ");
    if (isAnsible) {
      break;
    }
    if (const auto separator = declaredSeparator(line)) {
      declared = separator;
      continue;
    }

    const auto offset = static_cast<std::size_t>(line.data() - text.data());
    const TableText table{text.substr(offset), declared.value_or(csvSeparator(line))};
    std::string_view row = line;
    const TextParts cells = takeRow(row, table.separator);

    const bool isHashComment = cells.front().starts_with('#') && cells.front() != kRowNumberTitle;
    if (isHashComment || line.starts_with("; ")) {
      continue;
    }
    const bool isHostRow = std::ranges::any_of(cells, isIpAddress);
    if (isHostRow) {
      break;
    }
    if (hasTitle(cells, HostKey::Address)) {
      return table;
    }

    const bool isYamlItem = cells.front().starts_with('-');
    if (!withNameOnly && !isYamlItem && hasTitle(cells, HostKey::Name)) {
      withNameOnly = table;
    }
  }
  return withNameOnly;
}

bool showsHostTable(TableText table) {
  // A log may have a column of addresses too, among many that say nothing about a host.
  const TextParts titles = takeRow(table.text, table.separator);
  const auto isKnown = [](std::string_view title) { return hostKeyTitled(title).has_value(); };
  const auto knownCount = std::ranges::count_if(titles, isKnown);
  if (knownCount < 2 && titles.size() > 2) {
    return false;
  }

  const TextParts words = split(table.text.substr(0, kMaxHeaderOffset), ",;\t\n\" ");
  return std::ranges::any_of(words, isIpAddress);
}

void readTable(Inventory& inventory, TableText table) {
  const TextParts titles = takeRow(table.text, table.separator);
  if (titles.size() > kMaxColumns) {
    inventory.report("limit", inventory.originOf(titles.front()),
                     formatted("more than the limit of {} columns", kMaxColumns));
    return;
  }

  const HostColumns columns =
      chooseHostColumns(inventory, columnsOf(inventory, titles, table), ColumnKind::TableColumn);
  if (inventory.failed()) {
    return;
  }
  if (!columns.single.contains(HostKey::Address)) {
    inventory
        .report("host-address", inventory.originOf(titles.front()),
                "this table has no address column")
        .help("title it address or ip");
    return;
  }

  RowReader rows(inventory, titles, columns);
  while (!table.text.empty() && !inventory.shouldStop()) {
    rows.read(takeRow(table.text, table.separator));
  }
}

}  // namespace moeconf
