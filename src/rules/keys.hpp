#pragma once

#include <array>
#include <span>

#include "catalog/option_table.hpp"
#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// Checks an engine's JSON files against tables of keys, types and ranges. Each runtime and launcher
// keeps its own tables.
namespace moeconf {

enum class KeyType {
  Any,
  Bool,
  BoolOrNull,
  Integer,
  /// An integer inside a string.
  IntegerText,
  Number,
  String,
  Address,
  List,
  StringList,
  Object,
  ObjectList,
};

enum class Need {
  Optional,
  Required,
  /// Needed since the runtime's format change; some earlier releases have run without it.
  Recent,
  /// Needed before the runtime's format change.
  Older,
};

/// The bounds of a number, or of a string's length. Both are inclusive.
struct KeyRange {
  double least = 0;
  double most = 0;
};

/// The largest signed 32-bit integer.
inline constexpr double kLargestInteger = 2147483647;

/// What a key takes beside the values of its type and range.
struct AlsoTakes {
  /// -1, which means "off" or "automatic".
  bool automatic = false;
  /// A boolean or an integer inside a string. The engine converts it, and also `4.0`.
  bool quoted = false;
  /// An IPv6 address in brackets.
  bool brackets = false;
  /// An empty string or list.
  bool empty = false;
  bool null = false;
};

/// The engine tests a value only if a boolean key of the same object has this value.
struct KeyCondition {
  std::string_view key;
  bool wanted = true;
  /// The value of that key if it is missing.
  bool fallback = false;
};

struct Key;

/// A view of a table. It is not a `std::span`, because `Key` holds one and is incomplete here.
struct Keys {
  const Key* first = nullptr;
  std::size_t count = 0;

  constexpr Keys() = default;

  template <std::size_t Size>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Keys(const std::array<Key, Size>& table) : first(table.data()), count(Size) {}

  constexpr Keys(const Key* start, std::size_t size) : first(start), count(size) {}

  constexpr const Key* begin() const { return first; }
  constexpr const Key* end() const;
};

/// One row of a table.
struct Key {
  /// The keys that this row describes, separated by spaces.
  std::string_view names;
  KeyType type;
  Need need;
  /// Only numbers and strings are compared with it.
  std::optional<KeyRange> range;
  /// The values that it may have, separated by spaces or commas. If empty, it may have any.
  std::string_view choices;
  AlsoTakes also;
  /// The keys of an object, or of each object in a list.
  Keys children;
  /// The number that the engine uses if the key is missing, where that can break another rule.
  std::optional<Int> fallback;

  /// Its row in a table of options, which names its releases. Without one, it is in all releases.
  const OptionRow* option = nullptr;
  std::optional<KeyCondition> condition;
  /// The engine starts with a bad value, so that is a warning.
  bool isLenient = false;
  /// The engine checks the value and does not use it. So the key may be a misspelling of another.
  bool isIgnored = false;

  constexpr Key(std::string_view keyNames, KeyType keyType, Need keyNeed)
      : names(keyNames), type(keyType), need(keyNeed) {}

  constexpr Key(std::string_view keyNames, KeyType keyType, Need keyNeed, double least, double most)
      : names(keyNames), type(keyType), need(keyNeed), range(KeyRange{least, most}) {}
};

constexpr const Key* Keys::end() const {
  return first + count;
}

constexpr Key required(std::string_view names, KeyType type) {
  return {names, type, Need::Required};
}

constexpr Key required(std::string_view names, KeyType type, double least, double most) {
  return {names, type, Need::Required, least, most};
}

constexpr Key optional(std::string_view names, KeyType type = KeyType::Any) {
  return {names, type, Need::Optional};
}

constexpr Key optional(std::string_view names, KeyType type, double least, double most) {
  return {names, type, Need::Optional, least, most};
}

constexpr Key choiceOf(std::string_view names, Need need, std::string_view choices) {
  Key key(names, KeyType::String, need);
  key.choices = choices;
  return key;
}

constexpr Key objectOf(std::string_view names, Need need, Keys children,
                       KeyType type = KeyType::Object) {
  Key key(names, type, need);
  key.children = children;
  return key;
}

/// Like `Node::at`, but everything below an `Unknown` value is `Unknown` too.
const Node& lookUp(const Node& tree, std::string_view pointer);

/// Reports what the engine would refuse or silently ignore. Each refused value becomes `Unknown`,
/// so that no other rule uses it. `name` names `object` in messages, and `deployment` gives the
/// runtime's release.
void checkKeys(Node& object, Keys keys, std::string_view name, const Deployment& deployment,
               Findings& findings);
/// The same for a file that tells its own release. An unknown release is checked as the newest,
/// except that keys which only later releases need are in doubt.
void checkKeys(Node& object, Keys keys, std::string_view name, const RuntimeTraits& runtime,
               std::optional<Version> release, Findings& findings);

/// What becomes of a `$` in a value that a deploy script exports.
enum class Dollars { StayText, Expand };

/// As `checkKeys`, for a map of variables that a deploy script turns into `export` lines.
void checkExports(Node& variables, Dollars dollars, Findings& findings);

}  // namespace moeconf
