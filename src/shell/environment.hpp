#pragma once

#include "document/launch_value.hpp"
#include "shell/shell.hpp"
#include "shell/variables.hpp"

namespace moeconf::shell {

/// What a text adds to the inherited value of the variable `name`. Nothing unless that value is its
/// only hole, and one separator divides it from the added text.
std::optional<Extension> extensionIn(std::string_view text, std::string_view name);

/// True for a search path such as `PYTHONPATH`. If a script inherits it, it is exported already.
bool isSearchPath(std::string_view variable);

/// Gives each command the variables that are exported to it.
class Environment {
 public:
  Environment(Variables& variables, const VariableFilter& essential, Budget& budget)
      : variables_(variables), essential_(essential), budget_(budget) {}

  /// A copy of all variables for each command takes quadratic time and memory. So after many
  /// copies, it holds only those that are essential or have changed since the last call.
  Node forNextCommand();
  /// True if the next command lacks a variable for that reason.
  bool omitsVariables() const { return omitsVariables_; }

 private:
  Node everything();
  Node essentialAndChanged();
  void addIfExported(Node& env, std::string_view name, const Variable& variable);

  Variables& variables_;
  const VariableFilter& essential_;
  Budget& budget_;
  std::size_t copiedVariables_ = 0;
  bool omitsVariables_ = false;
};

}  // namespace moeconf::shell
