#pragma once

#include "document/findings.hpp"
#include "spec/field.hpp"

namespace moeconf {

/// As in Compose files, a top-level key that starts with `x-` is the user's own, for YAML anchors.
bool isExtensionKey(std::string_view key);

/// Reports a member whose key is not in `fields`, with advice. `prefix` is the path of its section,
/// such as `decode.`. If the key is probably misspelt, it returns the key that was meant.
std::optional<std::string> reportUnknownKey(const Node& member, Fields fields,
                                            const std::string& prefix, Findings& findings);

}  // namespace moeconf
