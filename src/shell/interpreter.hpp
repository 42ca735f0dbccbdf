#pragma once

#include "shell/environment.hpp"
#include "shell/expander.hpp"
#include "shell/paths.hpp"
#include "shell/session.hpp"

namespace moeconf::shell {

/// One shell, as it would run a script. Each group of its methods has the file that it names.
class Interpreter {
 public:
  explicit Interpreter(Session& session);

  void runMainScript(const SourcePtr& script);
  void invoke(const Invocation& invocation);

 private:
  struct Function {
    SourcePtr source;
    const Command* definition = nullptr;
    bool wasCalled = false;
  };

  struct Loop {
    Paths::Waiting broken;
    Paths::Waiting continued;
  };

  /// Variables as they were before a function or one command replaced them.
  using SavedVariables = std::vector<std::pair<std::string, Variable>>;

  /// Where `break`, `return` and `exit` lead. Null where there is no such place.
  struct Targets {
    std::vector<Loop*> loops;
    Paths::Waiting* returned = nullptr;
    Paths::Waiting* exited = nullptr;
    SavedVariables* locals = nullptr;
  };

  /// A loop of any kind. `test` and `advance` leave the status.
  struct Rounds {
    std::function<void()> test;
    const Command& body;
    std::function<void()> advance;
    /// Its condition is a constant, so only something outside the script can end it.
    bool isEndless = false;
  };

  /// An assignment whose words are expanded.
  struct Change {
    std::string name;
    std::optional<std::string> index;
    bool appends = false;
    /// Nothing for a name alone.
    std::optional<Value> value;
    /// For `NAME=(...)`. An item may have a key.
    std::optional<std::vector<std::pair<std::optional<std::string>, Value>>> items;
  };

  using Action = std::function<void()>;
  using Builtin = void (Interpreter::*)(ValueSpan words);

  // flow.cpp: lists, branches and subshells.
  void run(const Command& command);
  void runBare(const Command& command);
  void runChain(const Command& chain);
  void runPipeline(const Command& pipeline);
  void runIf(const Command& command);
  void runCase(const Command& command);
  void runCaseArm(const Command& command, std::size_t arm);
  void inSubshell(const Action& action);
  void inBranch(bool isUncertain, const Action& action);
  void divide(Paths::Waiting& afterSuccess, Paths::Waiting& afterFailure);
  void sendToBackground(std::size_t firstCommand);
  void testArithmetic(std::string_view expression);

  // loops.cpp
  void runWhile(const Command& loop);
  void runFor(const Command& loop);
  void runCountingFor(const Command& loop);
  void runRounds(const Rounds& rounds);
  void runRound(const Rounds& rounds, Loop& loop, bool isUncertain);
  void runUncertainRounds(const Rounds& rounds, Loop& loop, std::size_t firstCommand);

  // streams.cpp: redirections, and the commands whose output is known.
  void runRedirected(const Command& command);
  Stream inputFrom(const Redirection& redirection);
  std::optional<Value> outputOf(std::string_view commands);
  void print(const Value& text);
  void printUnknown();
  bool runTextCommand(ValueSpan words);
  void runCat(ValueSpan words);
  void runTee(ValueSpan words);
  void runPrintf(ValueSpan words);
  void runRead(ValueSpan words);
  std::optional<Value> takeInput(bool takesAll);

  // commands.cpp: simple commands.
  void runSimple(const Command& command);
  void runWords(Values words);
  std::size_t takeWrapper(ValueSpan words, SavedVariables& saved);
  void runProgram(Values words);
  void addIfWanted(Values words);
  Function* findFunction(const std::string& name);
  void call(Function& function, Values arguments, bool areOwn);
  void callIdleFunctions();
  void save(std::string_view name, SavedVariables& saved);
  void restore(SavedVariables& saved);

  // builtins.cpp
  static Builtin builtinNamed(std::string_view name);
  void succeed(ValueSpan words);
  void fail(ValueSpan words);
  void runTest(ValueSpan words);
  void runExit(ValueSpan words);
  void runBreak(ValueSpan words);
  void runShift(ValueSpan words);
  void runSet(ValueSpan words);
  void runUnset(ValueSpan words);
  void runLet(ValueSpan words);
  void runCd(ValueSpan words);
  void runGetopts(ValueSpan words);
  void runMapfile(ValueSpan words);
  void endBackground(ValueSpan words);

  // declarations.cpp: assignments, `export` and its like.
  Change expandChange(const Assignment& assignment, const std::optional<Tokens>& items);
  void apply(Change change);
  void applyItems(Change change);
  void assign(std::string_view name, Value value);
  void assignUnknown(std::string_view name, const Origin& origin);
  void assignUnknownList(std::string_view name, const Origin& origin);
  void exportValue(const std::string& name, Value value);
  void runDeclaration(std::span<const Word> words);
  std::vector<Change> declaredChanges(std::span<const Word> arguments, bool isExport);
  void declare(Change change, std::string_view builtin, std::string_view options);

  // nesting.cpp: other files and other shells.
  Interpreter(Interpreter& parent, bool inheritsVariables);
  void runScript(const SourcePtr& text);
  bool runFile(const SourcePtr& file, const Action& action);
  bool runShell(ValueSpan words);
  bool runScriptAt(const Value& path, ValueSpan arguments);
  void runInNewShell(const SourcePtr& text, ValueSpan arguments);
  void runSource(ValueSpan words);
  void runEval(ValueSpan words);
  SourcePtr findFile(const Value& path);
  void noteMissingFile(const Value& path);
  bool loadVariables(const Value& path);
  bool loadsVariables(const Command& loop);
  void adoptSite(const Invocation& invocation, Interpreter& caller);

  Session& session_;
  /// Null for the script's own shell.
  Interpreter* parent_ = nullptr;
  /// The text that the running command stands in.
  SourcePtr source_;
  Variables variables_;
  Paths paths_;
  Environment environment_;
  Expander expander_;

  std::map<std::string, Function, std::less<>> functions_;
  Targets targets_;
  /// Null for a terminal.
  Stream* input_ = nullptr;
  Stream* output_ = nullptr;

  std::shared_ptr<const Site> site_;
  /// As `Invocation::scripts`. May be null.
  const std::map<std::string, SourcePtr>* mountedScripts_ = nullptr;
  /// Some of its variables come from a file that cannot be read.
  bool hasUnreadVariables_ = false;
  /// True after `set -a`.
  bool exportsAll_ = false;
  /// The functions in a script of ours only supervise its servers, and reading them takes long.
  bool followsCalls_ = true;
  std::size_t substitutions_ = 0;
};

/// The variable that holds where `cd` has led, as `Search::folder`.
inline constexpr std::string_view kFolder = ".";

bool isDeclaration(std::string_view command);

/// Reports the statements `NAME = 1` and `NAME= 1`, which run a command and set nothing.
void checkSpacing(const SourcePtr& source, std::span<const Word> words, Findings& findings);

}  // namespace moeconf::shell
