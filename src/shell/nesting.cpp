#include "document/path.hpp"
#include "shell/env_file.hpp"
#include "shell/interpreter.hpp"
#include "shell/storage.hpp"

namespace moeconf::shell {
namespace {

bool isWrittenScript(std::string_view text) {
  while (text.starts_with('#') && !text.starts_with(kWrittenScriptMark)) {
    const std::size_t lineEnd = text.find('\n');
    if (lineEnd == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(lineEnd + 1);
  }
  return text.starts_with(kWrittenScriptMark);
}

/// Those from `--var`. Where it gives none, there are none, unless the script needs some.
Variable ownArguments(const ShellVariables& given, bool areNeeded) {
  constexpr Int kMostArguments = 99;

  Variable arguments = Variable::list({});
  arguments.firstOwnArgument = 1;

  for (const auto& [name, text] : given) {
    const Int number = decimalNumber(name).value_or(0);
    if (number < 1 || number > kMostArguments) {
      continue;
    }

    while (std::ssize(arguments.items) < number) {
      const std::string missing = std::to_string(arguments.items.size() + 1);
      arguments.items.push_back(Value::of(Hole::ofVariable(Hole::Kind::Argument, missing), {}));
    }
    arguments.items[static_cast<std::size_t>(number - 1)] = {text};
  }

  if (areNeeded && arguments.items.empty()) {
    arguments.items = Variable::unknownList("1", {}).items;
  }
  return arguments;
}

/// What follows the options of `bash`.
struct ShellCall {
  bool runsText = false;
  bool readsInput = false;
  ValueSpan operands;
};

ShellCall shellCallOf(ValueSpan arguments) {
  ShellCall call;
  while (!arguments.empty() && arguments.front().text.find_first_of("-+") == 0) {
    const std::string& option = arguments.front().text;
    const bool isShort = !option.starts_with("--");
    call.runsText = call.runsText || (isShort && holds(option, 'c'));
    call.readsInput = call.readsInput || (isShort && holds(option, 's'));

    const bool takesValue = isShort && option.ends_with('o') && arguments.size() > 1;
    arguments = arguments.subspan(takesValue ? 2 : 1);
    if (option == "--") {
      break;
    }
  }
  call.operands = arguments;
  return call;
}

}  // namespace

Interpreter::Interpreter(Interpreter& parent, bool inheritsVariables)
    : Interpreter(parent.session_) {
  source_ = parent.source_;
  input_ = parent.input_;
  site_ = parent.site_;
  mountedScripts_ = parent.mountedScripts_;
  variables_.change(kArguments) = Variable::list({});
  variables_.change(kFolder) = parent.variables_[kFolder];
  if (!inheritsVariables) {
    return;
  }

  parent_ = &parent;
  hasUnreadVariables_ = parent.hasUnreadVariables_;
  session_.budget.spendBytes(parent.variables_.all().size());

  for (const auto& [name, variable] : parent.variables_.all()) {
    if (variable.exported != Variable::Export::No && variable.shape <= Variable::Shape::Scalar) {
      session_.budget.spendOn(variable.items.empty() ? Value() : variable.items.front());
      variables_.change(name) = variable;
    }
  }
}

void Interpreter::runMainScript(const SourcePtr& script) {
  followsCalls_ = !isWrittenScript(script->text());
  variables_.change(kArguments) =
      ownArguments(session_.setup.given, session_.assumptions.needsArguments);
  runFile(script, [&] { runScript(script); });

  if (session_.commands.empty() && session_.assumptions.needsAllVariables) {
    callIdleFunctions();
  }
}

/// Runs a text in this shell.
void Interpreter::runScript(const SourcePtr& text) {
  const Script& script = session_.parse(text);
  const SourcePtr outer = std::exchange(source_, script.source());
  run(script.root());
  source_ = outer;
}

/// Does `action` for a file, unless that is running already. Returns whether it gave commands.
bool Interpreter::runFile(const SourcePtr& file, const Action& action) {
  if (holds(session_.openFiles, file.get())) {
    session_.findings.skipped(formatted("what {} does when it starts itself", file->name()),
                              "give that run's arguments with --var");
    return false;
  }

  const std::size_t commandsBefore = session_.commands.size();
  session_.openFiles.push_back(file.get());
  action();
  session_.openFiles.pop_back();

  const bool launches = session_.commands.size() > commandsBefore;
  if (launches) {
    session_.noteLaunchesOf(*file);
  }
  return launches;
}

// Other shells.

void Interpreter::runInNewShell(const SourcePtr& text, ValueSpan arguments) {
  const Budget::Level level(session_.budget);
  Interpreter child(*this, true);

  Variable& list = child.variables_.change(kArguments);
  list.items.assign(arguments.begin(), arguments.end());
  list.firstOwnArgument =
      expander_.usedOwnArguments ? variables_[kArguments].firstOwnArgument : std::nullopt;
  child.runScript(text);
}

/// Follows `bash -c TEXT`, `bash FILE` and `./FILE.sh`. Returns false if that tells nothing.
bool Interpreter::runShell(ValueSpan words) {
  const std::string& program = words.front().text;
  if (program.ends_with(".sh")) {
    return runScriptAt(words.front(), words.subspan(1));
  }
  if (!program.ends_with("sh") || !oneOf(baseName(program), {"bash", "sh", "dash", "ash", "zsh"})) {
    return false;
  }

  const auto [runsText, readsInput, operands] = shellCallOf(words.subspan(1));
  if (runsText && !operands.empty()) {
    // The word after the text is its `$0`.
    runInNewShell(operands.front().asSource(),
                  operands.subspan(std::min<std::size_t>(operands.size(), 2)));
    return true;
  }
  if (!readsInput && !operands.empty()) {
    return runScriptAt(operands.front(), operands.subspan(1));
  }

  if (input_ != nullptr && input_->isKnown) {
    runInNewShell(std::exchange(*input_, {}).text.asSource(), operands);
  }
  return true;
}

bool Interpreter::runScriptAt(const Value& path, ValueSpan arguments) {
  const SourcePtr file = findFile(path);
  if (!file) {
    session_.noteMissingScript(path);
    return false;
  }

  // A script of ours is read by itself, with the other files of its folder.
  return !isWrittenScript(file->text()) && runFile(file, [&] { runInNewShell(file, arguments); });
}

void Interpreter::invoke(const Invocation& invocation) {
  const Budget::Level level(session_.budget);
  session_.budget.spendSteps();
  if (invocation.words.empty()) {
    return;
  }
  for (const Value& word : invocation.words) {
    session_.budget.spendOn(word);
  }

  Interpreter child(*this, !invocation.site);
  child.adoptSite(invocation, *this);

  const std::size_t firstCommand = session_.commands.size();
  child.runWords(invocation.words);
  if (invocation.background) {
    sendToBackground(firstCommand);
  }
}

void Interpreter::adoptSite(const Invocation& invocation, Interpreter& caller) {
  if (invocation.site) {
    // A container that ssh starts is on that host.
    Site site = *invocation.site;
    if (site_ && !site_->host.empty()) {
      site.host = site.host.empty() ? site_->host : formatted("{}/{}", site_->host, site.host);
    }
    site_ = std::make_shared<const Site>(std::move(site));
  }
  if (!invocation.scripts.empty()) {
    mountedScripts_ = &invocation.scripts;
  }

  for (const Value& file : invocation.variableFiles) {
    hasUnreadVariables_ = !loadVariables(file) || hasUnreadVariables_;
  }

  for (const Value& word : invocation.variables) {
    const std::size_t equals = word.text.find('=');
    const std::string name = word.text.substr(0, equals);

    if (!isVariableName(name)) {
      hasUnreadVariables_ = hasUnreadVariables_ || hasHole(name);
    } else if (equals != std::string::npos) {
      exportValue(name, word.part(equals + 1));
    } else if (const Variable& passed = caller.variables_[name];
               passed.exported != Variable::Export::No && passed.isSet()) {
      variables_.change(name) = passed;
    } else if (!passed.isSet()) {
      exportValue(name, {caller.expander_.valueOf(name).text, word.origin});
    }
  }
}

// Text that this shell reads.

void Interpreter::runEval(ValueSpan words) {
  paths_.status.reset();
  runScript(joined(words.subspan(1), " ").asSource());
}

void Interpreter::runSource(ValueSpan words) {
  paths_.status = true;
  const SourcePtr file = words.size() > 1 ? findFile(words[1]) : nullptr;
  if (!file) {
    noteMissingFile(words.back());
    return;
  }

  SavedVariables saved;
  if (words.size() > 2) {
    save(kArguments, saved);
    variables_.change(kArguments) = Variable::list({words.begin() + 2, words.end()});
  }

  Paths::Waiting returned;
  Paths::Waiting* const outer = std::exchange(targets_.returned, &returned);
  runFile(file, [&] { runScript(file); });
  targets_.returned = outer;

  paths_.arriveFrom(returned);
  restore(saved);
}

SourcePtr Interpreter::findFile(const Value& path) {
  if (mountedScripts_ != nullptr) {
    if (const auto found = mountedScripts_->find(baseName(path.text));
        found != mountedScripts_->end()) {
      return found->second;
    }
  }

  const Values& folder = variables_[kFolder].items;
  return session_.findFile(path, {.from = *source_,
                                  .folder = folder.empty() ? "" : folder.front().text,
                                  .takesAnyFolder = site_ != nullptr});
}

/// A file at an absolute path is the system's, such as the vendor's set_env.sh.
void Interpreter::noteMissingFile(const Value& path) {
  const std::string name = baseName(path.text);
  const bool isOfSystem = path.text.starts_with('/') || path.text.starts_with('~');

  // A script that is not written yet has no folder in which the file could be.
  if (!isOfSystem && !hasHole(name) && session_.setup.reader.status(source_->name())) {
    session_.findings.skipped(formatted("what a script loads from {}", name),
                              "put a copy of that file beside the script");
  }
}

/// Exports the `NAME=value` lines of a file. Returns false if it cannot be read.
bool Interpreter::loadVariables(const Value& path) {
  const SourcePtr file = findFile(path);
  if (!file) {
    noteMissingFile(path);
    return false;
  }

  session_.budget.spendBytes(file->text().size());
  if (!site_) {
    checkEnvFileStorage(file, *source_, session_.findings);
  }

  const Node entries = parseEnvFile(file, session_.findings);
  for (const Node& entry : entries) {
    session_.budget.spendSteps();
    exportValue(entry.key(), {entry.text(), entry.origin});
  }
  return entries.present();
}

/// A loop that reads a file is how a script exports an env file without running it. Returns whether
/// the command is such a loop.
bool Interpreter::loadsVariables(const Command& loop) {
  const Redirection& input = loop.redirections.front();
  if (loop.kind != Command::Kind::While || input.sign->kind != Token::Kind::InputFile ||
      !contains(std::string_view(source_->text()).substr(loop.offset, loop.end - loop.offset),
                "export")) {
    return false;
  }

  loadVariables(expander_.expandText(*input.target));
  return true;
}

}  // namespace moeconf::shell
