#pragma once

#include "rules/keys.hpp"

// The rules on the value of one key.
namespace moeconf {

/// Reports a placeholder, a wrong type or a value out of range. Returns whether the value is valid.
/// It does not look inside a list or an object.
bool checkKeyValue(const Node& value, const Key& key, bool inDoubt, Findings& findings);

/// Converts `"4"`, `4.0` or `"true"` to the plain value, if that has this type.
void unquote(Node& value, KeyType type);

/// `[2001:db8::1]` without its brackets. Any other text is returned as it is.
std::string_view withoutBrackets(std::string_view address);

/// Makes a value `Unknown` after it has been reported, so that no other rule uses it.
void markRefused(Node& value);

}  // namespace moeconf
