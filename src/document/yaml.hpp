#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

/// Reads one YAML document, with anchors and merge keys applied. A key without a value gets a blank
/// null. Returns an absent node after an error that ends reading.
Node parseYaml(const SourcePtr& given, Findings& findings);

/// Reads YAML, or JSON with comments and trailing commas.
Node parseDocument(const SourcePtr& source, Findings& findings);

}  // namespace moeconf
