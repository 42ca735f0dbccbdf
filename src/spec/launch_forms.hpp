#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

// Reads the forms of document/launch_value.hpp as a user writes them. `name` is the value's full
// path, for messages. After an error, each function gives an `Unknown` node.
namespace moeconf {

/// The characters that need no quoting inside a shell's `${X:+...}`.
inline constexpr std::string_view kSeparatorCharacters = ":;,| ";

/// Checks a form's keys and their values. It may lack a key, which another layer can give.
Node normaliseForm(const Node& given, const std::string& name, Findings& findings);

/// Checks that a normalised form lacks nothing.
Node completeForm(const Node& form, const std::string& name, Findings& findings);

/// Normalises a form that is an option's value, or an item of its list. Any other map is the
/// engine's own.
void normaliseFormsOfOption(Node& option, const std::string& name, Findings& findings);

/// `completeForm` for each form in a map of variables or of options.
void completeForms(Node& map, const std::string& name, Findings& findings);

}  // namespace moeconf
