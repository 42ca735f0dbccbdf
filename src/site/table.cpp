// CSV and TSV with a header row, as people and spreadsheets write them.
#include <map>

#include "document/csv.hpp"
#include "site/inventory.hpp"

namespace moeconf {
namespace {

struct Header {
  /// The text from the header row on.
  std::string_view text;
  char separator = ',';
};

/// The first row that titles an address; failing that, a name. Rows above it are titles of the
/// sheet.
std::optional<Header> findHeader(std::string_view text) {
  std::optional<Header> fallback;
  char declared = '\0';
  Parts cells;
  for (const std::string_view line : split(text.substr(0, kHeaderReach), "\n")) {
    if (isAnsibleSection(trim(line)) && !contains(line, " ")) {
      break;
    }
    if (const std::string hint = replaced(lower(line), "\"", "");
        hint.starts_with("sep=") && hint.size() > 4) {
      declared = hint[4];
      continue;
    }
    const char found = declared != '\0' ? declared : csvSeparator(line);
    const Header header{text.substr(static_cast<std::size_t>(line.data() - text.data())),
                        found != '\0' ? found : ','};
    std::string_view record = line;
    takeCsvRecord(record, header.separator, cells);
    // A lone `#` titles a column of row numbers.
    if ((cells[0].starts_with('#') && cells[0] != "#") || line.starts_with("; ")) {
      continue;
    }
    if (std::ranges::any_of(cells, [](auto cell) { return canonicalAddress(cell).has_value(); })) {
      break;
    }
    const auto titles = [&](HostKey key) {
      return std::ranges::any_of(cells, [&](auto cell) { return hostKeyTitled(cell) == key; });
    };
    if (titles(HostKey::Address)) {
      return header;
    }
    if (!fallback && titles(HostKey::Name) && !cells[0].starts_with('-')) {
      fallback = header;
    }
  }
  return fallback;
}

/// The key and number of a title such as `device_ip_0`, `NPU3 IP` or `address_7`.
std::optional<std::pair<HostKey, int>> numberedTitle(std::string_view title) {
  std::string stem = plainTitle(title);
  const auto first = std::ranges::find_if(stem, isDigit);
  const auto last = std::find_if_not(first, stem.end(), isDigit);
  if (first == last || last - first > 2) {
    return std::nullopt;
  }
  const int number = std::stoi(std::string(first, last));
  stem.erase(first, last);
  const auto key =
      oneOf(stem, {"address", "device", "npu"}) ? HostKey::DeviceIps : hostKeyTitled(stem);
  if (key != HostKey::DeviceIps && key != HostKey::SuperDeviceIds) {
    return std::nullopt;
  }
  return std::pair(*key, number);
}

class TableReader {
 public:
  explicit TableReader(Inventory& inventory) : inventory_(inventory) {}

  void read(Header header) {
    constexpr std::size_t kMostColumns = 1024;
    takeCsvRecord(header.text, header.separator, titles_);
    if (titles_.size() > kMostColumns) {
      report("limit", titles_[0], formatted("more than the limit of {} columns", kMostColumns));
      return;
    }
    readTitles();
    if (inventory_.failed()) {
      return;
    }
    Parts cells;
    while (!header.text.empty() && !inventory_.hopeless()) {
      takeCsvRecord(header.text, header.separator, cells);
      const bool blank = std::ranges::all_of(cells, &std::string_view::empty);
      if (!blank && !isComment(cells) && linesUp(cells)) {
        readRow(cells);
      }
    }
  }

 private:
  Finding& report(RuleId rule, std::string_view cell, std::string message) {
    return inventory_.findings().add(rule, {inventory_.at(cell)}, std::move(message));
  }

  void repeated(HostKey key, std::size_t first, std::size_t second) {
    report("duplicate-key", titles_[second],
           formatted("columns {} and {} both give the {}", first + 1, second + 1, nameOf(key)))
        .help("give one of them a title that moeconf does not know");
  }

