// From the command line to a command. Only this file includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/process.hpp"
#include "cli/session.hpp"
#include "document/pasted.hpp"
#include "document/unicode.hpp"

namespace moeconf::cli {
namespace {

/// The words after this one are operands, even if they start with a dash.
constexpr std::string_view kEndOfFlags = "--";

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  std::string names(flag.name);
  if (flag.shortName) {
    names = formatted("{},{}", *flag.shortName, flag.name);
  }

  if (flag.isSwitch()) {
    return app.add_flag(names);
  }
  return app.add_option(names)->type_name(std::string(*flag.value))->take_all();
}

// Help.

/// CLI11's help, with our own usage line, and with a space in `-o, --out`.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter(std::string usage, std::size_t firstColumnWidth) : usage_(std::move(usage)) {
    column_width(firstColumnWidth);
  }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return formatted("\nUsage: {}\n", trim(usage_));
  }

  std::string make_option_name(const CLI::Option* option, bool isPositional) const override {
    return replaced(CLI::Formatter::make_option_name(option, isPositional), ",", ", ");
  }

 private:
  std::string usage_;
};

std::string programHelp() {
  constexpr std::size_t kCommandColumnWidth = 15;

  CLI::App app(
      "moeconf turns a short spec into the configs for serving MoE models on Ascend NPUs, and "
      "checks them.");
  app.formatter(std::make_shared<HelpFormatter>("moeconf COMMAND [OPTIONS]", kCommandColumnWidth));
  app.set_help_flag("-h,--help", "Print this help. After a command, print that command's options");
  app.set_version_flag("--version", MOECONF_VERSION)->description("Print the version");

  for (const Command* command : commands()) {
    app.add_subcommand(std::string(command->name), std::string(command->summary))
        ->group("Commands");
  }

  app.footer(
      formatted("Give a spec as a file, as - for standard input, or with options alone.\n\n"
                "Example:\n  moeconf init > prod.yaml; moeconf render prod.yaml -o out\n\n"
                "Exit status:\n{}",
                kExitStatusHelp));
  return app.help();
}

std::string commandHelp(const Command& command) {
  constexpr std::size_t kFlagColumnWidth = 36;

  CLI::App app(formatted("{}.", command.summary));
  app.formatter(std::make_shared<HelpFormatter>(command.usage(), kFlagColumnWidth));
  app.set_help_flag("-h,--help", "Print this help");

  for (const FlagGroup& group : command.flagGroups()) {
    for (const Flag& flag : group.flags) {
      declare(app, flag)->description(flag.description())->group(std::string(group.title));
    }
  }

  app.footer(formatted("Example:\n  {}", command.example));
  return app.help();
}

// Parsing.

[[noreturn]] void failOnUnknownFlag(const Command& command, std::string_view name) {
  Strings names;
  for (const Flag* flag : command.flags()) {
    names.emplace_back(flag->name);
  }

  std::string advice = formatted("see moeconf {} --help", command.name);
  if (const auto meant = nearest(name, names); meant && name.starts_with("--")) {
    advice = formatted("did you mean {}?", *meant);
  }
  throw Failure(formatted("{} has no option {}; {}", command.name, inQuotes(name), advice));
}

/// Checks `--name` and `--name=value`. CLI11 would accept `--force=no`, and would read
/// `--name= prod.yaml`, which an unset shell variable leaves, as `--name prod.yaml`.
void checkLongFlag(const Command& command, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  const std::string_view attached = word.substr(name.size());

  const std::vector<const Flag*> flags = command.flags();
  const auto found = std::ranges::find(flags, name, &Flag::name);
  if (found == flags.end()) {
    failOnUnknownFlag(command, name);
  }

  const Flag& flag = **found;
  if (flag.isSwitch() && !attached.empty()) {
    throw Failure(formatted("{} takes no value", name));
  }
  if (attached == "=") {
    flag.check("");
  }
}

/// Only these flags are declared to CLI11. Declaring all 28 flags of `render` adds 0.46 million
/// instructions to the 4.9 million of a render (callgrind, static release build).
bool mayBeUsed(const Flag& flag, const Strings& words) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    return word.starts_with(flag.name) || (flag.shortName && word.starts_with(*flag.shortName));
  });
}

