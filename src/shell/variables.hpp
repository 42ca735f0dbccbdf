#pragma once

#include <map>
#include <set>

#include "shell/branches.hpp"
#include "shell/inheritance.hpp"
#include "shell/shell.hpp"

namespace moeconf::shell {

/// What some words of a script expand to.
struct Expansion {
  ShellWords words;
  /// The variables and substitutions that the unknown words depend on.
  Strings unknowns;
  /// For an assigned value that holds an inherited one.
  std::optional<Inheritance> inheritance;
  bool isArray = false;
};

/// Limits how much a script may expand, because each line can double a value.
class ExpansionBudget {
 public:
  /// The limit is reported in whichever file `currentFile` points to at that time.
  ExpansionBudget(const SourcePtr& currentFile, Findings& findings)
      : currentFile_(currentFile), findings_(findings) {}

  /// Counts a value, and the bytes of its text.
  void spend(std::string_view text = {}) { spentBytes_ += kBytesPerValue + text.size(); }

  /// Reports the limit when it first returns true.
  bool exhausted();

 private:
  /// About the size of a `Node`. It is fixed, so that the limit is the same on every platform.
  static constexpr std::size_t kBytesPerValue = 168;

  const SourcePtr& currentFile_;
  Findings& findings_;
  std::size_t spentBytes_ = 0;
  bool reported_ = false;
};

/// The variables of a script, at the place where it is being read.
class Variables {
 public:
  struct Variable {
    /// One word, or an array's items.
    Expansion value;
    bool exported = false;
    /// The branch in which the value was set.
    BranchId branch = Branches::kTopLevel;
  };

  /// A variable as it was before a command's own assignment replaced it.
  struct Saved {
    std::string name;
    std::optional<Variable> variable;
  };

  Variables(const ShellVariables& given, const Branches& branches, const VariableFilter& essential,
            ExpansionBudget& budget);

  /// The value that the script gave to a variable. It is null if the value is not certain here, or
  /// if it is unknown and `--var` replaces it.
  const Expansion* scriptValue(std::string_view name);

  /// For a variable that has no `scriptValue`: the value from `--var`, or else `fallback` if the
  /// script has not set the variable in any branch.
  std::optional<std::string_view> substitute(std::string_view name,
                                             std::optional<std::string_view> fallback) const;

  /// True if the script has neither set nor unset the variable so far, and `--var` does not give
  /// it.
  bool isInherited(std::string_view name) const;
  /// A function or a loop may use a variable above the line that sets it. So at the end of the
  /// script, this takes back that such a variable is inherited.
  void forgetReplacedVariables(ShellCommand& command) const;

  /// The exported variables, as an object. A copy of all of them for each command takes quadratic
  /// time and memory. So after many copies, it holds only those that are essential or have changed
  /// since the last call.
  Node environment();
  /// True if the next environment lacks a variable for that reason.
  bool omitsVariables() const { return omitsVariables_; }

  Variable& assign(std::string_view name, Expansion value);
  /// For a variable that gets a value which only running the script would give.
  void makeUnknown(std::string_view name, const Origin& origin);
  /// Sets and exports a variable for the rest of the script, whatever branch is open.
  void setFromEnvFile(const Node& entry);
  /// This also holds for a value that the variable gets later.
  void markExported(std::string_view name);
  void stopExporting(std::string_view name);
  void unset(std::string_view name);

  Saved save(std::string_view name) const;
  void restore(Saved saved);

 private:
  using Names = std::set<std::string, std::less<>>;

  const Expansion* valueIfUsable(std::string_view name, const Variable& variable);
  Node wholeEnvironment();
  Node shortEnvironment();
  void addIfExported(Node& env, std::string_view name, const Variable& variable);
  Node exportedValue(std::string_view name, const Variable& variable);
  /// For a variable that is about to change.
  Variable& findOrAdd(std::string_view name);
  void erase(std::string_view name);

  std::map<std::string_view, std::string_view> given_;
  const Branches& branches_;
  const VariableFilter& essential_;
  ExpansionBudget& budget_;
  std::map<std::string, Variable, std::less<>> variables_;
  /// Variables that have had a value which does not hold the inherited one.
  Names replaced_;
  Names unset_;
  /// Variables that are exported before they have a value. Every caller exports `PATH`.
  Names exportedEarly_{"PATH"};

  std::size_t copiedVariables_ = 0;
  /// What the next environment holds, once that is not everything.
  std::optional<Names> shortList_;
  bool omitsVariables_ = false;

  /// What every variable expands to after the budget is exhausted.
  Expansion nothing_;
};

}  // namespace moeconf::shell
