#include "site/host_columns.hpp"

#include "document/unicode.hpp"
#include "site/address.hpp"
#include "site/gbk.hpp"
#include "site/host_titles.hpp"
#include "site/host_values.hpp"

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

bool hasValueFor(HostKey key, const Column& column) {
  return std::ranges::any_of(column.values,
                             [key](std::string_view value) { return suitsHostKey(key, value); });
}

/// A column's claim to a key. The greatest claim wins.
struct Claim {
  /// False if neither the title nor any value shows that the column holds the key.
  bool isCredible = false;
  TitleRank rank = TitleRank::Vague;

  auto operator<=>(const Claim&) const = default;
};

class ColumnChooser {
 public:
  ColumnChooser(Inventory& inventory, const std::vector<Column>& columns, ColumnKind kind)
      : inventory_(inventory), columns_(columns), kind_(kind) {
    for (const Column& column : columns) {
      meanings_.push_back(meaningOfTitle(column.title));
    }
  }

  HostColumns choose() {
    findNumberedAndPasswordColumns();

    // What a vague title or an interface's title means depends on the address's column.
    chooseColumnFor(HostKey::Address);
    for (const std::string_view name : kNames<HostKey>) {
      const HostKey key = *enumNamed<HostKey>(name);
      if (key != HostKey::Address) {
        chooseColumnFor(key);
      }
    }
    checkNumberedColumns();

    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (!isRead(index)) {
        passOver(index);
      }
    }
    return std::move(chosen_);
  }

 private:
  void findNumberedAndPasswordColumns() {
    if (kind_ != ColumnKind::TableColumn) {
      return;
    }

    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const std::string_view title = columns_[index].title;
      if (meanings_[index]) {
        continue;
      }

      if (const auto device = parseNumberedTitle(title)) {
        const auto [first, isNew] = chosen_.numbered[device->key].emplace(device->number, index);
        if (!isNew) {
          reportRepeatedKey(device->key, first->second, index);
        }
      } else if (isPasswordTitle(title)) {
        chosen_.passwords.push_back(index);
      }
    }
  }

  void chooseColumnFor(HostKey key) {
    std::optional<Claim> best;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const std::optional<Claim> claim = claimOf(index, key);
      if (claim > best) {
        best = claim;
        chosen_.single[key] = index;
      } else if (claim && claim->rank == TitleRank::Exact) {
        reportRepeatedKey(key, chosen_.single.at(key), index);
      }
    }

    if (key == HostKey::Address && best) {
      addressRank_ = best->rank;
    }
  }

  std::optional<Claim> claimOf(std::size_t index, HostKey key) const {
    const std::optional<TitleMeaning>& meaning = meanings_[index];
    if (meaning && meaning->rank == TitleRank::Vague) {
      return claimOfVagueTitle(index, key);
    }
    if (!meaning || meaning->key != key) {
      return std::nullopt;
    }
    if (meaning->rank == TitleRank::Exact) {
      return Claim{true, TitleRank::Exact};
    }

    // A host needs an address, so its best column is read even if every value is wrong.
    const bool hasValue = hasValueFor(key, columns_[index]);
    if (key == HostKey::Address) {
      return Claim{hasValue, meaning->rank};
    }
    if (!hasValue || chosen_.numbered.contains(key) || isOnOtherNetwork(meaning->rank)) {
      return std::nullopt;
    }
    return Claim{true, meaning->rank};
  }

  std::optional<Claim> claimOfVagueTitle(std::size_t index, HostKey key) const {
    const Column& column = columns_[index];
    if (key == HostKey::Address) {
      const bool hasAddress = hasValueFor(key, column);
      return Claim{hasAddress, hasAddress ? TitleRank::VagueAboveAddresses : TitleRank::Vague};
    }

    if (key != HostKey::Name || isRead(index) || std::ranges::all_of(column.values, isIpAddress)) {
      return std::nullopt;
    }
    return Claim{true, TitleRank::Vague};
  }

  /// The interface must be the one that has the host's address.
  bool isOnOtherNetwork(TitleRank rank) const {
    if (addressRank_ == TitleRank::Management) {
      return rank == TitleRank::Service;
    }
    return rank == TitleRank::Management;
  }

  void checkNumberedColumns() {
    for (const auto& [key, numbered] : chosen_.numbered) {
      const std::size_t firstColumn = numbered.begin()->second;
      if (chosen_.single.contains(key)) {
        reportRepeatedKey(key, chosen_.single.at(key), firstColumn);
      }
      if (hasGap(numbered)) {
        report("host-devices", firstColumn,
               formatted("the numbered {} columns have a gap", nameOf(key)));
      }
    }
  }

  bool isRead(std::size_t index) const {
    const auto isThisColumn = [index](const auto& choice) { return choice.second == index; };
    const auto hasThisColumn = [&](const auto& choice) {
      return std::ranges::any_of(choice.second, isThisColumn);
    };
    return std::ranges::any_of(chosen_.single, isThisColumn) ||
           std::ranges::any_of(chosen_.numbered, hasThisColumn);
  }

  void passOver(std::size_t index) {
    const Column& column = columns_[index];
    if (column.values.empty()) {
      return;
    }

    if (const auto meant = misspeltKey(index)) {
      report("unknown-key", index, formatted("{} looks like a misspelling", label(index)))
          .help(formatted("did you mean {}?", nameOf(*meant)));
    } else if (mayHoldServiceAddress(index)) {
      inventory_.doubtAddress(label(chosen_.single.at(HostKey::Address)), label(index),
                              column.origin);
    } else {
      inventory_.passOver(label(index), column.origin);
    }
  }

  /// An inventory may have columns for other purposes. So a title is a misspelling only if the key
  /// is missing, and the values would suit it.
  std::optional<HostKey> misspeltKey(std::size_t index) const {
    if (meanings_[index]) {
      return std::nullopt;
    }

    const auto meant = hostKeyNear(columns_[index].title);
    const bool isMissing =
        meant && !chosen_.single.contains(*meant) && !chosen_.numbered.contains(*meant);
    if (!isMissing || !hasValueFor(*meant, columns_[index])) {
      return std::nullopt;
    }
    return meant;
  }

  bool mayHoldServiceAddress(std::size_t index) const {
    const Column& column = columns_[index];
    const bool hasAddresses = std::ranges::any_of(column.values, isIpAddress);
    if (!addressRank_ || !hasAddresses || isTitleOfOtherAddress(column.title)) {
      return false;
    }
    if (column.values == columns_[chosen_.single.at(HostKey::Address)].values) {
      return false;
    }

    const std::optional<TitleMeaning>& meaning = meanings_[index];
    const bool isAddressTitle = meaning && meaning->key == HostKey::Address;
    const bool hasGoodClaim =
        isAddressTitle && (meaning->rank == TitleRank::Service || meaning->rank == addressRank_);
    return hasGoodClaim || addressRank_ == TitleRank::Management;
  }

  std::string label(std::size_t index) const {
    const std::string_view written = columns_[index].title;
    if (kind_ == ColumnKind::ObjectKey) {
      return "key " + inQuotes(written);
    }

    const auto title = isUtf8(written) ? std::string(written) : titleFromGbk(written).value_or("");
    if (title.empty()) {
      return formatted("column {}", index + 1);
    }
    return formatted("column {} ({})", index + 1, inQuotes(title));
  }

  void reportRepeatedKey(HostKey key, std::size_t first, std::size_t second) {
    report("duplicate-key", second,
           formatted("{} and {} both give the {}", label(first), label(second), nameOf(key)))
        .help("give one of them a name that moeconf does not know");
  }

  Finding& report(RuleId rule, std::size_t index, std::string message) {
    return inventory_.report(rule, columns_[index].origin, std::move(message));
  }

  Inventory& inventory_;
  const std::vector<Column>& columns_;
  ColumnKind kind_;
  std::vector<std::optional<TitleMeaning>> meanings_;
  HostColumns chosen_;
  /// Set once the address has a column.
  std::optional<TitleRank> addressRank_;
};

}  // namespace

HostColumns chooseHostColumns(Inventory& inventory, const std::vector<Column>& columns,
                              ColumnKind kind) {
  return ColumnChooser(inventory, columns, kind).choose();
}

}  // namespace moeconf
