#include "forms/unknown_notes.hpp"

#include "document/secrets.hpp"
#include "forms/texts.hpp"

namespace moeconf::forms {
namespace {

/// No rule reads a secret, and nobody should be asked to type one on a command line.
Strings secretVariables(const ShellWords& words) {
  Strings names;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].isUnknown && isSecretName(words[i - 1].text)) {
      names.push_back(shell::nameOfHoleIn(words[i].partlyKnown));
    }
  }
  return names;
}

/// The `--var` options that would supply what the commands wait for.
Strings variableOptions(const std::vector<ShellCommand>& commands) {
  Strings options;
  for (const ShellCommand& command : commands) {
    const Strings secrets = secretVariables(command.words);
    for (const std::string& name : unknownsOf(command)) {
      const std::string option = formatted("--var {}=VALUE", name);
      if (madeOf(name, "_") && !holds(secrets, name) && !holds(options, option)) {
        options.push_back(option);
      }
    }
  }
  return options;
}

Strings flagsOfUnknownValue(const std::vector<ShellCommand>& commands) {
  Strings flags;
  for (const ShellCommand& command : commands) {
    for (std::size_t i = 1; i < command.words.size(); ++i) {
      const std::string& flag = command.words[i - 1].text;
      const bool lacksValue = command.words[i].isUnknown && flag.starts_with("--");

      Strings unknown = command.words[i].possibleFlags();
      if (unknown.empty() && lacksValue) {
        const bool isJson = trim(command.words[i].partlyKnown).starts_with('{');
        unknown.push_back(isJson ? "a part of " + flag : flag);
      }
      std::ranges::copy_if(unknown, std::back_inserter(flags), [&](const std::string& each) {
        return !isSecretName(each) && !holds(flags, each);
      });
    }
  }
  return flags;
}

void noteUnknownValues(const File& script, Findings& findings) {
  const Strings flags = flagsOfUnknownValue(script.commands);
  const Strings options = variableOptions(script.commands);
  const auto hasUnknownWord = [](const ShellCommand& command) {
    return std::ranges::any_of(command.words, [](const ShellWord& word) {
      return word.isUnknown && shell::nameOfHoleIn(word.partlyKnown).empty();
    });
  };
  if (flags.empty() && options.empty() && std::ranges::none_of(script.commands, hasUnknownWord)) {
    return;
  }

  const std::string unknown =
      flags.empty() ? "what is known at run time only" : listed(flags, "and");
  std::string remedy = "give " + join(options, " ");
  if (options.empty()) {
    remedy = isTemplate(*script.source)
                 ? "check the file that the template gives"
                 : "assign the command's result to a variable, and give that with --var";
  }
  findings.skipped(formatted("the rules on {} in {}", unknown, script.path), remedy);
}

void noteOmittedVariables(const File& script, Findings& findings) {
  const auto first = std::ranges::find_if(script.commands, &ShellCommand::omitsVariables);
  if (first == script.commands.end()) {
    return;
  }

  findings.skipped(
      formatted("whether the commands from {} on agree in the variables that no rule reads",
                first->words.front().origin.describe()),
      "divide the commands among several scripts; this one has too many variables for so many");
}

void noteAssumptions(const File& script, const std::set<std::string>& assumed, Findings& findings) {
  if (assumed.empty() || contains(script.source->text(), kWrittenScriptMark)) {
    return;
  }

  Strings variables;
  std::ranges::copy_if(assumed, std::back_inserter(variables), isVariableName);

  Strings cases;
  if (variables.size() < assumed.size()) {
    cases.emplace_back("with arguments");
  }
  if (!variables.empty()) {
    cases.push_back(formatted("with {} set", listed(variables)));
  }

  findings.skipped(formatted("{} {}", script.path, join(cases, ", or ")),
                   "a file is read as if started with no arguments and none of its own settings in "
                   "the environment; --var NAME=VALUE and --var 1=VALUE give them");
}

void noteUnreadVariables(const File& script, Findings& findings) {
  const auto lacksVariables = [](const ShellCommand& command) { return !command.env.present(); };
  if (std::ranges::any_of(script.commands, lacksVariables)) {
    findings.skipped(formatted("the variables of the containers in {}", script.path),
                     "some come from a file or a word that is not known; give that too");
  }
}

}  // namespace

void noteWhatIsUnknown(const File& script, const std::set<std::string>& assumed,
                       Findings& findings) {
  noteAssumptions(script, assumed, findings);
  noteUnknownValues(script, findings);
  noteOmittedVariables(script, findings);
  noteUnreadVariables(script, findings);
}

}  // namespace moeconf::forms