  void readTitles() {
    std::vector<std::size_t> vague;
    std::vector<std::size_t> unknown;
    for (std::size_t column = 0; column < titles_.size(); ++column) {
      const std::string_view title = titles_[column];
      if (isVagueTitle(title)) {
        vague.push_back(column);
      } else if (const auto key = hostKeyTitled(title)) {
        if (!columns_.emplace(*key, column).second) {
          repeated(*key, columns_[*key], column);
        }
      } else if (const auto device = numberedTitle(title)) {
        auto& columns = deviceColumns_[device->first];
        if (!columns.emplace(device->second, column).second) {
          repeated(device->first, columns[device->second], column);
        }
      } else {
        unknown.push_back(column);
        if (isSecretTitle(title)) {
          secretColumns_.push_back(column);
        }
      }
    }
    for (const std::size_t column : unknown) {
      const auto key = hostKeyNear(titles_[column]);
      if (!key || columns_.contains(*key) || deviceColumns_.contains(*key)) {
        continue;
      }
      report("unknown-key", titles_[column],
             formatted("the title of column {} looks like a misspelling", column + 1))
          .help(formatted("did you mean {}?", nameOf(*key)));
    }
    for (const std::size_t column : vague) {
      columns_.emplace(columns_.contains(HostKey::Address) ? HostKey::Name : HostKey::Address,
                       column);
    }
    if (!columns_.contains(HostKey::Address) && !inventory_.failed()) {
      report("host-address", titles_[0], "this table has no address column")
          .help("title it address or ip");
    }
    for (const auto& [key, columns] : deviceColumns_) {
      const auto [lowest, column] = *columns.begin();
      if (columns_.contains(key)) {
        repeated(key, columns_[key], column);
      }
      if (lowest > 1 || columns.rbegin()->first - lowest + 1 != std::ssize(columns)) {
        report("host-devices", titles_[column],
               formatted("the numbered {} columns have a gap", nameOf(key)));
      }
    }
  }

  /// No value of ours starts with `#`, but a row number or a password may.
  bool isComment(const Parts& cells) {
    if (!cells[0].starts_with('#') || (titles_[0] == "#" && cells.size() > 1)) {
      return false;
    }
    if (cells.size() == titles_.size() && !hostKeyTitled(titles_[0])) {
      report("syntax", cells[0], "this row starts with '#', and may be a host or a comment")
          .help("remove the row, or move the address to the first column");
    }
    return true;
  }

  /// Whether each cell is under its title. Beside passwords, which may hold separators and quotes,
  /// any doubt counts.
  bool linesUp(const Parts& cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string_view cell = cells[column];
      const bool strayQuote = cell.starts_with('"') && !cell.starts_with("\"\"");
      if (contains(cell, "\n") && (strayQuote || holds(secretColumns_, column))) {
        report("syntax", cell, "this quote is not closed on its line");
        return false;
      }
    }
    const auto beyond = cells.begin() + std::min(std::ssize(cells), std::ssize(titles_));
    const bool fits = secretColumns_.empty()
                          ? std::all_of(beyond, cells.end(), [](auto cell) { return cell.empty(); })
                          : cells.size() == titles_.size();
    if (!fits) {
      report("syntax", cells[0],
             formatted("this row has {}, but the header has {}", counted(std::ssize(cells), "cell"),
                       titles_.size()))
          .help("put double quotes around a cell that holds the separator");
    }
    return fits;
  }

  void readRow(const Parts& cells) {
    const auto cell = [&](std::size_t column) {
      return column < cells.size() ? cells[column] : cells[0].substr(0, 0);
    };
    Node entry = Node::object();
    for (const auto& [key, column] : columns_) {
      entry.set(nameOf(key), inventory_.value(key, cell(column), inventory_.at(cell(column))));
    }
    for (const auto& [key, columns] : deviceColumns_) {
      std::vector<Text> items;
      for (const auto& [device, column] : columns) {
        items.emplace_back(std::string(cell(column)), inventory_.at(cell(column)));
      }
      entry.set(nameOf(key), inventory_.list(key, items));
    }
    inventory_.add(std::move(entry), inventory_.at(cells[0]));
  }

  Inventory& inventory_;
  Parts titles_;
  std::map<HostKey, std::size_t> columns_;
  std::map<HostKey, std::map<int, std::size_t>> deviceColumns_;
  std::vector<std::size_t> secretColumns_;
};

}  // namespace

bool readTable(Inventory& inventory) {
  const auto header = findHeader(inventory.text());
  if (header) {
    TableReader(inventory).read(*header);
  }
  return header.has_value();
}

}  // namespace moeconf
