#pragma once

#include "rules/keys.hpp"

// The rules on the value of one key.
namespace moeconf {

/// Reports a placeholder, a wrong type or a value out of range. Returns whether the value is valid.
/// It does not look inside a list or an object.
bool checkKeyValue(const Node& value, const Key& key, Findings& findings);

/// Makes a value `Unknown` after it has been reported, so that no other rule uses it.
void markRefused(Node& value);

}  // namespace moeconf
