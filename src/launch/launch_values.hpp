#pragma once

#include "deployment/deployment.hpp"
#include "document/findings.hpp"
#include "document/launch_value.hpp"

// What all launchers share about the values that are completed when a server starts.
namespace moeconf {

// These report the forms that the launcher cannot express, and make them unknown.

/// Runs before the runtime completes the roles, which would take a form for a map of its own.
void refuseOptionForms(Deployment& deployment, Findings& findings);
/// Runs after that, because a form that extends a default has become plain text by then.
void refuseVariableForms(Deployment& deployment, Findings& findings);

/// Warns of text in the roles' values that is written as for a shell.
void checkPlainTexts(const Deployment& deployment, Findings& findings);

/// A reference can be a whole argument or an item of its list. This reports one that lies deeper.
void refuseNestedReferences(Node& arguments, Findings& findings);

/// Reports a `fromEnv` that names another of the `variables` that is a form too. Its value would
/// depend on the order in which they are set.
void refuseChainedReferences(Node& values, const Node& variables, Findings& findings);

/// Makes each `fromEnv` what a script's `$NAME` is read as. The rules take that as set, but
/// unknown.
void markReferencesUnknown(Deployment& deployment);

/// The variables that the `fromEnv` forms in a tree name. Each is added once.
void addNeededVariables(const Node& tree, Strings& names);

/// One shell word for a value. Only a `fromEnv` is expanded.
std::string argumentWord(const Node& value);

/// Expands to the variable's value, or stops the shell with a message. An empty value counts as
/// missing, because an empty key may turn a server's authentication off.
std::string requiredVariable(std::string_view name);

/// The form that does what `export NAME="text"` does, where only a `$` is special in the text.
std::optional<LaunchValue> formInDoubleQuotes(std::string_view name, std::string_view text);

/// An extension as a shell spells it. The caller quotes the three parts and joins them.
struct ShellExtension {
  std::string before;
  /// Expands to the inherited value with one separator, or to nothing.
  std::string inherited;
  std::string after;
};

ShellExtension shellExtension(std::string_view variable, const Extension& extension);

}  // namespace moeconf
