#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

enum class JsonDialect {
  /// For moeconf's own inputs, which may have comments and trailing commas.
  Relaxed,
  /// For an engine's file. Everything that a strict parser refuses is reported, and reading goes on
  /// where it can.
  Strict,
};

/// True if the text starts like JSON, or like a part of a JSON object that was copied without its
/// braces.
bool looksLikeJson(std::string_view text);

/// Returns an absent node after an error that ends reading.
Node parseJson(const SourcePtr& source, JsonDialect dialect, Findings& findings);

/// Reads JSON that is inside a string, such as a flag's value. Every value gets the origin of
/// `holder`. If the text is not strict JSON, it returns an absent node and `failure` says why.
Node parseJsonText(const Node& holder, std::string& failure);

}  // namespace moeconf
