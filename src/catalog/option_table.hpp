#pragma once

#include <span>

#include "deployment/releases.hpp"
#include "document/text.hpp"

// A runtime's options.txt, as docs/option-tables.md describes it. The runtime gives the types and
// the attributes their meaning. All views point into the built-in text.
namespace moeconf {

/// Removes the first line from `text`, and returns it without its end.
std::string_view takeLine(std::string_view& text);
/// The same for the first word. Only a space ends one.
std::string_view takeWord(std::string_view& text);
/// Counting from 0. It is empty if the text has too few.
std::string_view wordAt(int index, std::string_view text);

/// `NAME RELEASES TYPE ATTRIBUTE…`. A part is parsed when it is asked for.
class OptionRow {
 public:
  explicit OptionRow(std::string_view line)
      : name_(line.substr(0, line.find(' '))), rest_(line.substr(name_.size() + 1)) {}

  std::string_view name() const { return name_; }
  Releases releases() const { return Releases(wordAt(0, rest_)); }
  std::string_view type() const { return wordAt(1, rest_); }

  /// What follows `key=`. It is empty for an attribute that is only a word.
  std::optional<std::string_view> attribute(std::string_view key) const;
  bool has(std::string_view key) const { return attribute(key).has_value(); }
  /// Without their values.
  std::vector<std::string_view> attributeKeys() const;
  /// What follows `if`. It is empty if the row has none.
  std::string_view condition() const;

 private:
  std::string_view attributes() const;

  std::string_view name_;
  std::string_view rest_;
};

using OptionRows = std::span<const OptionRow>;

class OptionTable {
 public:
  /// `text` is built in, and so outlives the table. Its rows are sorted.
  explicit OptionTable(std::string_view text);

  OptionRows rows() const { return rows_; }
  /// One row for each form that the option has had.
  OptionRows named(std::string_view name) const;
  OptionRows startingWith(std::string_view prefix) const;

 private:
  std::vector<OptionRow> rows_;
};

}  // namespace moeconf
