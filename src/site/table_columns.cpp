#include "site/table_columns.hpp"

namespace moeconf {
namespace {

/// A title such as `device_ip_0`, `NPU3 IP` or `address_7`.
struct NumberedTitle {
  HostKey key;
  int number;
};

std::optional<NumberedTitle> parseNumberedTitle(std::string_view title) {
  // No host has a hundred devices.
  constexpr std::ptrdiff_t kMostDigits = 2;

  std::string stem = normalTitle(title);
  const auto digitsBegin = std::ranges::find_if(stem, isDigit);
  const auto digitsEnd = std::find_if_not(digitsBegin, stem.end(), isDigit);
  if (digitsBegin == digitsEnd || digitsEnd - digitsBegin > kMostDigits) {
    return std::nullopt;
  }
  const int number = std::stoi(std::string(digitsBegin, digitsEnd));
  stem.erase(digitsBegin, digitsEnd);

  if (oneOf(stem, {"address", "device", "npu"})) {
    return NumberedTitle{HostKey::DeviceIps, number};
  }
  const auto key = hostKeyTitled(stem);
  if (!key || !isPerDevice(*key)) {
    return std::nullopt;
  }
  return NumberedTitle{*key, number};
}

/// People count devices from 0 or from 1.
bool hasGap(const HostColumns::Numbered& columns) {
  const int lowest = columns.begin()->first;
  const int highest = columns.rbegin()->first;
  return lowest > 1 || highest - lowest + 1 != std::ssize(columns);
}

class HeaderReader {
 public:
  HeaderReader(Inventory& inventory, const TextParts& titles)
      : inventory_(inventory), titles_(titles) {}

  HostColumns read() {
    for (std::size_t column = 0; column < titles_.size(); ++column) {
      readTitle(column);
    }

    // These steps depend on which keys the clear titles have taken.
    checkUnknownTitles();
    assignVagueTitles();
    checkAddressColumn();
    checkNumberedColumns();
    return std::move(columns_);
  }

 private:
  void readTitle(std::size_t column) {
    const std::string_view title = titles_[column];
    if (isVagueTitle(title)) {
      vagueColumns_.push_back(column);
      return;
    }

    if (const auto key = hostKeyTitled(title)) {
      const auto [first, isNew] = columns_.single.emplace(*key, column);
      if (!isNew) {
        reportRepeatedKey(*key, first->second, column);
      }
      return;
    }

    if (const auto device = parseNumberedTitle(title)) {
      const auto [first, isNew] = columns_.numbered[device->key].emplace(device->number, column);
      if (!isNew) {
        reportRepeatedKey(device->key, first->second, column);
      }
      return;
    }

    unknownColumns_.push_back(column);
    if (isPasswordTitle(title)) {
      columns_.passwords.push_back(column);
    }
  }

  /// A table may have columns for other purposes. Only a title close to a missing key is an error.
  void checkUnknownTitles() {
    for (const std::size_t column : unknownColumns_) {
      const auto meant = hostKeyNear(titles_[column]);
      if (!meant || columns_.single.contains(*meant) || columns_.numbered.contains(*meant)) {
        continue;
      }
      report("unknown-key", column,
             formatted("the title of column {} looks like a misspelling", column + 1))
          .help(formatted("did you mean {}?", nameOf(*meant)));
    }
  }

  void assignVagueTitles() {
    for (const std::size_t column : vagueColumns_) {
      if (columns_.single.contains(HostKey::Address)) {
        columns_.single.emplace(HostKey::Name, column);
      } else {
        columns_.single.emplace(HostKey::Address, column);
      }
    }
  }

  void checkAddressColumn() {
    // After an error in the header, that error is the likely cause.
    if (columns_.single.contains(HostKey::Address) || inventory_.failed()) {
      return;
    }
    report("host-address", 0, "this table has no address column").help("title it address or ip");
  }

  void checkNumberedColumns() {
    for (const auto& [key, numbered] : columns_.numbered) {
      const std::size_t firstColumn = numbered.begin()->second;
      if (columns_.single.contains(key)) {
        reportRepeatedKey(key, columns_.single.at(key), firstColumn);
      }
      if (hasGap(numbered)) {
        report("host-devices", firstColumn,
               formatted("the numbered {} columns have a gap", nameOf(key)));
      }
    }
  }

  void reportRepeatedKey(HostKey key, std::size_t first, std::size_t second) {
    report("duplicate-key", second,
           formatted("columns {} and {} both give the {}", first + 1, second + 1, nameOf(key)))
        .help("give one of them a title that moeconf does not know");
  }

  Finding& report(RuleId rule, std::size_t column, std::string message) {
    return inventory_.report(rule, inventory_.originOf(titles_[column]), std::move(message));
  }

  Inventory& inventory_;
  const TextParts& titles_;
  HostColumns columns_;
  std::vector<std::size_t> vagueColumns_;
  std::vector<std::size_t> unknownColumns_;
};

}  // namespace

HostColumns readHostColumns(Inventory& inventory, const TextParts& titles) {
  return HeaderReader(inventory, titles).read();
}

}  // namespace moeconf
