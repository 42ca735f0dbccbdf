#pragma once

#include "document/findings.hpp"
#include "spec/fields.hpp"

namespace moeconf {

enum class FileKind { Spec, Presets };

/// A section with its keys in the table's spelling and its values in their types. Nulls stay, for
/// merging. A value that is wrong, or that stands under a misspelt key, is reported and becomes
/// `Unknown`, so that nothing that depends on it is reported again.
Node normalise(const Node& section, Fields fields, const std::string& prefix, Findings& findings,
               FileKind kind = FileKind::Spec);

/// False, after reporting it, for a file written for a later moeconf.
bool checkFormatVersion(const Node& root, Findings& findings);

}  // namespace moeconf
