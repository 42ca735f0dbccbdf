#pragma once

#include "runtimes/vllm/options.hpp"

namespace moeconf::vllm {

/// The value of an option, a fact or an expression, as the engine's Python code would see it.
struct Setting {
  enum class Kind { Unknown, Null, Bool, Number, Text, Container };

  Kind kind = Kind::Unknown;
  /// Also 0 or 1 for a `Bool`, and the size of a `Container`.
  double number = 0;
  std::string text;
  /// Where the value was given, and under which name. Null for a default or a result.
  const Node* source = nullptr;
  std::string_view name;

  static Setting null() { return {.kind = Kind::Null}; }
  static Setting ofBool(bool value) { return {.kind = Kind::Bool, .number = value ? 1.0 : 0.0}; }
  static Setting ofNumber(double value) { return {.kind = Kind::Number, .number = value}; }
  static Setting ofText(std::string_view value) {
    return {.kind = Kind::Text, .text = std::string(value)};
  }
  /// It is unknown if the value does not suit the type. Its `source` is not set.
  static Setting of(const Node& value, OptionType type);

  bool isKnown() const { return kind != Kind::Unknown; }
  bool isNumeric() const { return kind == Kind::Number || kind == Kind::Bool; }
  /// Both are false for a value that is unknown.
  bool isOn() const { return number != 0 || !text.empty(); }
  bool isOff() const { return isKnown() && !isOn(); }

  Count count() const;
  /// As Python's `==`, but a text equals the number that it spells.
  bool equals(const Setting& other) const;
  std::string spelt() const;
};

/// As pydantic reads a boolean.
std::optional<bool> looseBoolean(const Node& value);
/// A number, or a text that holds one of this type.
std::optional<double> looseNumber(const Node& value, OptionType type);

}  // namespace moeconf::vllm
