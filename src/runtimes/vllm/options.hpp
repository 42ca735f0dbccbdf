#pragma once

#include "catalog/option_table.hpp"
#include "deployment/deployment.hpp"

// vLLM's table of options, and the release that a deployment is judged by. A name is spelt as in
// the table: `--flag`, `--flag.key`, `$VARIABLE` or `-short`.
namespace moeconf {
namespace vllm {

/// docs/option-tables.md explains each.
enum class OptionType {
  Switch,
  Toggle,
  Integer,
  Number,
  Size,
  Length,
  Bool,
  Truth,
  Text,
  Map,
  List,
  Any,
  Alias,
};

/// The table tells nothing of earlier releases.
inline constexpr Version kFirstInTable{0, 11};

const OptionTable& optionTable();

OptionType typeNamed(std::string_view word);
inline OptionType typeOf(const OptionRow& row) {
  return typeNamed(row.type());
}

/// False for a name that the row's releases know only to ignore it or to refuse it.
inline bool isRead(const OptionRow& row) {
  return !row.has("status");
}

struct Release {
  enum class Kind { InTable, Unnamed, Older, Newer };

  Kind kind = Kind::Unnamed;
  /// The release itself, or else the one in the table that stands for it.
  Version judgedAs;

  bool isInTable() const { return kind == Kind::InTable; }
};

Release releaseOf(const Deployment& deployment);

/// From the first to main.
std::vector<Version> releasesInTable(const RuntimeTraits& runtime);

/// Null if the release surely lacks the name.
const OptionRow* rowAt(std::string_view name, Version release);
/// The same, but a release that was not named may be a later one.
const OptionRow* rowFor(std::string_view name, const Release& release);
/// Whether there is such a row, and it `isRead`.
bool isReadBy(std::string_view name, const Release& release);
/// Its form in the last release that reads it, or else in the last that knows it. May be null.
const OptionRow* newestRow(std::string_view name);

std::string flagName(std::string_view flag);
std::string variableName(std::string_view variable);
/// For messages: without the `$` of a variable, and without the flag for Ascend's own keys.
std::string_view spokenName(std::string_view name);

}  // namespace vllm

template <>
inline constexpr std::array<std::string_view, 13> kNames<vllm::OptionType> = {
    "switch", "toggle", "int", "number", "size", "length", "bool",
    "truth",  "text",   "map", "list",   "any",  "alias"};

}  // namespace moeconf
