#include "launch/script_text.hpp"

#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"
#include "launch/launch_values.hpp"
#include "launch/printable.hpp"
#include "shell/shell.hpp"

namespace moeconf {
namespace {

std::string loadEnvCode(std::string_view envFile) {
  return replaced(builtInText("launchers/script/load_env.sh"), "$here/env",
                  formatted("$here/{}", envFile));
}

/// Each argument comes after a `separator`.
std::string argumentsText(const Node& arguments, SpellArgument spell, std::string_view separator) {
  std::string text;
  for (const Node& argument : arguments) {
    const std::string words = spell(argument);
    if (!words.empty()) {
      text.append(separator).append(words);
    }
  }
  return text;
}

/// No word at all for empty text, so that it can be a part of a longer word.
std::string quotedPart(std::string_view text) {
  return text.empty() ? "" : shellWord(text);
}

std::string extensionWord(std::string_view variable, const Extension& extension) {
  const ShellExtension parts = shellExtension(variable, extension);
  return formatted("{}\"{}\"{}", quotedPart(parts.before), parts.inherited,
                   quotedPart(parts.after));
}

std::string assignment(const Node& variable) {
  const std::string& name = variable.key();
  if (const auto extension = launchValueAs<Extension>(variable)) {
    return formatted("{}={}", name, extensionWord(name, *extension));
  }
  return formatted("{}={}", name, argumentWord(variable));
}

/// Stops the script before any server starts.
std::string neededVariablesCode(const Node& tree) {
  Strings names;
  addNeededVariables(tree, names);

  std::string text;
  for (const std::string& name : names) {
    text += formatted(": \"{}\"\n", requiredVariable(name));
  }
  return text;
}

std::string exportsCode(const Node& variables, FormKind kind) {
  std::string text;
  for (const Node& variable : variables) {
    if (formKindOf(variable) == kind) {
      text += formatted("export {}\n", assignment(variable));
    }
  }
  return text;
}

/// The runtime's library folder comes before the spec's extensions, so that those are outermost.
std::string variablesCode(const Node& tree, const ScriptParts& parts) {
  const Node& forms = tree[kLaunchVariablesKey];

  std::string text = loadEnvCode(parts.envFile);
  text += neededVariablesCode(tree);
  text += exportsCode(forms, FormKind::FromEnv);
  if (const Node& folder = tree["libraryPath"]; folder.isString()) {
    text += formatted("export {}={}\n", kLibraryPathVariable,
                      extensionWord(kLibraryPathVariable, {.prepend = folder.text()}));
  }
  return text + exportsCode(forms, FormKind::Extension);
}

std::string assignmentsText(const Node& variables) {
  std::string text;
  for (const Node& variable : variables) {
    if (isVariableName(variable.key())) {
      text += assignment(variable) + " ";
    }
  }
  return text;
}

std::string logRedirection(const Node& tree, std::size_t process) {
  const Node& folder = tree["logPath"];
  if (!folder.isString()) {
    return {};
  }

  const std::string path = formatted("{}/{}-{}.log", folder.text(), tree["host"].text(), process);
  return formatted(" >>{} 2>&1", shellWord(path));
}

}  // namespace

std::string scriptHeader(std::string_view about) {
  return formatted(
      "#!/usr/bin/env bash\n# {}\n{}: change the spec, not this file.\n"
      "# shellcheck disable=SC1003,SC1097,SC1112,SC2016,SC2088 # The spec's values are text.\n",
      printable(about), kWrittenScriptMark);
}

std::string_view supervisionCode() {
  return builtInText("launchers/script/supervise.sh");
}

std::string printStartScript(const Node& tree, const StartCode& code, const ScriptParts& parts) {
  return scriptHeader(tree["about"].text())
      .append(code.setUp)
      .append(variablesCode(tree, parts))
      .append(code.start);
}

std::string printStartScript(const Node& tree, const CommandLine& command,
                             const ScriptParts& parts) {
  std::string text = scriptHeader(tree["about"].text());
  text += variablesCode(tree, parts);

  if (const Node& logs = tree["logPath"]; logs.isString()) {
    text += formatted("mkdir -p -- {}\n", shellWord(logs.text()));
  }
  if (parts.supervisionFile) {
    text +=
        formatted("# shellcheck source=/dev/null\nsource \"$here/{}\"\n", *parts.supervisionFile);
  } else {
    text += supervisionCode();
  }

  text += formatted("\nshared=({}\n)\n\n", argumentsText(tree["flags"], command.spell, "\n  "));
  std::size_t index = 0;
  for (const Node& process : tree["processes"]) {
    text += formatted(
        "{}run_server {} \"${{shared[@]}}\" \\\n {} \"$@\" </dev/null{} &\npids+=(\"$!\")\n",
        assignmentsText(process["env"]), command.program,
        argumentsText(process["flags"], command.spell, " "), logRedirection(tree, index));
    ++index;
  }
  return text + "\nsupervise\n";
}

std::string printProxyScript(const Node& tree, const ProxyPlan& proxy, std::string_view about) {
  std::string text = scriptHeader(about);
  text += "set -euo pipefail\n\n";
  text += neededVariablesCode(tree);
  text += proxy.setUp;
  text += formatted("exec {}{}{} \"$@\"\n", proxy.commandPrefix, shellWord(tree["program"].text()),
                    argumentsText(tree["flags"], proxy.spell, " \\\n  "));
  return text;
}

Strings requiredVariablesIn(std::string_view script) {
  constexpr std::string_view kStart = ": \"${";

  Strings names;
  for (const std::string_view line : split(script, "\n")) {
    if (line.starts_with(kStart) && contains(line, ":?")) {
      names.emplace_back(line.substr(kStart.size(), line.find(":?") - kStart.size()));
    }
  }
  return names;
}

}  // namespace moeconf
