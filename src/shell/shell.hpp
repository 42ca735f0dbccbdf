#pragma once

#include <map>

#include "document/node.hpp"
#include "document/reader.hpp"

namespace moeconf {

/// Starts a line in the head of each script that moeconf writes. The arguments of such a script are
/// no part of the deployment, so its `"$@"` is read as no words.
inline constexpr std::string_view kWrittenScriptMark = "# Written by moeconf";

/// A word after its variables are expanded. It is not a `Node`, which is much larger, because each
/// command that uses an array gets a copy of all its items.
struct ShellWord {
  /// Empty for an unknown word.
  std::string text;
  Origin origin;
  /// Only running the script would give its value.
  bool isUnknown = false;
  /// The word is exactly the value of a variable that the script inherits.
  bool isInherited = false;
  /// For an unknown word: the name of that variable, or else the word as `Node::expression` has it.
  std::string expression;

  static ShellWord unknown(Origin from, std::string written = {}) {
    return {.origin = std::move(from), .isUnknown = true, .expression = std::move(written)};
  }
  static ShellWord inherited(Origin from, std::string_view variable) {
    ShellWord word = unknown(std::move(from), std::string(variable));
    word.isInherited = true;
    return word;
  }

  /// A string, or `Unknown`.
  Node node() const {
    if (isInherited) {
      return Node::inherited(expression, origin);
    }
    return isUnknown ? Node::unknown(expression, origin) : Node(text, origin);
  }
};

using ShellWords = std::vector<ShellWord>;

/// A command in a script. Scripts are read and never run.
struct ShellCommand {
  ShellWords words;
  /// The variables that are exported to the command. One that extends its inherited value is an
  /// `Extension` (launch_value.hpp).
  Node env;
  /// The script has so many commands and variables that `env` lacks some, which an earlier command
  /// has and which are not essential.
  bool omitsVariables = false;
  bool background = false;
  /// The variables and substitutions that the unknown words depend on.
  Strings unknowns;
};

/// Values for `$1` or `$NAME`, from `--var`. They also replace a value that a script gets by
/// running a command.
using ShellVariables = std::map<std::string, std::string>;

/// Decides by a command's words whether the caller needs the command.
using CommandFilter = std::function<bool(const ShellWords& words)>;

/// Decides by a variable's name whether every command must have it.
using VariableFilter = std::function<bool(std::string_view name)>;

/// Returns the commands that `wanted` accepts, with their variables expanded. It follows
/// assignments, arrays, `export`, and sourced files that lie beside the script. A value that
/// differs between branches or between the rounds of a loop is unknown. Without `essential`, every
/// command has all its variables.
std::vector<ShellCommand> readShell(const SourcePtr& source, const ShellVariables& given,
                                    const CommandFilter& wanted, const Reader& reader,
                                    Findings& findings, const VariableFilter& essential = {});

}  // namespace moeconf
