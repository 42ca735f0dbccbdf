#include "catalog/option_table.hpp"

namespace moeconf {
namespace {

constexpr std::string_view kConditionMark = "if";
/// The releases and the type.
constexpr int kColumns = 2;

std::string_view takeUpTo(char separator, std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string_view afterWords(int count, std::string_view text) {
  for (int i = 0; i < count; ++i) {
    takeWord(text);
  }
  return text;
}

}  // namespace

std::string_view takeLine(std::string_view& text) {
  return takeUpTo('\n', text);
}

std::string_view takeWord(std::string_view& text) {
  return takeUpTo(' ', text);
}

std::string_view wordAt(int index, std::string_view text) {
  std::string_view rest = afterWords(index, text);
  return takeWord(rest);
}

std::string_view OptionRow::attributes() const {
  return afterWords(kColumns, rest_);
}

std::optional<std::string_view> OptionRow::attribute(std::string_view key) const {
  for (std::string_view rest = attributes(); !rest.empty();) {
    const std::string_view word = takeWord(rest);
    if (word == kConditionMark) {
      break;
    }
    if (word.starts_with(key) && (word.size() == key.size() || word[key.size()] == '=')) {
      return word.substr(std::min(key.size() + 1, word.size()));
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> OptionRow::attributeKeys() const {
  std::vector<std::string_view> keys;
  for (std::string_view word : split(attributes(), " ")) {
    if (word == kConditionMark) {
      break;
    }
    keys.push_back(takeUpTo('=', word));
  }
  return keys;
}

std::string_view OptionRow::condition() const {
  std::string_view rest = attributes();
  while (!rest.empty() && takeWord(rest) != kConditionMark) {
  }
  return rest;
}

OptionTable::OptionTable(std::string_view text) {
  constexpr std::size_t kShortRowBytes = 32;

  rows_.reserve(text.size() / kShortRowBytes);
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    if (!line.empty() && !line.starts_with('#')) {
      rows_.emplace_back(line);
    }
  }
}

OptionRows OptionTable::named(std::string_view name) const {
  const auto first = std::ranges::lower_bound(rows_, name, {}, &OptionRow::name);
  const auto isOther = [&](const OptionRow& row) { return row.name() != name; };
  return {first, std::find_if(first, rows_.end(), isOther)};
}

OptionRows OptionTable::startingWith(std::string_view prefix) const {
  const auto first = std::ranges::lower_bound(rows_, prefix, {}, &OptionRow::name);
  const auto startsSo = [&](const OptionRow& row) { return row.name().starts_with(prefix); };
  return {first, std::partition_point(first, rows_.end(), startsSo)};
}

}  // namespace moeconf
