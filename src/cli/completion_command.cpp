#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "cli/console.hpp"
#include "cli/session.hpp"
#include "document/print.hpp"

namespace moeconf::cli {
namespace {

/// With spaces between them; empty for a free value.
std::string choicesOf(const Flag& flag) {
  if (flag.name == "--hardware") {
    return join(hardwareNames(), " ");
  }
  if (flag.name == "--engine") {
    return join(engineNames(), " ");
  }
  if (flag.name == "--model") {
    return join(modelIds(), " ") + " other";
  }
  if (flag.name == "--quantization") {
    return join(namesOf<Quantization>(), " ");
  }
  if (flag.name == "--ignore") {
    return join(ruleIds(), " ");
  }
  return contains(flag.value, "|") ? replaced(flag.value, "|", " ") : "";
}

/// Empty for operands that are files.
std::string operandChoices(const Command& command) {
  if (command.name == "rules") {
    return join(ruleIds(), " ");
  }
  return command.name == "completion" ? replaced(command.operands, "|", " ") : "";
}

bool takesPath(const Flag& flag) {
  return oneOf(flag.value, {"FILE", "DIR"});
}

std::string bashScript() {
  Strings names;
  std::string values;
  std::string words;
  for (const Command& command : commands()) {
    names.emplace_back(command.name);
    std::string flags = "--help";
    for (const Flag& flag : command.flags()) {
      flags += formatted(" {}", flag.name);
      if (!choicesOf(flag).empty()) {
        values +=
            formatted("    '{} {}') words='{}' ;;\n", command.name, flag.name, choicesOf(flag));
      }
    }
    words += formatted("    {}) flags='{}' words='{}' ;;\n", command.name, flags,
                       operandChoices(command));
  }
  return formatted(
      "# shellcheck shell=bash\n_moeconf() {{\n  local current=${{COMP_WORDS[COMP_CWORD]}} "
      "flags='' "
      "words=''\n"
      "  case ${{COMP_WORDS[1]}} in\n{}  esac\n"
      "  if [[ $current == -* ]]; then words=$flags; fi\n"
      "  case \"${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}\" in\n{}  esac\n"
      "  if ((COMP_CWORD == 1)); then words='{}'; fi\n"
      "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}}\ncomplete -o default "
      "-F "
      "_moeconf moeconf\n",
      words, values, join(names, " "));
}

std::string zshScript() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += formatted("\n    {}", shellWord(formatted("{}:{}", command.name, command.summary)));
    cases += formatted("    {}) _arguments", command.name);
    for (const Flag& flag : command.flags()) {
      const std::string action = choicesOf(flag).empty() ? (takesPath(flag) ? "_files" : " ")
                                                         : formatted("({})", choicesOf(flag));
      cases += " \\\n      " +
               shellWord(formatted("{}{}[{}]{}", flag.repeats ? "*" : "", flag.name, flag.help,
                                   flag.value.empty() ? "" : ":value:" + action));
    }
    const std::string choices = operandChoices(command);
    cases += formatted(
        " \\\n      {} ;;\n",
        shellWord(choices.empty() ? "*:file:_files" : formatted("1:value:({})", choices)));
  }
  return formatted(
      "#compdef moeconf\n_moeconf() {{\n  local -a names=({}\n  )\n  if ((CURRENT == 2)); then\n   "
      " "
      "_describe command names\n    return\n  fi\n"
      "  shift words\n  ((CURRENT--))\n  case $words[1] in\n{}  esac\n}}\n"
      "if [[ $funcstack[1] == _moeconf ]]; then _moeconf \"$@\"; else compdef _moeconf moeconf; "
      "fi\n",
      names, cases);
}

std::string fishScript() {
  const auto quoted = [](std::string_view text) { return "'" + replaced(text, "'", "\\'") + "'"; };
  std::string script;
  for (const Command& command : commands()) {
    script += formatted("complete -c moeconf -n __fish_use_subcommand -f -a {} -d {}\n",
                        command.name, quoted(command.summary));
    const std::string start =
        formatted("complete -c moeconf -n '__fish_seen_subcommand_from {}'", command.name);
    if (!operandChoices(command).empty()) {
      script += formatted("{} -f -a {}\n", start, quoted(operandChoices(command)));
    }
    for (const Flag& flag : command.flags()) {
      const std::string value =
          takesPath(flag) ? " -r"
                          : (choicesOf(flag).empty() ? " -x" : " -x -a " + quoted(choicesOf(flag)));
      script += formatted("{} -l {}{} -d {}\n", start, flag.name.substr(2),
                          flag.value.empty() ? "" : value, quoted(flag.help));
    }
  }
  return script;
}

std::string manPage() {
  const auto roff = [](std::string_view text) { return replaced(text, "-", "\\-"); };
  const auto entry = [&](const Flag& flag) {
    return formatted(".TP\n\\fB{}{}{}\\fR \\fI{}\\fR\n{}\n", roff(flag.shortName),
                     flag.shortName.empty() ? "" : ", ", roff(flag.name), flag.value,
                     roff(flag.help));
  };
  std::string page =
      ".TH MOECONF 1 \"\" \"moeconf " MOECONF_VERSION
      "\"\n.SH NAME\nmoeconf \\- write and check configs for serving MoE models on Ascend NPUs\n"
      ".SH SYNOPSIS\n\\fBmoeconf\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.SH COMMANDS\n";
  const std::vector<Flag> shared = specFlags();
  for (const Command& command : commands()) {
    const std::vector<Flag> flags = command.flags();
    const bool takesSpec = std::ranges::count(flags, "--set", &Flag::name) > 0;
    page += formatted(".SS {} {}\n{}.{}\n.PP\nExample: {}\n", command.name, command.operands,
                      command.summary, takesSpec ? " Takes the spec options." : "",
                      roff(command.example));
    for (const Flag& flag : flags) {
      if (!takesSpec || std::ranges::count(shared, flag.name, &Flag::name) == 0) {
        page += entry(flag);
      }
    }
  }
  page +=
      ".SH SPEC OPTIONS\nA spec is a YAML or JSON file, \\- for standard input, or these options "
      "alone.\n";
  for (const Flag& flag : shared) {
    page += entry(flag);
  }
  return page +
         formatted(".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n",
                   kExitStatusHelp);
}

}  // namespace

Exit runCompletion(Session& session) {
  const std::string shell =
      session.arguments.operands.empty() ? "" : session.arguments.operands.front();
  for (const auto& [name, script] : {std::pair("bash", &bashScript), std::pair("zsh", &zshScript),
                                     std::pair("fish", &fishScript), std::pair("man", &manPage)}) {
    if (shell != name) {
      continue;
    }
    printData(script());
    return Exit::Fine;
  }
  throw Failure("completion takes bash, zsh, fish or man");
}

}  // namespace moeconf::cli
