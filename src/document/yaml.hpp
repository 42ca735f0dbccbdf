#pragma once

#include "document/findings.hpp"
#include "document/node.hpp"

namespace moeconf {

/// Reads one YAML document, with anchors and merge keys applied. A key without a value gets a blank
/// null. Returns an absent node after an error that ends reading.
Node parseYaml(const SourcePtr& given, Findings& findings);

/// The same for a file of several documents, which it returns as a list without the empty ones.
Node parseYamlDocuments(const SourcePtr& source, Findings& findings);

/// A string of a YAML file as a text of its own, such as a script. Its words keep their places in
/// that file.
std::shared_ptr<Source> sourceOfScalar(const Node& scalar);

/// Reads YAML, or JSON with comments and trailing commas.
Node parseDocument(const SourcePtr& source, Findings& findings);

}  // namespace moeconf
