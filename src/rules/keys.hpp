#pragma once

#include <span>

#include "deployment/deployment.hpp"
#include "document/findings.hpp"

// Required keys, types and ranges of an engine's JSON files, from tables that each engine keeps.
namespace moeconf {

enum class KeyType {
  Any,
  Bool,
  BoolOrNull,
  /// Also `"true"` and `"false"`.
  LooseBool,
  Integer,
  /// -1, which means "off" or "work it out", or in range.
  IntegerOrAuto,
  /// A number inside a string.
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

struct Key;
struct Keys {
  const Key* first = nullptr;
  std::size_t count = 0;
  constexpr Keys() = default;
  template <std::size_t Size>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Keys(const std::array<Key, Size>& table) : first(table.data()), count(Size) {}
};

struct Key {
  /// Keys that share this rule, separated by spaces.
  std::string_view names;
  KeyType type = KeyType::Any;
  Need need = Need::Optional;
  /// Of a number, or of a string's length. No range if both are 0.
  double least = 0;
  double most = 0;
  /// The values that a string may have, separated by spaces.
  std::string_view choices;
  Keys children;
  /// What the engine takes for a missing number, where that can break another rule.
  std::optional<Int> fallback;
};

inline constexpr double kLargestInteger = 2147483647;

constexpr Key required(std::string_view names, KeyType type, double least = 0, double most = 0) {
  return {names, type, Need::Required, least, most};
}
constexpr Key optional(std::string_view names, KeyType type = KeyType::Any, double least = 0,
                       double most = 0) {
  return {names, type, Need::Optional, least, most};
}
constexpr Key choiceOf(std::string_view names, Need need, std::string_view choices) {
  return {names, KeyType::String, need, 0, 0, choices};
}
constexpr Key objectOf(std::string_view names, Need need, Keys children,
                       KeyType type = KeyType::Object) {
  return {names, type, need, 0, 0, {}, children};
}

constexpr Key withFallback(Key key, Int fallback) {
  key.fallback = fallback;
  return key;
}

/// As `Node::at`, but all that lies below a refused value is `Unknown` too.
const Node& lookUp(const Node& tree, std::string_view pointer);

/// Reports what the engine would refuse or silently ignore, and turns each refused value into
/// `Unknown`, so that no rule builds on it. `name` says what `object` is; `deployment` gives the
/// engine's version.
void checkKeys(Node& object, Keys keys, std::string_view name, const Deployment& deployment,
               Findings& findings);

/// The same for a map of environment variables that a deploy script turns into `export` lines.
void checkExports(Node& variables, bool dollarExpands, Findings& findings);

}  // namespace moeconf
