#pragma once

#include <set>

#include "shell/tokens.hpp"

namespace moeconf {

/// One simple command of a script as it is written. Nothing in it is expanded.
struct Statement {
  /// Without the keywords and assignments in front of the command. Never empty.
  shell::Tokens words;
  /// It has no command, and its only word is its last assignment.
  bool onlyAssigns = false;
  /// Null if it has none, or only one to another descriptor or to /dev/null.
  const shell::Token* outputFile = nullptr;
  /// It reads the output of the statement before it.
  bool followsPipe = false;
};

/// The word that names the file of `source FILE`. Null for any other statement.
const shell::Token* loadedFileOf(const Statement& statement);

/// A word with its variables and substitutions left out.
std::string literalText(const shell::Token& word);

/// A script's statements, in the order of its text.
class ScriptOutline {
 public:
  explicit ScriptOutline(const SourcePtr& script);
  ScriptOutline(const ScriptOutline&) = delete;
  ScriptOutline& operator=(const ScriptOutline&) = delete;

  const std::vector<Statement>& statements() const { return statements_; }
  /// The names of the functions that it defines.
  const std::set<std::string_view>& functions() const { return functions_; }

 private:
  void readRedirection(shell::Token::Kind kind, shell::Tokens& rest);
  void endStatement(shell::Token::Kind end, shell::Tokens& rest);
  shell::Tokens readKeywords(shell::Tokens words);

  shell::WordStorage storage_;
  std::vector<shell::Token> tokens_;
  /// The words of all statements, without the redirections between them.
  std::vector<shell::Token> words_;
  std::vector<Statement> statements_;
  std::set<std::string_view> functions_;

  // The statement that has not ended yet.
  Statement open_;
  std::size_t firstWord_ = 0;

  // What is open around it.
  int openSubshells_ = 0;
};

}  // namespace moeconf
