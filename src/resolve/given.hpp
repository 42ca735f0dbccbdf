#pragma once

#include "deployment/fact.hpp"

// What a normalised spec can say about a key, apart from its value.
namespace moeconf {

/// Whether the spec has the key, and does not unset it with null. The value may be invalid.
inline bool isGiven(const Node& value) {
  return value.present() && !value.isNull();
}

/// Whether the spec gives a value that has been reported as wrong.
template <class T>
bool isInvalid(const Fact<T>& fact) {
  return fact.given() && !fact;
}

}  // namespace moeconf
