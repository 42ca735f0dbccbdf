#include "pipeline/read_script.hpp"

#include "catalog/engine_variables.hpp"
#include "document/secrets.hpp"
#include "rules/rules.hpp"
#include "runtimes/runtimes.hpp"

namespace moeconf {
namespace {

bool launchesAnyRuntime(const ShellWords& words) {
  return std::ranges::any_of(runtimes(),
                             [&](const Runtime* runtime) { return runtime->launches(words); });
}

/// No rule reads a secret, and nobody should be asked to type one on a command line.
Strings secretVariables(const ShellWords& words) {
  Strings names;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].isInherited && isSecretName(words[i - 1].text)) {
      names.push_back(words[i].expression);
    }
  }
  return names;
}

/// The `--var` options that would supply what the commands wait for.
Strings variableOptions(const std::vector<ShellCommand>& commands) {
  Strings options;
  for (const ShellCommand& command : commands) {
    const Strings secrets = secretVariables(command.words);
    for (const std::string& name : command.unknowns) {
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
      if (lacksValue && !isSecretName(flag) && !holds(flags, flag)) {
        flags.push_back(flag);
      }
    }
  }
  return flags;
}

void noteUnknownValues(const File& script, Findings& findings) {
  const Strings flags = flagsOfUnknownValue(script.commands);
  const Strings options = variableOptions(script.commands);
  if (flags.empty() && options.empty()) {
    return;
  }

  const std::string unknown =
      flags.empty() ? "what is known at run time only" : listed(flags, "and");
  const std::string remedy =
      options.empty() ? "assign the command's result to a variable, and give that with --var"
                      : "give " + join(options, " ");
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

}  // namespace

File readScript(const SourcePtr& source, const ShellVariables& variables, const Reader& reader,
                Findings& findings) {
  File script{.path = source->name(),
              .format = FileFormat::Script,
              .tree = Node::object(),
              .commands = readShell(source, variables, launchesAnyRuntime, reader, findings,
                                    isEngineVariable),
              .source = source};

  // A finding about a variable that is not set points at the command.
  for (ShellCommand& command : script.commands) {
    command.env.origin = command.words.front().origin;
    checkStrayText(command.env, findings);
  }

  noteUnknownValues(script, findings);
  noteOmittedVariables(script, findings);
  return script;
}

}  // namespace moeconf
