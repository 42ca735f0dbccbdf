#pragma once

#include "document/launch_value.hpp"
#include "shell/tokens.hpp"

// How a script uses the variables that it inherits from its caller.
namespace moeconf::shell {

/// A part of a word that gives one variable's value: `$X`, `${X:-fallback}` or `${X:+:$X}`.
struct Reference {
  std::string_view variable;
  std::optional<std::string_view> fallback;
  /// The text that `${X:+...}` puts around a value that is not empty.
  std::string before;
  std::string after;

  bool isConditional() const { return !before.empty() || !after.empty(); }
};

std::optional<Reference> referenceIn(const WordPart& part);

/// The variable that `${X:=text}` or `${X=text}` may set.
std::optional<std::string_view> variableSetBy(const WordPart& part);

/// A value that is known, except that one inherited variable stands in it.
struct Inheritance {
  std::string variable;
  std::string before;
  std::string after;
  /// What `${X:+...}` names as the separator.
  std::optional<std::string> separator;
  /// From `${X:-text}`, with some text.
  bool hasFallback = false;

  bool addsText() const { return !before.empty() || !after.empty(); }

  /// Empty unless one separator divides the added text from the inherited value.
  std::optional<Extension> extension() const;
};

/// True for a search path such as `PYTHONPATH`. If a script inherits it, it is exported already.
bool isSearchPath(std::string_view variable);

/// True for a variable such as `RANDOM`, which comes from bash and not from the caller.
bool isSetByShell(std::string_view variable);

}  // namespace moeconf::shell
