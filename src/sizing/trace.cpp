#include "sizing/trace.hpp"

#include <cmath>

#include "document/csv.hpp"
#include "sizing/histogram.hpp"
#include "sizing/json_line.hpp"
#include "sizing/line_stream.hpp"

namespace moeconf {
namespace {

/// Names for the input and the output length, as `folded` spells them. Earlier ones win: the last
/// may also name a request's text.
constexpr std::array<std::array<std::string_view, 2>, 12> kAliases{
    {{"inputlength", "outputlength"},
     {"contexttokens", "generatedtokens"},
     {"prompttokens", "completiontokens"},
     {"inputtokens", "outputtokens"},
     {"requesttokens", "responsetokens"},
     {"numprefilltokens", "numdecodetokens"},
     {"inputlen", "outputlen"},
     {"promptlength", "completionlength"},
     {"promptlen", "completionlen"},
     {"requestlength", "responselength"},
     {"isl", "osl"},
     {"input", "output"}}};
constexpr std::array<std::string_view, 2> kSides = {"input", "output"};
constexpr const char* kNamesHelp =
    "name the lengths input_length and output_length, prompt_tokens and completion_tokens, or "
    "ContextTokens "
    "and "
    "GeneratedTokens";

/// For the input and the output length, the best-named of the things offered.
template <class Value>
class Choice {
 public:
  std::array<std::optional<Value>, 2> chosen;

  void offer(std::string_view name, Value value) {
    const std::string key = folded(name);
    for (std::size_t side = 0; side < chosen.size(); ++side) {
      for (std::size_t rank = 0; rank < ranks_[side]; ++rank) {
        if (kAliases[rank][side] != key) {
          continue;
        }
        ranks_[side] = rank;
        chosen[side] = value;
      }
    }
  }

 private:
  std::array<std::size_t, 2> ranks_{kAliases.size(), kAliases.size()};
};

using Cells = std::array<std::optional<std::string_view>, 2>;

/// Whether a quoted cell is still open at the end of `line`; `open` says so for the line before.
bool endsInQuotes(std::string_view line, char separator, bool open) {
  bool quotedCell = open;
  bool atStart = !open;
  for (const char c : line) {
    if (atStart) {
      quotedCell = c == '"';
    }
    if (quotedCell && c == '"') {
      open = !open;
    }
    atStart = !open && (c == separator || (atStart && c == ' '));
  }
  return open;
}

class TraceReader {
 public:
  explicit TraceReader(LineStream& lines) : lines_(lines) {}

  std::optional<TraceSummary> read(const std::vector<Int>& limits) {
    if (const auto first = lines_.next()) {
      trim(*first).starts_with('{') ? readJson(*first) : readCsv(*first);
    }
    if (!lines_.failed() && total_.count() == 0) {
      lines_.fail("invalid-value", "the trace holds no requests");
    }
    if (lines_.failed()) {
      return std::nullopt;
    }
    TraceSummary summary{total_.count(), input_.summary(), output_.summary(), total_.summary(), {}};
    for (const Int limit : limits) {
      summary.above[limit] = total_.countAbove(limit);
    }
    return summary;
  }

