#pragma once

#include "document/node.hpp"

namespace moeconf {

/// A JSON Schema for editors. It describes the usual spelling of keys and values; moeconf itself
/// accepts more.
Node specSchema();

/// The text of docs/spec-keys.md.
std::string specReference();

}  // namespace moeconf
