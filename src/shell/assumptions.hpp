#pragma once

#include <set>

#include "shell/hole.hpp"

namespace moeconf::shell {

/// The answer to a condition. Nothing if only running the script would give it.
using Truth = std::optional<bool>;

/// Whether the text is empty. Around a hole, spaces may be a part of what is not known.
Truth isEmptyText(std::string_view text);

/// True for a variable that the shell or the login sets, such as `RANDOM` or `HOME`.
bool isAlwaysSet(std::string_view variable);
/// True for those of them that the script does not get from its caller.
bool isSetByShell(std::string_view variable);

/// A script is read as if its caller gave it no arguments and none of its settings. Where that
/// starts nothing, it is read again with more of them unknown.
class Assumptions {
 public:
  using Names = std::set<std::string, std::less<>>;

  bool needsArguments = false;
  bool needsAllVariables = false;
  Names neededVariables;

  /// Whether the variable or argument of this name counts as not given. That is remembered.
  bool takeAsUnset(std::string_view name);
  /// The same where the script has a default for it, which is not empty.
  bool takeDefault(std::string_view name);

  /// The text as a condition sees it. It still has the holes that nothing is assumed about.
  std::string inCondition(std::string_view text);

  /// The names that were taken as not given. An argument has its number, and `#` stands for all.
  const Names& made() const { return made_; }

 private:
  Names made_;
};

}  // namespace moeconf::shell