/// Stores the flags in `arguments`, and returns the other words.
Strings parseFlags(const Command& command, const Strings& words, Arguments& arguments) {
  CLI::App app;
  app.set_help_flag();
  // A positional option of CLI11 would split a file name such as `[a,b]` into a list.
  app.allow_extras();

  for (const Flag* flag : command.flags()) {
    if (mayBeUsed(*flag, words)) {
      declare(app, *flag)->each([flag, &arguments](const std::string& value) {
        arguments.add(*flag, value);
      });
    }
  }

  try {
    // CLI11 takes the words in reverse order.
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::ArgumentMismatch&) {
    throw Failure(formatted("{} has no value; is a shell variable unset?", words.back()));
  } catch (const CLI::ParseError& error) {
    throw Failure(error.what());
  }
  return app.remaining();
}

Strings checkedOperands(const Command& command, Strings words) {
  const auto looksLikeFlag = [](const std::string& word) {
    return word.starts_with('-') && word != "-";
  };
  const auto endOfFlags = std::ranges::find(words, kEndOfFlags);
  const auto unknownFlag = std::find_if(words.begin(), endOfFlags, looksLikeFlag);
  if (unknownFlag != endOfFlags) {
    failOnUnknownFlag(command, *unknownFlag);
  }
  if (endOfFlags != words.end()) {
    words.erase(endOfFlags);
  }

  if (holds(words, "")) {
    throw Failure("a file name is empty; is a shell variable unset?");
  }
  if (words.size() > command.operands.most) {
    throw Failure(formatted("unexpected {}; usage: {}", inQuotes(words.back()), command.usage()));
  }
  return words;
}

/// A flag with a pasted dash would be taken for a file, and its value for another.
void checkPastedFlag(const Command& command, std::string_view word) {
  const auto pasted = pastedCharacterAt(word);
  if (!pasted) {
    return;
  }

  const std::string typed = asTyped(word.substr(0, word.find('=')));
  const auto isMeant = [&](const Flag* flag) {
    return folded(flag->name) == folded(typed) || flag->shortName == trim(typed);
  };
  if (trim(typed).starts_with('-') && std::ranges::any_of(command.flags(), isMeant)) {
    throw Failure(formatted("the option {} starts with {}; type it again in ASCII", printable(word),
                            described(*pasted)));
  }
}

Arguments parse(const Command& command, const Strings& words) {
  for (const std::string& word : words) {
    if (word == kEndOfFlags) {
      break;
    }
    if (word.starts_with("--")) {
      checkLongFlag(command, word);
    }
    checkPastedFlag(command, word);
  }

  Arguments arguments;
  arguments.operands = checkedOperands(command, parseFlags(command, words, arguments));
  return arguments;
}

// Running.

/// Each command is parsed as a program of its own. As a subcommand of CLI11, it would not get the
/// operands after `--`.
Exit runCommand(const Command& command, const Strings& words) {
  // A request for help is answered even if the rest of the line is wrong.
  if (holds(words, "--help") || holds(words, "-h")) {
    printData(commandHelp(command));
    return Exit::Fine;
  }

  Session session(parse(command, words));
  if (!session.loadSitePresets()) {
    return session.report();
  }
  return command.run(session);
}

Exit runProgram(Strings words) {
  if (words.empty()) {
    printMessage(programHelp());
    return Exit::UsageOrFile;
  }

  if (words.front() == "help" && words.size() > 1) {
    words = {words[1], "--help"};
  }
  const std::string first = words.front();
  words.erase(words.begin());

  if (oneOf(first, {"help", "--help", "-h"})) {
    printData(programHelp());
    return Exit::Fine;
  }
  if (first == "--version") {
    printData("moeconf " MOECONF_VERSION "\n");
    return Exit::Fine;
  }
  return runCommand(commandNamed(first), words);
}

}  // namespace
}  // namespace moeconf::cli

int main(int argc, char** argv) {
  using namespace moeconf;
  cli::prepareProcess();

  cli::Exit status = cli::Exit::UsageOrFile;
  try {
    status = cli::runProgram(Strings(argv + 1, argv + argc));
  } catch (const cli::Failure& failure) {
    cli::printError(failure.what());
    cli::printLines("", failure.details);
  } catch (const std::exception& error) {
    cli::printLines("moeconf: internal error: ", {error.what()});
  }
  cli::endProcess(status);
}
