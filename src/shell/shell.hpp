#pragma once

#include <map>
#include <set>

#include "document/reader.hpp"
#include "shell/value.hpp"

// Reads shell scripts. It works out what is known, and runs nothing.
namespace moeconf {

/// Starts a line in the head of each script that moeconf writes.
inline constexpr std::string_view kWrittenScriptMark = "# Written by moeconf";

/// A word after its variables are expanded. It is not a `Node`, which is much larger, because each
/// command that uses an array gets a copy of all its items.
struct ShellWord {
  /// Empty for an unknown word.
  std::string text;
  Origin origin;
  /// Only running the script would give its value.
  bool isUnknown = false;
  /// No shell has read its text, so its quotes and braces are a part of it.
  bool isVerbatim = false;
  /// For an unknown word: its text, with a hole for each unknown part.
  std::string partlyKnown;

  static ShellWord of(shell::Value value);

  /// A string, or `Unknown`.
  Node node() const;
  /// For an unknown word that stands for some flags or none: those flags.
  Strings possibleFlags() const;
};

using ShellWords = std::vector<ShellWord>;

/// Where a command runs, if that is not the script's own shell.
struct Site {
  /// Commands with different names here run on different hosts, or in different networks. It is
  /// empty for the script's own host.
  std::string host;
  /// What starts the command there, as a message names it.
  std::string starter;
  Origin origin;
  /// Null outside a container. Otherwise its `image`, and its `options` as `docker run` names them.
  std::shared_ptr<const Node> container;
};

struct ShellCommand {
  ShellWords words;
  /// The variables that are exported to the command. One that extends its inherited value is an
  /// `Extension` (launch_value.hpp). It is absent if some come from a file that cannot be read.
  Node env;
  /// The script has so many commands and variables that `env` lacks some, which an earlier command
  /// has and which are not essential.
  bool omitsVariables = false;
  bool background = false;
  /// The script waits for it, or stops it, before the next command.
  bool hasEnded = false;
  /// It stands in a text that is read by itself, such as a code block.
  bool isExcerpt = false;
  /// Above 0 if a condition that is not known decides whether it runs. The commands of one branch
  /// have the same number.
  std::size_t branch = 0;
  /// May be null.
  std::shared_ptr<const Site> site;

  bool runsBesideNext() const { return background && !hasEnded; }
};

/// The variables and arguments with which `--var` would supply the command's unknown words.
Strings unknownsOf(const ShellCommand& command);

/// Values for `$1` or `$NAME`, from `--var`. They also replace a value that a script gets by
/// running a command.
using ShellVariables = std::map<std::string, std::string>;

/// Decides by a command's words whether the caller needs the command.
using CommandFilter = std::function<bool(const ShellWords& words)>;

/// Decides by a variable's name whether every command must have it.
using VariableFilter = std::function<bool(std::string_view name)>;

/// A command that a file or another command starts.
struct Invocation {
  shell::Values words;
  /// With a site, it inherits none of the script's variables.
  std::optional<Site> site;
  /// Each is `NAME=value`, or the name of a variable that the caller passes on.
  shell::Values variables;
  /// Files with more variables, which those above override.
  shell::Values variableFiles;
  /// Scripts that it can run, by the names of their files.
  std::map<std::string, SourcePtr> scripts;
  bool background = false;
};

using Invocations = std::vector<Invocation>;

/// Reads a command that starts others, such as `ssh`. Returns nothing for any other command.
using Forwarder = std::function<std::optional<Invocations>(shell::ValueSpan words)>;

struct ShellSetup {
  static constexpr std::size_t kMostSteps = 1'000'000;

  const ShellVariables& given;
  CommandFilter wanted;
  const Reader& reader;
  /// Without it, every command has all its variables.
  VariableFilter essential;
  Forwarder forwarder;
  /// A script that takes more steps is refused.
  std::size_t mostSteps = kMostSteps;
};

/// A here-document that the script writes to a file or gives to a command, and does not run.
struct HereDocument {
  /// Empty unless it goes to a file.
  std::string fileName;
  SourcePtr source;
};

/// The scripts that were read for one file.
struct ScriptTexts {
  struct Range {
    const Source* source = nullptr;
    std::size_t first = 0;
    std::size_t last = 0;

    auto operator<=>(const Range&) const = default;
  };

  std::vector<SourcePtr> sources;
  /// The first and the last word of each command that led to a wanted one.
  std::set<Range> launches;
};

struct ShellReading {
  /// Those that `wanted` accepts.
  std::vector<ShellCommand> commands;
  /// The variables and arguments that were taken as not given. `#` stands for all arguments.
  Strings assumed;
  std::vector<HereDocument> documents;
  /// The files that it runs or loads, and that gave commands.
  Strings launchingFiles;
  /// The scripts that it runs, and that are not beside it.
  Strings missingScripts;
  ScriptTexts texts;
};

ShellReading readShell(const SourcePtr& script, const ShellSetup& setup, Findings& findings);

/// The same for the commands that `file` starts.
ShellReading readInvocations(const SourcePtr& file, const Invocations& invocations,
                             const ShellSetup& setup, Findings& findings);

}  // namespace moeconf
