#pragma once

#include <map>

#include "site/inventory.hpp"

namespace moeconf {

/// What the columns of a table hold. A column is known by its index, which counts from 0.
struct HostColumns {
  /// The columns of a key that has one for each device, by the number in their titles.
  using Numbered = std::map<int, std::size_t>;

  std::map<HostKey, std::size_t> single;
  std::map<HostKey, Numbered> numbered;
  std::vector<std::size_t> passwords;
};

/// Reads a header row, and reports titles that are misspelt, repeated or missing.
HostColumns readHostColumns(Inventory& inventory, const TextParts& titles);

}  // namespace moeconf
