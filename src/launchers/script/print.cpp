#include "launchers/script/print.hpp"

#include "catalog/catalog.hpp"
#include "document/print.hpp"
#include "document/unicode.hpp"

namespace moeconf::script {
namespace {

std::string header(std::string_view about) {
  return formatted(
      "#!/usr/bin/env bash\n# {}\n# Written by moeconf: change the spec, not this file.\n",
      printable(about));
}

std::string_view loadEnvCode() {
  return builtInText("launchers/script/load_env.sh");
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

std::string assignmentsText(const Node& variables) {
  std::string text;
  for (const Node& variable : variables) {
    if (isVariableName(variable.key())) {
      text += formatted("{}={} ", variable.key(), shellWord(toBareText(variable)));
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

std::string printStartScript(const Node& tree, const StartCode& code) {
  return header(tree["about"].text()).append(code.setUp).append(loadEnvCode()).append(code.start);
}

std::string printStartScript(const Node& tree, const CommandLine& command) {
  std::string text = header(tree["about"].text());
  text += "# shellcheck disable=SC2016 # Single quotes keep a $ as text.\n";
  text += loadEnvCode();

  if (const Node& libraries = tree["libraryPath"]; libraries.isString()) {
    text += formatted("export LD_LIBRARY_PATH={}\"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\"\n",
                      shellWord(libraries.text()));
  }
  if (const Node& logs = tree["logPath"]; logs.isString()) {
    text += formatted("mkdir -p -- {}\n", shellWord(logs.text()));
  }
  text += builtInText("launchers/script/supervise.sh");

  text += formatted("\nshared=({}\n)\n\n", argumentsText(tree["flags"], command.spell, "\n  "));
  std::size_t index = 0;
  for (const Node& process : tree["processes"]) {
    text +=
        formatted("{}{} \"${{shared[@]}}\" \\\n {} </dev/null{} &\npids+=(\"$!\")\n",
                  assignmentsText(process["env"]), command.program,
                  argumentsText(process["flags"], command.spell, " "), logRedirection(tree, index));
    ++index;
  }
  return text + "\nsupervise\n";
}

std::string printProxyScript(const Node& tree, const ProxyPlan& proxy) {
  std::string text =
      header("The router in front of all instances. Run it on the first prefill host.");
  text += "set -euo pipefail\n\n";
  text += proxy.setUp;
  text += formatted("exec {}{}{} \"$@\"\n", proxy.commandPrefix, shellWord(tree["program"].text()),
                    argumentsText(tree["flags"], proxy.spell, " \\\n  "));
  return text;
}

}  // namespace moeconf::script
