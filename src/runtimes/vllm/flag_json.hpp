#pragma once

#include "document/findings.hpp"
#include "shell/shell.hpp"

// The flags whose value is JSON. `flag` is a long name without its dashes.
namespace moeconf::vllm {

/// Turns JSON text into a tree. If the flag needs JSON and the text is none, it is reported and
/// becomes unknown.
void parseJsonValue(Node& value, std::string_view flag, Findings& findings);

/// Whether the script spells this word as JSON that bash does not pass on as it stands: its own
/// double quotes are unquoted or nested in others, or its braces and commas are expanded.
bool isJsonChangedByShell(const ShellWord& word);

void reportJsonChangedByShell(const Origin& value, std::string_view flag, Findings& findings);

/// The JSON object in a word that has holes, with an unknown value in place of each. Absent if the
/// holes hide its keys or its form.
Node partlyKnownJson(const ShellWord& word);

}  // namespace moeconf::vllm
