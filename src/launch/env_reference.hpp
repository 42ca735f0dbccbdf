#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

// The rule `env-reference`: plain text that looks as if a shell would expand it.
namespace moeconf {

/// Whether the launcher can complete a form in the place of the text, so that a help may show one.
enum class Forms { Available, Unavailable };

void envReferenceOfVariable(const Node& variable, Forms forms, Findings& findings);

/// An option may well hold a `$`, as a chat template does. So this reports only a value, or an item
/// of a list, that is nothing but `$NAME`.
void envReferenceOfOption(const Node& option, Forms forms, Findings& findings);

}  // namespace moeconf
