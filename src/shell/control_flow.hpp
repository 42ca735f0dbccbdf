#pragma once

#include "shell/branches.hpp"
#include "shell/tokens.hpp"
#include "shell/variables.hpp"

namespace moeconf::shell {

/// Follows where branches and loops start and end, and makes unknown the variables whose values
/// depend on the run.
class ControlFlow {
 public:
  /// An unknown value gets its origin in whichever file `currentFile` points to at that time.
  ControlFlow(const SourcePtr& currentFile, Branches& branches, Variables& variables)
      : currentFile_(currentFile), branches_(branches), variables_(variables) {}

  /// Follows the keywords at the start of a statement, and returns the words after them.
  Tokens readKeywords(Tokens words);

  /// Reads `((i++))`, or the head of `for ((...))`. A variable that it may change becomes unknown.
  void readArithmetic(Tokens wordsBefore, std::string_view expression);

  /// After `${PORT:=8000}`, the variable may have either of two values.
  void followDefaultAssignments(Tokens words);

 private:
  void makeUnknown(std::string_view name);

  const SourcePtr& currentFile_;
  Branches& branches_;
  Variables& variables_;
};

}  // namespace moeconf::shell
