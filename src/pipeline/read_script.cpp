#include "pipeline/read_script.hpp"

#include "runtimes/runtimes.hpp"

namespace moeconf {
namespace {

bool launchesAnyRuntime(const ShellWords& words) {
  return std::ranges::any_of(runtimes(),
                             [&](const Runtime* runtime) { return runtime->launches(words); });
}

/// The `--var` options that would supply what the commands wait for.
Strings variableOptions(const std::vector<ShellCommand>& commands) {
  Strings options;
  for (const ShellCommand& command : commands) {
    for (const std::string& name : command.unknowns) {
      const std::string option = formatted("--var {}=VALUE", name);
      if (madeOf(name, "_") && !holds(options, option)) {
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
      if (command.words[i].isUnknown && flag.starts_with("--") && !holds(flags, flag)) {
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

}  // namespace

File readScript(const SourcePtr& source, const ShellVariables& variables, const Reader& reader,
                Findings& findings) {
  File script{.path = source->name(),
              .format = FileFormat::Script,
              .tree = Node::object(),
              .commands = readShell(source, variables, launchesAnyRuntime, reader, findings)};

  // A finding about a variable that is not set points at the command.
  for (ShellCommand& command : script.commands) {
    command.env.origin = command.words.front().origin;
  }

  noteUnknownValues(script, findings);
  return script;
}

}  // namespace moeconf
