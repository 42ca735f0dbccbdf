#pragma once

#include "shell/variables.hpp"

// What is known of a variable that has one value on one way through a script, and another value on
// another.
namespace moeconf::shell {

bool areAlike(const Variable& one, const Variable& other);

/// It keeps the items, or the words of a text, that both have at their start or at their end.
Variable mergedByItems(std::string_view name, const Variable& one, const Variable& other);
Variable mergedAsWhole(std::string_view name, const Variable& one, const Variable& other);

}  // namespace moeconf::shell
