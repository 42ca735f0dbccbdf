#include "document/path.hpp"
#include "document/print.hpp"
#include "shell/interpreter.hpp"

namespace moeconf::shell {
namespace {

/// In `--port=$2`, the flag is known although its value is not.
void addShellWords(Value value, ShellWords& words) {
  const std::size_t equals =
      value.text.starts_with("--") ? value.text.find('=') : std::string::npos;
  if (equals == std::string::npos || value.isKnown() || hasHole(value.text.substr(0, equals))) {
    words.push_back(ShellWord::of(std::move(value)));
    return;
  }

  words.push_back({.text = value.text.substr(0, equals), .origin = value.origin});
  value.text.erase(0, equals + 1);
  words.push_back(ShellWord::of(std::move(value)));
}

/// True for a command that a loop tries again, and that has ended by then.
bool repeatsCommand(const ShellCommand& command, const ShellCommand& previous) {
  const auto isSame = [](const ShellWord& one, const ShellWord& other) {
    return one.origin.offset == other.origin.offset && one.text == other.text &&
           one.partlyKnown == other.partlyKnown;
  };
  const auto hostOf = [](const ShellCommand& each) { return each.site ? each.site->host : ""; };

  return !previous.runsBesideNext() && hostOf(previous) == hostOf(command) &&
         std::ranges::equal(previous.words, command.words, isSame) &&
         toCompactJson(previous.env) == toCompactJson(command.env);
}

bool startsWithVariable(const Value& word) {
  const std::size_t equals = word.text.find('=');
  return equals != std::string::npos && isVariableName(word.text.substr(0, equals));
}

}  // namespace

void Interpreter::runSimple(const Command& command) {
  checkSpacing(source_, command.words, session_.findings);

  const auto assigns = [](const Word& word) { return asAssignment(*word.token).has_value(); };
  const auto name = std::ranges::find_if_not(command.words, assigns);
  const std::span<const Word> rest(name, command.words.end());
  if (!rest.empty() && isDeclaration(rest.front().token->text)) {
    runDeclaration(rest);
    return;
  }

  const std::size_t substitutionsBefore = substitutions_;
  const std::size_t commandsBefore = session_.commands.size();
  Values words;
  expander_.usedOwnArguments = false;
  for (const Word& word : rest) {
    expander_.expandWord(*word.token, words);
  }

  // In front of a command, assignments hold for that command only.
  SavedVariables saved;
  for (const Word& word : std::span(command.words.begin(), name)) {
    Change change = expandChange(asAssignment(*word.token).value(), word.items);
    if (!words.empty()) {
      save(change.name, saved);
      variables_.change(change.name).exported = Variable::Export::Yes;
    }
    apply(std::move(change));
  }

  if (!words.empty()) {
    runWords(std::move(words));
  } else if (substitutions_ == substitutionsBefore) {
    paths_.status = true;
  }
  restore(saved);

  if (session_.commands.size() > commandsBefore && !rest.empty()) {
    session_.texts.launches.insert({source_.get(), command.offset, rest.back().token->offset});
  }
}

void Interpreter::runWords(Values words) {
  if (Function* function = followsCalls_ ? findFunction(words.front().text) : nullptr) {
    words.erase(words.begin());
    call(*function, std::move(words), expander_.usedOwnArguments);
    return;
  }

  const bool replacesShell = words.front().text == "exec" && words.size() > 1;
  SavedVariables saved;
  while (const std::size_t length = words.empty() ? 0 : takeWrapper(words, saved)) {
    session_.budget.spendSteps(words.size());
    words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(length));
  }

  if (words.empty()) {
    printUnknown();
    paths_.status.reset();
  } else if (const Builtin builtin = builtinNamed(words.front().text)) {
    (this->*builtin)(words);
  } else if (!runTextCommand(words)) {
    runProgram(std::move(words));
  }
  restore(saved);

  if (replacesShell) {
    runExit(Values{{"exit"}});
  }
}