 private:
  void readJson(std::string_view first) {
    Choice<std::string_view> members;
    const MemberAction offer = [&](std::string_view key, std::string_view value) {
      members.offer(key, value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
    };
    // An OpenAI-style response keeps its counts under `usage`.
    const MemberAction offerWithUsage = [&](std::string_view key, std::string_view value) {
      key == "usage" ? static_cast<void>(scanJsonObject(value, offer)) : offer(key, value);
    };
    for (std::optional line = first; line; line = lines_.next()) {
      members = {};
      if (const auto offset = scanJsonObject(*line, offerWithUsage)) {
        lines_
            .fail("syntax", *offset == line->size()
                                ? "the line ends inside its JSON object"
                                : formatted("not a JSON object from byte {} on", *offset + 1))
            .help("write one whole object on each line, nested at most 64 deep");
      } else {
        add(members.chosen, lines_.lineNumber());
      }
    }
  }

  void readCsv(std::string_view first) {
    if (!findHeader(first)) {
      return;
    }
    const auto isEmpty = [](std::string_view cell) { return cell.empty(); };
    while (const auto line = lines_.next()) {
      const int start = lines_.lineNumber();
      if (!splitRecord(*line) || std::ranges::all_of(cells_, isEmpty)) {
        continue;
      }
      while (cells_.back().empty()) {
        cells_.pop_back();
      }
      // A spreadsheet's closing sum is no request.
      if (oneOf(folded(cells_.front()),
                {"total", "totals", "total:", "grandtotal", "sum", "合计", "总计"})) {
        continue;
      }
      if (cells_.size() > headerCells_) {
        lines_
            .fail("syntax",
                  formatted("the row has {} cells and the header {}", cells_.size(), headerCells_),
                  start)
            .help("put quotes around a cell that holds the separator, such as \"1,234\"");
        return;
      }
      const auto cell = [&](std::size_t column) {
        return column < cells_.size() ? std::optional(cells_[column]) : std::nullopt;
      };
      add({cell(columns_[0]), cell(columns_[1])}, start);
    }
  }

  /// Passes over the titles that a spreadsheet may have above it.
  bool findHeader(std::string_view first) {
    constexpr int kMostTitles = 100;
    const int start = lines_.lineNumber();
    const bool array = trim(first).starts_with('[');
    std::optional line = first;
    for (int titles = 0; line && titles <= kMostTitles; ++titles, line = lines_.next()) {
      std::string_view text = line->substr(0, kLongestRecord);
      separator_ = csvSeparator(text);
      takeCsvRecord(text, separator_, cells_);
      Choice<std::size_t> columns;
      for (std::size_t column = 0; column < cells_.size(); ++column) {
        columns.offer(cells_[column], column);
      }
      if (!columns.chosen[0] || !columns.chosen[1]) {
        continue;
      }
      columns_ = {*columns.chosen[0], *columns.chosen[1]};
      headerCells_ = cells_.size();
      return true;
    }
    if (lines_.failed()) {
      return false;
    }
    lines_
        .fail("syntax",
              "neither JSON Lines nor CSV with a header that names input and output lengths", start)
        .help(array ? "write one object on each line, without the array around them" : kNamesHelp);
    return false;
  }

  /// Reads on while a quoted cell is open.
  bool splitRecord(std::string_view line) {
    const int start = lines_.lineNumber();
    record_ = line;
    bool open = endsInQuotes(line, separator_, false);
    while (open && record_.size() <= kLongestRecord) {
      const auto more = lines_.next();
      if (!more) {
        if (!lines_.failed()) {
          lines_.fail("syntax", "a quote is never closed", start);
        }
        return false;
      }
      record_.append("\n").append(*more);
      open = endsInQuotes(*more, separator_, true);
    }
    if (record_.size() > kLongestRecord) {
      lines_.fail("limit", "the row is longer than the limit of 1 MiB", start)
          .help(open ? "close its quote" : "");
      return false;
    }
    std::string_view text = record_;
    takeCsvRecord(text, separator_, cells_);
    return true;
  }

  std::optional<Int> length(const Cells& cells, std::size_t side, int line) {
    constexpr double kLongest = 1e9;
    const std::string_view text = cells[side].value_or("");
    const std::optional<Int> whole = parseInteger(text);
    const std::optional<double> number = whole ? static_cast<double>(*whole) : parseNumber(text);
    if (text.empty()) {
      lines_.fail("invalid-value", formatted("the request has no {} length", kSides[side]), line)
          .help(kNamesHelp);
    } else if (!number || *number < 0 || *number != std::floor(*number)) {
      lines_.fail(
          "invalid-value",
          formatted("the {} length {} is not a count of tokens", kSides[side], inQuotes(text)),
          line);
    } else if (*number > kLongest) {
      lines_.fail("limit",
                  formatted("the {} length {} is above the limit of a billion", kSides[side],
                            inQuotes(text)),
                  line);
    } else {
      return static_cast<Int>(*number);
    }
    return std::nullopt;
  }

  void add(const Cells& cells, int line) {
    const std::optional<Int> input = length(cells, 0, line);
    const std::optional<Int> output = input ? length(cells, 1, line) : std::nullopt;
    if (output && !(input_.add(*input) && output_.add(*output) && total_.add(*input + *output))) {
      lines_.fail("limit", "the trace has too many different lengths above a million tokens", line);
    }
  }

  static constexpr std::size_t kLongestRecord = kMebibyte;

  LineStream& lines_;
  Histogram input_;
  Histogram output_;
  Histogram total_;
  // CSV only.
  char separator_ = ',';
  std::array<std::size_t, 2> columns_{};
  std::size_t headerCells_ = 0;
  std::string record_;
  std::vector<std::string_view> cells_;
};

}  // namespace

std::optional<TraceSummary> readTrace(const Text& path, const std::vector<Int>& limits,
                                      const Reader& reader, Findings& findings) {
  const auto stream = path ? openFile(reader, *path, path.origin, findings) : nullptr;
  if (!stream) {
    return std::nullopt;
  }
  LineStream lines(*stream, *path, reader, findings);
  return TraceReader(lines).read(limits);
}

}  // namespace moeconf
