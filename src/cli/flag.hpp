#pragma once

#include <map>

#include "deployment/fact.hpp"

namespace moeconf::cli {

/// One option of a command. The parser, `--help`, the completions and the man page are all made
/// from these.
struct Flag {
  std::string_view name;
  std::optional<std::string_view> shortName;
  /// The value as the help shows it: `N`, `FILE`, `DIR`, `KEY=VALUE`, or choices such as
  /// `json|yaml`. A switch has none.
  std::optional<std::string_view> value;
  std::string_view help;
  /// The spec key that it sets.
  std::optional<std::string_view> specKey;
  bool repeats = false;
  /// `NAME=` is a value too.
  bool mayAssignNothing = false;

  // These are functions, so that a catalog is loaded only to print the help or a completion script.

  /// The values that the help lists.
  Strings (*valuesInHelp)() = nullptr;
  /// The values that a shell offers.
  Strings (*completions)() = nullptr;

  bool isSwitch() const { return !value; }
  bool takesPath() const { return value == "FILE" || value == "DIR"; }
  bool takesAssignment() const { return value && contains(*value, "="); }
  /// Empty if the value is free text.
  Strings choices() const;
  std::string description() const;

  /// Throws `Failure` unless the flag takes this value.
  void check(const std::string& given) const;
};

/// The values of `--format`. Each command takes some of them.
enum class Format { Text, Json, Yaml, Env, Tsv, Sarif, Github, Markdown };

constexpr Flag formatFlag(std::string_view choices) {
  return {.name = "--format", .value = choices, .help = "Output format; the first is the default"};
}

/// A command line after it has been parsed.
class Arguments {
 public:
  Strings operands;

  /// Throws `Failure` for a wrong value, or for a second value of a flag that takes only one.
  /// A switch's value is ignored.
  void add(const Flag& flag, const std::string& value);

  bool has(const Flag& flag) const { return values_.contains(flag.name); }
  std::optional<std::string> value(const Flag& flag) const;
  Strings values(const Flag& flag) const;
  /// The format that was asked for, or else the flag's first choice.
  Format format(const Flag& flag) const;
  std::optional<std::string> firstOperand() const;

 private:
  std::map<std::string_view, Strings> values_;
};

}  // namespace moeconf::cli

template <>
inline constexpr std::array<std::string_view, 8> moeconf::kNames<moeconf::cli::Format> = {
    "text", "json", "yaml", "env", "tsv", "sarif", "github", "markdown"};