/// For a command that only starts the rest of its words: the number of words that are its own.
std::size_t Interpreter::takeWrapper(ValueSpan words, SavedVariables& saved) {
  const std::string_view name =
      words.front().text == "/usr/bin/env" ? "env" : std::string_view(words.front().text);
  const bool asksAboutCommand = words.size() > 1 && oneOf(words[1].text, {"-v", "-V"});
  if (!oneOf(name, {"exec", "nohup", "env", "setsid", "sudo", "command", "builtin"}) ||
      asksAboutCommand) {
    return 0;
  }

  std::size_t length = 1;
  for (; length < words.size(); ++length) {
    const Value& word = words[length];
    if (oneOf(word.text, {"-u", "-g", "-a", "-C"}) && length + 1 < words.size()) {
      ++length;
      if (name == "env" && word.text == "-u") {
        save(words[length].text, saved);
        variables_.change(words[length].text) = {.shape = Variable::Shape::Unset};
      }
    } else if (startsWithVariable(word)) {
      const std::string variable = word.text.substr(0, word.text.find('='));
      save(variable, saved);
      exportValue(variable, word.part(variable.size() + 1));
    } else if (!word.text.starts_with('-')) {
      break;
    }
  }
  return length;
}

void Interpreter::runProgram(Values words) {
  ++session_.programsRun;

  const Forwarder& forwarder = session_.setup.forwarder;
  if (const std::optional<Invocations> started = forwarder ? forwarder(words) : std::nullopt) {
    for (const Invocation& invocation : *started) {
      invoke(invocation);
    }
  } else if (!runShell(words)) {
    // Python reads a here-document as its own code.
    const bool mayReadLaunch = !baseName(words.front().text).starts_with("python");
    if (input_ != nullptr && input_->isDocument && mayReadLaunch) {
      session_.addDocument(std::exchange(*input_, {}).text);
    }
    addIfWanted(std::move(words));
  }

  printUnknown();
  paths_.status.reset();
}

void Interpreter::addIfWanted(Values words) {
  ShellCommand command{.branch = session_.branch, .site = site_};
  command.words.reserve(words.size());
  for (Value& word : words) {
    if (!word.origin.source) {
      word.origin = session_.budget.place();
    }
    addShellWords(std::move(word), command.words);
  }
  if (!session_.setup.wanted(command.words)) {
    return;
  }

  command.omitsVariables = environment_.omitsVariables();
  command.env = hasUnreadVariables_ ? Node() : environment_.forNextCommand();
  if (session_.commands.empty() || !repeatsCommand(command, session_.commands.back())) {
    session_.commands.push_back(std::move(command));
  }
}

// Functions.

/// A nested shell has the functions that its parent exports.
Interpreter::Function* Interpreter::findFunction(const std::string& name) {
  if (const auto found = functions_.find(name); found != functions_.end()) {
    return &found->second;
  }

  const bool isExported = variables_[name + "()"].exported != Variable::Export::No;
  return parent_ != nullptr && isExported ? parent_->findFunction(name) : nullptr;
}

/// `areOwn` says that the arguments end with the script's own.
void Interpreter::call(Function& function, Values arguments, bool areOwn) {
  function.wasCalled = true;
  const Command& body = function.definition->parts.front();
  const SourcePtr caller = std::exchange(source_, function.source);

  SavedVariables locals;
  const std::optional<Int> firstOwn = variables_[kArguments].firstOwnArgument;
  save(kArguments, locals);
  Variable& list = variables_.change(kArguments) = Variable::list(std::move(arguments));
  list.firstOwnArgument = areOwn ? firstOwn : std::nullopt;

  Paths::Waiting returned;
  Targets outer = std::exchange(
      targets_, {.returned = &returned, .exited = targets_.exited, .locals = &locals});
  run(body);
  paths_.arriveFrom(returned);

  targets_ = std::move(outer);
  restore(locals);
  source_ = caller;
}

/// A file may only define functions, for another script or for a user to call.
void Interpreter::callIdleFunctions() {
  followsCalls_ = true;
  for (auto& entry : functions_) {
    if (entry.second.wasCalled) {
      continue;
    }

    paths_.isAlive = true;
    const Value anyArguments{.text = Hole::ofExpression("$@").mark(), .isUncertain = true};
    inSubshell([&] { call(entry.second, {anyArguments}, true); });
  }
}

void Interpreter::save(std::string_view name, SavedVariables& saved) {
  const Variable& variable = variables_[name];
  for (const Value& item : variable.items) {
    session_.budget.spendOn(item);
  }
  saved.emplace_back(name, variable);
}

void Interpreter::restore(SavedVariables& saved) {
  for (; !saved.empty(); saved.pop_back()) {
    variables_.change(saved.back().first) = std::move(saved.back().second);
  }
}

}  // namespace moeconf::shell
