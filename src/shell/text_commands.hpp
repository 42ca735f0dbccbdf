#pragma once

#include "shell/budget.hpp"

// The commands whose output follows from their words and their input.
namespace moeconf::shell {

/// Whether `printedBy` knows this command.
bool isTextCommand(std::string_view name);

/// What the command prints. `input` is null if it is not known. Nothing if the output is not known.
std::optional<Value> printedBy(ValueSpan words, const Value* input, Budget& budget);

/// The same for `printf`, from its format on.
std::optional<Value> printedByFormat(ValueSpan arguments, Budget& budget);

}  // namespace moeconf::shell
