#include "cli/console.hpp"
#include "cli/man_page.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"

namespace moeconf::cli {
namespace {

/// The values that a shell offers, with spaces between them. Nothing if the value is free text.
std::optional<std::string> offeredValues(const Flag& flag) {
  const Strings values = flag.completions != nullptr ? flag.completions() : flag.choices();
  if (values.empty()) {
    return std::nullopt;
  }
  return join(values, " ");
}

/// Nothing if the operands are files.
std::optional<std::string> offeredOperands(const Command& command) {
  if (command.operands.completions == nullptr) {
    return std::nullopt;
  }
  return join(command.operands.completions(), " ");
}

// bash.

constexpr std::string_view kBashScript = R"sh(# shellcheck shell=bash
_moeconf() {
  local current=${COMP_WORDS[COMP_CWORD]} flags='' words=''
  case ${COMP_WORDS[1]} in
@COMMAND_CASES@  esac
  if [[ $current == -* ]]; then words=$flags; fi
  case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}" in
@VALUE_CASES@  esac
  if ((COMP_CWORD == 1)); then words='@COMMANDS@'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _moeconf moeconf
)sh";

std::string bashCommandCase(const Command& command) {
  Strings names{"--help"};
  for (const Flag* flag : command.flags()) {
    names.emplace_back(flag->name);
  }
  return formatted("    {}) flags='{}' words='{}' ;;\n", command.name, join(names, " "),
                   offeredOperands(command).value_or(""));
}

std::string bashValueCases(const Command& command) {
  std::string cases;
  for (const Flag* flag : command.flags()) {
    if (const auto values = offeredValues(*flag)) {
      cases += formatted("    '{} {}') words='{}' ;;\n", command.name, flag->name, *values);
    }
  }
  return cases;
}

std::string bashScript() {
  std::string commandCases;
  std::string valueCases;
  for (const Command* command : commands()) {
    commandCases += bashCommandCase(*command);
    valueCases += bashValueCases(*command);
  }

  std::string script = replaced(kBashScript, "@COMMANDS@", join(commandNames(), " "));
  script = replaced(script, "@COMMAND_CASES@", commandCases);
  return replaced(script, "@VALUE_CASES@", valueCases);
}

// zsh.

constexpr std::string_view kZshScript = R"sh(#compdef moeconf
_moeconf() {
  local -a names=(
@COMMANDS@  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
@COMMAND_CASES@  esac
}
if [[ $funcstack[1] == _moeconf ]]; then _moeconf "$@"; else compdef _moeconf moeconf; fi
)sh";

/// The part of an `_arguments` entry that completes the flag's value.
std::string zshValueAction(const Flag& flag) {
  if (flag.isSwitch()) {
    return "";
  }
  if (const auto values = offeredValues(flag)) {
    return formatted(":value:({})", *values);
  }
  return flag.takesPath() ? ":value:_files" : ":value: ";
}

std::string zshFlagEntry(const Flag& flag) {
  const std::string_view repeatMark = flag.repeats ? "*" : "";
  return formatted("{}{}[{}]{}", repeatMark, flag.name, flag.help, zshValueAction(flag));
}

std::string zshOperandEntry(const Command& command) {
  if (const auto operands = offeredOperands(command)) {
    return formatted("1:value:({})", *operands);
  }
  return "*:file:_files";
}

std::string zshCommandCase(const Command& command) {
  Strings words{"_arguments"};
  for (const Flag* flag : command.flags()) {
    words.push_back(shellWord(zshFlagEntry(*flag)));
  }
  words.push_back(shellWord(zshOperandEntry(command)));
  return formatted("    {}) {} ;;\n", command.name, join(words, " \\\n      "));
}

std::string zshScript() {
  std::string names;
  std::string cases;
  for (const Command* command : commands()) {
    names += formatted("    {}\n", shellWord(formatted("{}:{}", command->name, command->summary)));
    cases += zshCommandCase(*command);
  }

  const std::string script = replaced(kZshScript, "@COMMANDS@", names);
  return replaced(script, "@COMMAND_CASES@", cases);
}

// fish.

std::string fishQuoted(std::string_view text) {
  return "'" + replaced(text, "'", "\\'") + "'";
}

/// `-r` asks for a value that may be a file, and `-x` for one that is not.
std::string fishValueOptions(const Flag& flag) {
  if (flag.isSwitch()) {
    return "";
  }
  if (const auto values = offeredValues(flag)) {
    return " -x -a " + fishQuoted(*values);
  }
  return flag.takesPath() ? " -r" : " -x";
}

std::string fishCommandLines(const Command& command) {
  std::string lines = formatted("complete -c moeconf -n __fish_use_subcommand -f -a {} -d {}\n",
                                command.name, fishQuoted(command.summary));

  const std::string start =
      formatted("complete -c moeconf -n '__fish_seen_subcommand_from {}'", command.name);
  if (const auto operands = offeredOperands(command)) {
    lines += formatted("{} -f -a {}\n", start, fishQuoted(*operands));
  }

  for (const Flag* flag : command.flags()) {
    const std::string_view withoutDashes = flag->name.substr(2);
    lines += formatted("{} -l {}{} -d {}\n", start, withoutDashes, fishValueOptions(*flag),
                       fishQuoted(flag->help));
  }
  return lines;
}

std::string fishScript() {
  std::string script;
  for (const Command* command : commands()) {
    script += fishCommandLines(*command);
  }
  return script;
}

// The command.

struct Generator {
  std::string_view name;
  std::string (*generate)();
};

constexpr std::array kGenerators{Generator{"bash", bashScript}, Generator{"zsh", zshScript},
                                 Generator{"fish", fishScript}, Generator{"man", manPage}};

Strings generatorNames() {
  Strings names;
  for (const Generator& generator : kGenerators) {
    names.emplace_back(generator.name);
  }
  return names;
}

Exit runCompletion(Session& session) {
  const auto wanted = session.arguments.firstOperand();
  for (const Generator& generator : kGenerators) {
    if (wanted == generator.name) {
      printData(generator.generate());
      return Exit::Fine;
    }
  }
  throw Failure("completion takes " + listed(generatorNames()));
}

}  // namespace

constexpr Command kCompletionCommand{
    .name = "completion",
    .summary = "Print a shell's completion script, or the man page",
    .operands = {.usage = "bash|zsh|fish|man", .most = 1, .completions = generatorNames},
    .example = "source <(moeconf completion bash)",
    .run = runCompletion,
};

}  // namespace moeconf::cli
