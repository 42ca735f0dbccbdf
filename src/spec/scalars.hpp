#pragma once

#include "document/findings.hpp"
#include "spec/field.hpp"

// In these functions, `name` is the key's full path, for messages.
namespace moeconf {

/// A scalar in the field's own type, however it was spelt: `"8"`, `64K`, `18,000`, `yes`.
/// After an error, it returns an `Unknown` node.
Node typedScalar(const Node& value, const Field& field, const std::string& name,
                 Findings& findings);

/// Stands in for a value that has been reported, so that nothing that depends on it is reported.
Node unknownAt(const Origin& origin);

/// Reports a value of the wrong shape, and returns the `Unknown` node that stands in for it.
Node wrongShape(const Node& value, const std::string& name, std::string_view wanted,
                Findings& findings);

/// Reports a key that has no value, and returns the `Unknown` node that stands in for it.
Node blankValue(const Node& value, const std::string& name, Findings& findings);

}  // namespace moeconf
