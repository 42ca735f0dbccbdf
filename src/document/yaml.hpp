#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

/// One YAML document with anchors and merge keys applied. A key without a value is a null whose
/// text is empty and that `isBlank` tells from a written `null`. Absent after an error that ends
/// reading.
Node parseYaml(const SourcePtr& source, Findings& findings);
/// YAML, or JSON with comments and trailing commas.
Node parseDocument(const SourcePtr& source, Findings& findings);

/// `key:` with nothing after it, as a template leaves it when its variable is unset.
inline bool isBlank(const Node& node) {
  return node.isNull() && node.origin.offset == node.origin.keyOffset;
}

}  // namespace moeconf
