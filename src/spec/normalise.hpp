#pragma once

#include "document/findings.hpp"
#include "spec/fields.hpp"

namespace moeconf {

enum class FileKind { Spec, Presets };

/// Returns a section with its keys in the table's spelling and its values in their types. Nulls
/// stay, for merging. `prefix` is the section's path in messages, such as `decode.`.
///
/// A value that is wrong, or that stands under a misspelt key, is reported and becomes `Unknown`.
/// Nothing that depends on it is then reported again.
Node normalise(const Node& section, Fields fields, const std::string& prefix, Findings& findings,
               FileKind kind = FileKind::Spec);

/// Reports a file that was written for a later moeconf, and returns false for it.
bool checkFormatVersion(const Node& root, Int newest, Findings& findings);

}  // namespace moeconf
