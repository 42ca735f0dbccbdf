#include "cli/man_page.hpp"

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"

namespace moeconf::cli {
namespace {

/// roff prints a bare `-` as a hyphen, which a shell would not take for a flag's dash.
std::string roffText(std::string_view text) {
  return replaced(text, "-", "\\-");
}

std::string flagParagraphs(std::span<const Flag> flags) {
  std::string text;
  for (const Flag& flag : flags) {
    std::string names(flag.name);
    if (flag.shortName) {
      names = formatted("{}, {}", *flag.shortName, flag.name);
    }
    text += formatted(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roffText(names), flag.value.value_or(""),
                      roffText(flag.description()));
  }
  return text;
}

/// The spec options have a section of their own, since most commands take them.
std::string commandSection(const Command& command) {
  std::string text =
      formatted(".SS {} {}\n{}.", command.name, command.operands.usage, command.summary);
  if (command.takesSpecFlags) {
    text += " Takes the spec options.";
  }
  text += formatted("\n.PP\nExample: {}\n", roffText(command.example));

  text += flagParagraphs(command.ownFlags);
  if (command.takesWorkloadFlags) {
    text += flagParagraphs(workloadFlags());
  }
  return text;
}

}  // namespace

std::string manPage() {
  std::string commandSections;
  for (const Command* command : commands()) {
    commandSections += commandSection(*command);
  }

  return formatted(R"(.TH MOECONF 1 "" "moeconf {}"
.SH NAME
moeconf \- write and check configs for serving MoE models on Ascend NPUs
.SH SYNOPSIS
\fBmoeconf\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.SH COMMANDS
{}.SH SPEC OPTIONS
A spec is a YAML or JSON file, \- for standard input, or these options alone.
{}.SH EXIT STATUS
.nf
{}
.fi
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
)",
                   MOECONF_VERSION, commandSections, flagParagraphs(specFlags()),
                   roffText(kExitStatusHelp));
}

}  // namespace moeconf::cli
