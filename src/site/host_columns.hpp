#pragma once

#include <map>

#include "site/inventory.hpp"

// Chooses what to read of a table's columns, or of the keys of one host in YAML or JSON.
namespace moeconf {

struct Column {
  std::string_view title;
  Origin origin;
  /// The values that are not empty.
  TextParts values;
};

enum class ColumnKind { TableColumn, ObjectKey };

/// What the columns hold. A column is known by its index, which counts from 0.
struct HostColumns {
  /// The columns of a key that has one for each device, by the number in their titles.
  using Numbered = std::map<int, std::size_t>;

  std::map<HostKey, std::size_t> single;
  std::map<HostKey, Numbered> numbered;
  std::vector<std::size_t> passwords;
};

/// Gives each key the column with the best claim to it. It reports titles that are misspelt or
/// repeated, and names the columns that are not read.
HostColumns chooseHostColumns(Inventory& inventory, const std::vector<Column>& columns,
                              ColumnKind kind);

}  // namespace moeconf
