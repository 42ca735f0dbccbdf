#pragma once

#include "document/findings.hpp"
#include "spec/fields.hpp"

namespace moeconf {

/// A scalar in the field's own type, however it was spelt: `"8"`, `64K`, `18,000`, `yes`, `a910b`.
/// After an error, an `Unknown` node. `name` is the key's full path.
Node typedScalar(const Node& value, const Field& field, const std::string& name,
                 Findings& findings);

/// Reports a value of the wrong shape, and returns the `Unknown` node that stands in for it.
Node wrongShape(const Node& value, const std::string& name, std::string_view wanted,
                Findings& findings);

}  // namespace moeconf
