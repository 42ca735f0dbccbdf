#pragma once

#include "deployment/traits.hpp"
#include "document/findings.hpp"
#include "document/node.hpp"

// Numbers as vLLM's command line reads them.
namespace moeconf::vllm {

/// As Python's `int` reads text: with spaces around it, leading zeros and underscores.
std::optional<Int> pythonInteger(std::string_view text);

/// The same, or with a suffix: `32k` is 32,000 and `32K` is 32,768.
std::optional<Int> scaledInteger(std::string_view text);

/// As Python's `float` reads text.
std::optional<double> pythonReal(std::string_view text);

/// What to write in place of a text that is nearly a number. It may be empty.
std::string numberHelp(std::string_view text);

/// Reports the values that do not have the form that their flag takes, and makes them unknown. A
/// number in any spelling that vLLM reads becomes that number. A placeholder in a script may
/// be meant, but one in a spec would be rendered.
void readFlagValues(Node& flags, WrittenAs writtenAs, Findings& findings);

}  // namespace moeconf::vllm
