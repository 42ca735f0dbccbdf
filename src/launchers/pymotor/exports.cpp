#include "launchers/pymotor/exports.hpp"

#include "launch/launch_values.hpp"
#include "launch/reading.hpp"

namespace moeconf::pymotor {
namespace {

/// The traits rule out a Secret.
std::string exportedText(std::string_view name, const LaunchValue& form) {
  if (const auto* reference = std::get_if<FromEnv>(&form)) {
    return requiredVariable(reference->variable);
  }

  const ShellExtension parts = shellExtension(name, std::get<Extension>(form));
  return parts.before + parts.inherited + parts.after;
}

/// The deploy script would turn a tab into a backslash and a letter.
std::optional<LaunchValue> writtenForm(const Node& variable) {
  const std::string& text = variable.text();
  if (!contains(text, "${") || contains(text, "\t")) {
    return std::nullopt;
  }

  std::optional<LaunchValue> form = formInDoubleQuotes(variable.key(), text);
  const bool isAsWritten = form && exportedText(variable.key(), *form) == text;
  return isAsWritten ? form : std::nullopt;
}

}  // namespace

Node exportsOf(const Node& variables) {
  Node exports = variablesAsText(variables);

  // The forms come last, because one may name a variable that has plain text.
  for (const Node& variable : variables) {
    if (const std::optional<LaunchValue> form = launchValueOf(variable)) {
      exports.take(variable.key());
      exports.set(variable.key(), {exportedText(variable.key(), *form), variable.origin});
    }
  }
  return exports;
}

Node takeLaunchValues(Node& section) {
  Node forms = Node::object();
  section.eraseIf([&](const Node& variable) {
    const std::optional<LaunchValue> form = writtenForm(variable);
    if (form) {
      forms.set(variable.key(), launchNode(*form, variable.origin));
    }
    return form.has_value();
  });
  return forms;
}

}  // namespace moeconf::pymotor
