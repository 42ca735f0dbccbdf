#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

enum class JsonDialect {
  /// moeconf's own inputs: comments and trailing commas are fine.
  Relaxed,
  /// An engine's file: all that a strict parser refuses is reported, and reading goes on where it
  /// can.
  Strict,
};

/// Whether text opens like JSON, or like a part of a JSON object that was copied without its
/// braces.
bool looksLikeJson(std::string_view text);
/// Absent after an error that ends reading.
Node parseJson(const SourcePtr& source, JsonDialect dialect, Findings& findings);
/// JSON inside a string, such as a flag's value. Every value gets `holder`'s origin. Absent if it
/// is not strict JSON, and `failure` then says why.
Node parseJsonText(const Node& holder, std::string& failure);

}  // namespace moeconf
