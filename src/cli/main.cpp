// The only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/process.hpp"
#include "cli/session.hpp"

namespace moeconf::cli {
namespace {

std::string overview() {
  std::string text =
      "moeconf turns a short spec into the configs for serving MoE models on Ascend NPUs, and "
      "checks them "
      "first.\n\n"
      "Usage: moeconf COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands()) {
    text += formatted("  {:<12}{}\n", command.name, command.summary);
  }
  return text +
         "\nExample:\n  moeconf init > prod.yaml; moeconf render prod.yaml -o out\n\n"
         "moeconf COMMAND --help gives a command's options. A spec may be a file, - for standard "
         "input, or "
         "flags alone.\n" +
         formatted("Exit status: {}\n", kExitStatusHelp);
}

std::string helpFor(const Command& command) {
  std::string text = formatted("{}.\n\nUsage: moeconf {} [OPTIONS] {}\n\nOptions:\n",
                               command.summary, command.name, command.operands);
  for (const Flag& flag : command.flags()) {
    const std::string usage = formatted("{}{}{} {}", flag.shortName,
                                        flag.shortName.empty() ? "" : ", ", flag.name, flag.value);
    text += formatted("  {:<33} {}\n", usage, flag.help);
  }
  return text +
         formatted("  {:<33} Print this help\n\nExample:\n  {}\n", "-h, --help", command.example);
}

void checkValue(const Flag& flag, const std::string& value) {
  const bool emptyAssignment =
      contains(flag.value, "=") && value.ends_with('=') && value.find('=') + 1 == value.size();
  if (trim(value).empty() || emptyAssignment) {
    throw Failure(formatted("{} {} has an empty value; is a shell variable unset?", flag.name,
                            inQuotes(value)));
  }
  if (value.starts_with("--")) {
    throw Failure(formatted("{} has no value before {}; is a shell variable unset?", flag.name,
                            inQuotes(value)));
  }
  if (contains(flag.value, "=") && !contains(value, "=")) {
    throw Failure(formatted("{} takes {}, not {}", flag.name, flag.value, inQuotes(value)));
  }
  const auto choices = split(flag.value, "|");
  if (choices.size() > 1 && !holds(choices, value)) {
    throw Failure(formatted("{} takes {}, not {}", flag.name,
                            listed({choices.begin(), choices.end()}), inQuotes(value)));
  }
}

/// CLI11 would take `--nodes=` for a flag whose value comes next, and suggests nothing for an
/// unknown flag.
void checkWords(const Strings& words, const Command& command, const std::vector<Flag>& flags) {
  for (const std::string& word : words) {
    if (word == "--") {
      return;
    }
    if (!word.starts_with("--")) {
      continue;
    }
    const std::string name = word.substr(0, word.find('='));
    const auto flag = std::ranges::find(flags, name, &Flag::name);
    if (flag == flags.end()) {
      Strings names;
      for (const Flag& each : flags) {
        names.emplace_back(each.name);
      }
      const auto near = nearest(name, names);
      throw Failure(formatted("{} has no option {}; {}", command.name, inQuotes(name),
                              near ? formatted("did you mean {}?", *near)
                                   : formatted("see moeconf {} --help", command.name)));
    }
    if (flag->value.empty() && name != word) {
      throw Failure(formatted("{} takes no value", name));
    }
    if (word.size() == name.size() + 1) {
      checkValue(*flag, "");
    }
  }
}

Arguments parse(const Command& command, Strings words) {
  const std::vector<Flag> flags = command.flags();
  checkWords(words, command, flags);
  CLI::App app;
  app.set_help_flag();
  Arguments arguments;
  std::vector<std::pair<const Flag*, CLI::Option*>> options;
  for (const Flag& flag : flags) {
    const auto mentions = [&](const std::string& word) {
      return word.starts_with(flag.name) ||
             (!flag.shortName.empty() && word.starts_with(flag.shortName));
    };
    // Declaring an option costs more than the rest of a run's start-up, so only those in use are.
    if (std::ranges::none_of(words, mentions)) {
      continue;
    }
    const std::string names = flag.shortName.empty()
                                  ? std::string(flag.name)
                                  : formatted("{},{}", flag.shortName, flag.name);
    CLI::Option* option = flag.value.empty()
                              ? app.add_flag(names)
                              : app.add_option(names)->expected(1)->allow_extra_args(false);
    options.emplace_back(&flag, option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
  // CLI11 takes time quadratic in the number of operands, and `check` may get thousands.
  const auto lastFlag = std::find_if(words.rbegin(), words.rend(), [](const std::string& word) {
    return word.starts_with('-') && word != "-";
  });
  const auto plainTail =
      lastFlag == words.rend()
          ? words.begin()
          : std::min(lastFlag.base() + (lastFlag.base() == words.end() ? 0 : 1), words.end());
  const Strings tail(plainTail, words.end());
  words.erase(plainTail, words.end());
  const std::string last = words.empty() ? "" : words.back();
  app.allow_extras();
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ArgumentMismatch&) {
    throw Failure(formatted("{} has no value; is a shell variable unset?", last));
  } catch (const CLI::ParseError& error) {
    throw Failure(error.what());
  }
  arguments.operands = app.remaining();
  const auto separator = std::ranges::find(arguments.operands, "--");
  const auto stray =
      std::find_if(arguments.operands.begin(), separator,
                   [](const std::string& word) { return word.size() > 1 && word[0] == '-'; });
  if (stray != separator) {
    throw Failure(formatted("{} has no option {}; see moeconf {} --help", command.name,
                            inQuotes(*stray), command.name));
  }
  if (separator != arguments.operands.end()) {
    arguments.operands.erase(separator);
  }
  arguments.operands.insert(arguments.operands.end(), tail.begin(), tail.end());

  for (const auto& [flag, option] : options) {
    if (option->count() == 0) {
      continue;
    }
    if (option->count() > 1 && !flag->repeats && !flag->value.empty()) {
      throw Failure(formatted("{} is given twice", flag->name));
    }
    for (const std::string& value : flag->value.empty() ? Strings() : option->results()) {
      checkValue(*flag, value);
    }
    arguments.flags[flag->name] = flag->value.empty() ? Strings{""} : option->results();
  }
  if (holds(arguments.operands, "")) {
    throw Failure("a file name is empty; is a shell variable unset?");
  }
  if (arguments.operands.size() > command.mostOperands) {
    throw Failure(formatted("unexpected {}; usage: moeconf {} [OPTIONS] {}",
                            inQuotes(arguments.operands.back()), command.name, command.operands));
  }
  return arguments;
}

Exit run(Strings words) {
  if (words.empty()) {
    printMessage(overview());
    return Exit::UsageOrFile;
  }
  if (words[0] == "help" && words.size() > 1) {
    words = {words[1], "--help"};
  }
  if (oneOf(words[0], {"help", "--help", "-h", "--version"})) {
    printData(words[0] == "--version" ? "moeconf " MOECONF_VERSION "\n" : overview());
    return Exit::Fine;
  }
  const auto command = std::ranges::find(commands(), words[0], &Command::name);
  if (command == commands().end()) {
    Strings names;
    for (const Command& each : commands()) {
      names.emplace_back(each.name);
    }
    throw Failure(
        formatted("there is no command {}; {}", inQuotes(words[0]), suggestion(words[0], names)));
  }
  if (holds(words, "--help") || holds(words, "-h")) {
    printData(helpFor(*command));
    return Exit::Fine;
  }
  words.erase(words.begin());
  Session session(parse(*command, std::move(words)));
  return session.start() ? command->run(session) : session.report();
}

}  // namespace
}  // namespace moeconf::cli

int main(int argc, char** argv) {
  using namespace moeconf;
  cli::prepareProcess();
  cli::Exit status = cli::Exit::UsageOrFile;
  try {
    status = cli::run(Strings(argv + 1, argv + argc));
  } catch (const cli::Failure& failure) {
    cli::printMessage(formatted("moeconf: error: {}\n", failure.what()));
  } catch (const std::exception& error) {
    cli::printMessage(formatted("moeconf: internal error: {}\n", error.what()));
  }
  cli::endProcess(status);
}
