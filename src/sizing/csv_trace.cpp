#include "sizing/csv_trace.hpp"

#include "document/csv.hpp"
#include "sizing/length_fields.hpp"

namespace moeconf {
namespace {

constexpr std::size_t kLongestRow = kMebibyte;

struct CsvHeader {
  char separator = ',';
  std::size_t columns = 0;
  std::size_t inputColumn = 0;
  std::size_t outputColumn = 0;
};

/// Returns nothing unless the line names both lengths.
std::optional<CsvHeader> parseCsvHeader(std::string_view line) {
  std::string_view text = line.substr(0, kLongestRow);
  const char separator = csvSeparator(text);
  std::vector<std::string_view> titles;
  takeCsvRecord(text, separator, titles);

  LengthFields<std::size_t> columns;
  for (std::size_t column = 0; column < titles.size(); ++column) {
    columns.offer(titles[column], column);
  }

  if (!columns.input() || !columns.output()) {
    return std::nullopt;
  }
  return CsvHeader{.separator = separator,
                   .columns = titles.size(),
                   .inputColumn = *columns.input(),
                   .outputColumn = *columns.output()};
}

/// Skips the title rows that a spreadsheet may have above the header. Returns nothing after an
/// error.
std::optional<CsvHeader> findCsvHeader(std::string_view firstLine, LineStream& lines) {
  constexpr int kMostTitleRows = 100;
  const int firstLineNumber = lines.lineNumber();
  const bool isJsonArray = trim(firstLine).starts_with('[');

  std::optional line = firstLine;
  for (int titleRows = 0; line && titleRows <= kMostTitleRows; ++titleRows) {
    if (const auto header = parseCsvHeader(*line)) {
      return header;
    }
    line = lines.next();
  }

  if (!lines.failed()) {
    lines
        .fail("syntax",
              "neither JSON Lines nor CSV with a header that names input and output lengths",
              firstLineNumber)
        .help(isJsonArray ? "write one object on each line, without the array around them"
                          : kLengthNamesHelp);
  }
  return std::nullopt;
}

enum class CsvQuote { Closed, Open };

/// Whether a quoted cell is open at the end of `line`. A quote counts only in a cell that starts
/// with one, after any spaces.
CsvQuote quoteAfter(std::string_view line, char separator, CsvQuote before) {
  bool isOpen = before == CsvQuote::Open;
  bool cellIsQuoted = isOpen;
  bool atCellStart = !isOpen;

  for (const char c : line) {
    if (atCellStart) {
      cellIsQuoted = c == '"';
    }
    if (cellIsQuoted && c == '"') {
      isOpen = !isOpen;
    }

    const bool isLeadingSpace = atCellStart && c == ' ';
    atCellStart = !isOpen && (c == separator || isLeadingSpace);
  }
  return isOpen ? CsvQuote::Open : CsvQuote::Closed;
}

/// A spreadsheet may end with a row of sums, which is not a request.
bool isSumLabel(std::string_view firstCell) {
  return oneOf(folded(firstCell),
               {"total", "totals", "total:", "grandtotal", "sum", "合计", "总计"});
}

/// Reads the rows below the header. All rows use the same two buffers.
class CsvRowReader {
 public:
  CsvRowReader(LineStream& lines, const CsvHeader& header) : lines_(lines), header_(header) {}

  /// Returns the next request, which is valid until the next call. Returns nothing at the end, and
  /// after an error.
  std::optional<RequestText> nextRequest() {
    while (const auto line = lines_.next()) {
      const int lineNumber = lines_.lineNumber();
      if (!readRow(*line, lineNumber)) {
        return std::nullopt;
      }

      splitRow();
      if (!cells_.empty() && !isSumLabel(cells_.front())) {
        return requestInCells(lineNumber);
      }
    }
    return std::nullopt;
  }

 private:
  /// Adds further lines to the row while a quoted cell is open. Returns false after an error.
  bool readRow(std::string_view firstLine, int lineNumber) {
    row_ = firstLine;
    CsvQuote quote = quoteAfter(firstLine, header_.separator, CsvQuote::Closed);

    while (quote == CsvQuote::Open && row_.size() <= kLongestRow) {
      const auto line = lines_.next();
      if (lines_.failed()) {
        return false;
      }
      if (!line) {
        lines_.fail("syntax", "a quote is never closed", lineNumber);
        return false;
      }

      row_.append("\n").append(*line);
      quote = quoteAfter(*line, header_.separator, quote);
    }

    if (row_.size() > kLongestRow) {
      lines_.fail("limit", "the row is longer than the limit of 1 MiB", lineNumber)
          .help(quote == CsvQuote::Open ? "close its quote" : "");
      return false;
    }
    return true;
  }

  /// Drops the empty cells at the end of the row.
  void splitRow() {
    std::string_view text = row_;
    takeCsvRecord(text, header_.separator, cells_);

    while (!cells_.empty() && cells_.back().empty()) {
      cells_.pop_back();
    }
  }

  std::optional<RequestText> requestInCells(int lineNumber) {
    if (cells_.size() > header_.columns) {
      lines_
          .fail("syntax",
                formatted("the row has {} cells and the header {}", cells_.size(), header_.columns),
                lineNumber)
          .help("put quotes around a cell that holds the separator, such as \"1,234\"");
      return std::nullopt;
    }

    return RequestText{.input = cellAt(header_.inputColumn),
                       .output = cellAt(header_.outputColumn),
                       .lineNumber = lineNumber};
  }

  std::string_view cellAt(std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  LineStream& lines_;
  CsvHeader header_;
  std::string row_;
  /// These point into `row_`.
  std::vector<std::string_view> cells_;
};

}  // namespace

void readCsvTrace(std::string_view firstLine, LineStream& lines, RequestCounter& requests) {
  const std::optional<CsvHeader> header = findCsvHeader(firstLine, lines);
  if (!header) {
    return;
  }

  // Where the comma is the decimal mark, a spreadsheet separates cells by something else.
  if (header->separator != ',') {
    requests.setDigitPoint(DigitPoint::MayGroup);
  }

  CsvRowReader rows(lines, *header);
  while (const auto request = rows.nextRequest()) {
    requests.add(*request);
  }
}

}  // namespace moeconf
