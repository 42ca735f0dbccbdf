#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

/// Reads one YAML document, with anchors and merge keys applied. A key without a value gets a blank
/// null. Returns an absent node after an error that ends reading.
Node parseYaml(const SourcePtr& source, Findings& findings);

/// Reads YAML, or JSON with comments and trailing commas.
Node parseDocument(const SourcePtr& source, Findings& findings);

/// True for `key:` with nothing after it, as a template leaves it when its variable is unset. False
/// for a written `null`.
inline bool isBlank(const Node& node) {
  return node.isBlank();
}

}  // namespace moeconf
