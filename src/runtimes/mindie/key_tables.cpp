#include "runtimes/mindie/key_tables.hpp"

#include <deque>
#include <stdexcept>

#include "catalog/catalog.hpp"
#include "catalog/option_table.hpp"

namespace moeconf::mindie {
namespace {

constexpr double kLargestUnsigned = 4294967295;

const OptionTable& optionTable() {
  static const OptionTable kTable(builtInText("runtimes/mindie/options.txt"));
  return kTable;
}

std::logic_error malformed(const OptionRow& row, std::string_view word) {
  return std::logic_error(
      formatted("MindIE's option {} has the unknown word {}", row.name(), word));
}

KeyType typeOf(const OptionRow& row) {
  using Named = std::pair<std::string_view, KeyType>;
  static constexpr std::array kTypes{
      Named{"int", KeyType::Integer},     Named{"text", KeyType::String},
      Named{"bool", KeyType::Bool},       Named{"any", KeyType::Any},
      Named{"map", KeyType::Object},      Named{"maps", KeyType::ObjectList},
      Named{"uint", KeyType::Integer},    Named{"number", KeyType::Number},
      Named{"list", KeyType::List},       Named{"texts", KeyType::StringList},
      Named{"address", KeyType::Address}, Named{"digits", KeyType::IntegerText}};

  const auto* const found = std::ranges::find(kTypes, row.type(), &Named::first);
  if (found == kTypes.end()) {
    throw malformed(row, row.type());
  }
  return found->second;
}

std::optional<Int> integerAttribute(const OptionRow& row, std::string_view name) {
  const std::optional<std::string_view> text = row.attribute(name);
  return text ? parseInteger(*text) : std::nullopt;
}

std::optional<KeyRange> rangeOf(const OptionRow& row) {
  if (row.type() == "uint") {
    return KeyRange{0, kLargestUnsigned};
  }

  const std::optional<Int> least = integerAttribute(row, "min");
  if (!least) {
    return std::nullopt;
  }
  const std::optional<Int> most = integerAttribute(row, "max");
  return KeyRange{static_cast<double>(*least), most ? static_cast<double>(*most) : kLargestInteger};
}

/// `prefix` starts the names of the row's section.
std::optional<KeyCondition> conditionOf(const OptionRow& row, std::string_view prefix) {
  constexpr std::string_view kNegation = "not ";

  std::string_view key = row.condition();
  if (key.empty()) {
    return std::nullopt;
  }
  const bool isNegated = key.starts_with(kNegation);
  key.remove_prefix(isNegated ? kNegation.size() : 0);

  const OptionRows rows = optionTable().named(formatted("{}{}", prefix, key));
  if (rows.empty()) {
    throw malformed(row, key);
  }
  return KeyCondition{
      .key = key, .wanted = !isNegated, .fallback = rows.front().attribute("default") == "true"};
}

void applyAttribute(Key& key, const OptionRow& row, std::string_view name) {
  if (name == "required") {
    key.need = Need::Required;
  } else if (name == "newly-required") {
    key.need = Need::Recent;
  } else if (name == "choices") {
    key.choices = *row.attribute(name);
  } else if (name == "default") {
    key.fallback = integerAttribute(row, name);
  } else if (name == "auto") {
    key.also.automatic = true;
  } else if (name == "quoted") {
    key.also.quoted = true;
  } else if (name == "brackets") {
    key.also.brackets = true;
  } else if (name == "empty") {
    key.also.empty = true;
  } else if (name == "null") {
    key.also.null = true;
  } else if (name == "lenient") {
    key.isLenient = true;
  } else if (name == "status") {
    key.isIgnored = row.attribute(name) == "ignored";
  } else if (!oneOf(name, {"min", "max", "section"})) {
    throw malformed(row, name);
  }
}

Key keyOf(const OptionRow& row, std::string_view prefix) {
  Key key(row.name().substr(prefix.size()), typeOf(row), Need::Optional);
  key.option = &row;
  key.range = rangeOf(row);
  key.condition = conditionOf(row, prefix);
  for (const std::string_view name : row.attributeKeys()) {
    applyAttribute(key, row, name);
  }
  return key;
}

/// One section, with all the sections below it.
class KeyTree {
 public:
  explicit KeyTree(std::string_view prefix) : top_(read(prefix)) {}

  Keys top() const { return top_; }

 private:
  Keys read(std::string_view prefix) {
    const OptionRows rows = optionTable().startingWith(prefix);
    std::vector<Key>& keys = sections_.emplace_back();
    keys.reserve(rows.size());

    for (const OptionRow& row : rows) {
      Key& key = keys.emplace_back(keyOf(row, prefix));
      if (key.type == KeyType::Object || key.type == KeyType::ObjectList) {
        key.children = read(std::string(row.attribute("section").value_or(key.names)) + ".");
      }
    }
    return {keys.data(), keys.size()};
  }

  /// A deque keeps them in their places.
  std::deque<std::vector<Key>> sections_;
  Keys top_;
};

}  // namespace

Keys serverKeys() {
  static const KeyTree kKeys("config.");
  return kKeys.top();
}

Keys modelOptionKeys() {
  static const KeyTree kKeys("llm.");
  return kKeys.top();
}

Keys variableKeys() {
  static const KeyTree kKeys("$");
  return kKeys.top();
}

Keys rankTableKeys() {
  static const KeyTree kKeys("ranktable.");
  return kKeys.top();
}

}  // namespace moeconf::mindie
