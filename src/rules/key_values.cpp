#include "rules/key_values.hpp"

#include "rules/rules.hpp"
#include "site/hosts.hpp"

namespace moeconf {
namespace {

// placeholder

/// A key that takes any string is left to the rules that know what the string means.
bool keyPlaceholder(const Node& value, KeyType type, bool inDoubt, Findings& findings) {
  const bool takesNumberOrAddress =
      type == KeyType::Address || type == KeyType::IntegerText || type == KeyType::Integer;
  return takesNumberOrAddress && value.isString() &&
         reportPlaceholder(Text(value), value.key(), inDoubt, findings);
}

// key-type

bool isAddress(std::string_view text, const Key& key) {
  return canonicalAddress(key.also.brackets ? withoutBrackets(text) : text).has_value();
}

bool hasKeyType(const Node& value, const Key& key) {
  const bool isBoolean = value.boolean().has_value();
  switch (key.type) {
    case KeyType::Any:
      return true;
    case KeyType::Bool:
      return isBoolean;
    case KeyType::BoolOrNull:
      return isBoolean || value.isNull();
    case KeyType::Integer:
      return value.integer().has_value();
    case KeyType::IntegerText:
      return value.isString() && allDigits(value.text());
    case KeyType::Number:
      return value.number().has_value();
    case KeyType::String:
      return value.isString();
    case KeyType::Address:
      return value.isString() && isAddress(value.text(), key);
    case KeyType::List:
    case KeyType::StringList:
      return value.isArray();
    case KeyType::Object:
      return value.isObject();
    case KeyType::ObjectList:
      return value.isArray() && (value.size() > 0 || key.also.empty);
  }
  return true;
}

std::string_view keyTypeText(KeyType type) {
  switch (type) {
    case KeyType::Any:
      break;
    case KeyType::Bool:
      return "true or false";
    case KeyType::BoolOrNull:
      return "true, false or null";
    case KeyType::Integer:
      return "a whole number";
    case KeyType::IntegerText:
      return "a whole number in double quotes";
    case KeyType::Number:
      return "a number";
    case KeyType::String:
      return "text in double quotes";
    case KeyType::Address:
      return "an IP address";
    case KeyType::List:
      return "a list";
    case KeyType::StringList:
      return "a list of strings";
    case KeyType::Object:
      return "an object";
    case KeyType::ObjectList:
      return "a list of one or more objects";
  }
  return "any value";
}

/// Empty unless adding or removing quotes would give the value the right type.
std::string quotingHelp(const Node& value, const Key& key) {
  if (!value.isScalar()) {
    return {};
  }

  const Node requoted = value.isString() ? Node::plain(value.text(), {}) : Node(value.text());
  const bool isYamlOnlyBoolean =
      requoted.boolean().has_value() && !oneOf(value.text(), {"true", "false"});
  if (!hasKeyType(requoted, key) || isYamlOnlyBoolean) {
    return {};
  }
  return value.isString() ? "remove the quotes" : "put it in double quotes";
}

/// Returns whether it reported the value.
bool keyType(const Node& value, const Key& key, bool inDoubt, Findings& findings) {
  if (hasKeyType(value, key)) {
    return false;
  }

  const bool isEmptyList = value.isArray() && value.size() == 0;
  const std::string found = isEmptyList ? "an empty list" : shown(value);
  findings
      .add("key-type", {value},
           formatted("{} must be {}, not {}", value.key(), keyTypeText(key.type), found))
      .warningIf(inDoubt)
      .help(quotingHelp(value, key));
  return true;
}

// key-range

/// The value that means "off" or "automatic".
constexpr Int kAutomaticValue = -1;

enum class RangePosition { Below, Inside, Above };

RangePosition positionInRange(double amount, KeyRange range) {
  if (amount < range.least) {
    return RangePosition::Below;
  }
  return amount <= range.most ? RangePosition::Inside : RangePosition::Above;
}

/// The value must have the right type.
RangePosition positionInRange(const Node& value, KeyType type, KeyRange range) {
  if (type == KeyType::IntegerText) {
    const std::optional<double> number = parseNumber(value.text());
    return number ? positionInRange(*number, range) : RangePosition::Below;
  }
  if (type == KeyType::String) {
    return positionInRange(static_cast<double>(value.text().size()), range);
  }

  const std::optional<double> number = value.number();
  return number ? positionInRange(*number, range) : RangePosition::Inside;
}

/// If the value is outside the key's range, describes that range.
std::optional<std::string> missedRange(const Node& value, const Key& key) {
  if (!key.range || (key.also.automatic && value.integer() == kAutomaticValue)) {
    return std::nullopt;
  }

  const KeyRange range = *key.range;
  const RangePosition position = positionInRange(value, key.type, range);
  if (position == RangePosition::Inside) {
    return std::nullopt;
  }

  const bool onlyLeastMatters = position == RangePosition::Below && range.most >= kLargestInteger;
  const std::string bounds = onlyLeastMatters
                                 ? formatted("at least {:.10g}", range.least)
                                 : formatted("from {:.10g} to {:.10g}", range.least, range.most);
  if (key.also.automatic) {
    return formatted("{}, or {}", kAutomaticValue, bounds);
  }
  if (key.type == KeyType::String) {
    return bounds + " characters long";
  }
  return bounds;
}

/// If the value is not one of the key's choices, lists them.
std::optional<std::string> missedChoices(const Node& value, const Key& key) {
  const std::vector<std::string_view> choices = split(key.choices, " ,");
  if (holds(choices, value.text()) || (key.also.empty && value.text().empty())) {
    return std::nullopt;
  }

  Strings allowed(choices.begin(), choices.end());
  if (key.also.empty) {
    allowed.emplace_back("empty");
  }
  return listed(allowed);
}

/// Returns whether it reported the value.
bool keyRange(const Node& value, const Key& key, bool inDoubt, Findings& findings) {
  const std::optional<std::string> allowed =
      key.choices.empty() ? missedRange(value, key) : missedChoices(value, key);
  if (!allowed) {
    return false;
  }

  findings
      .add("key-range", {value},
           formatted("{} must be {}, not {}", value.key(), *allowed, shown(value)))
      .warningIf(inDoubt);
  return true;
}

}  // namespace

bool checkKeyValue(const Node& value, const Key& key, bool inDoubt, Findings& findings) {
  const bool reported = keyPlaceholder(value, key.type, inDoubt, findings) ||
                        keyType(value, key, inDoubt, findings) ||
                        keyRange(value, key, inDoubt, findings);
  return !reported;
}

void unquote(Node& value, KeyType type) {
  if (type == KeyType::Bool) {
    if (value.isString() && oneOf(lower(value.text()), {"true", "false"})) {
      value.become({lower(value.text()) == "true", value.origin});
    }
    return;
  }
  if (type != KeyType::Integer || value.integer()) {
    return;
  }

  std::string_view text = value.text();
  if (!value.isString() && text.ends_with(".0")) {
    text.remove_suffix(2);
  }
  const std::optional<Int> number = parseInteger(text);
  if (number && std::to_string(*number) == text) {
    value.become({*number, value.origin});
  }
}

std::string_view withoutBrackets(std::string_view address) {
  const bool isBracketed =
      address.starts_with('[') && address.ends_with(']') && contains(address, ":");
  return isBracketed ? address.substr(1, address.size() - 2) : address;
}

void markRefused(Node& value) {
  value.become(Node(Node::Kind::Unknown, value.origin));
}

}  // namespace moeconf
