#pragma once

#include "shell/expander.hpp"

namespace moeconf::shell {

/// True for a builtin that only changes variables, such as `export`.
bool isDeclaration(std::string_view command);

/// Follows those builtins, and reports assignments that bash would not take as meant.
class Declarations {
 public:
  /// The findings point into whichever file `currentFile` points to at that time.
  Declarations(const SourcePtr& currentFile, Variables& variables, Expander& expander,
               Findings& findings)
      : currentFile_(currentFile),
        variables_(variables),
        expander_(expander),
        findings_(findings) {}

  void read(std::string_view builtin, Tokens arguments);

  /// Reports the statements `NAME = 1` and `NAME= 1`, which run a command and set nothing.
  void checkSpacing(Tokens statement);

 private:
  /// Returns the name of the variable. It is empty if only running the script would give it.
  std::string_view declare(const Token& word);

  bool isRefusedByExport(const Token& word);
  void reportRefusedWord(const Token& word, const Token& previous);
  void reportSpace(const Token& word);

  const SourcePtr& currentFile_;
  Variables& variables_;
  Expander& expander_;
  Findings& findings_;
};

}  // namespace moeconf::shell
