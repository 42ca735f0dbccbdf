#pragma once

#include "document/node.hpp"

namespace moeconf {

/// Indented, with a final line end.
std::string toJson(const Node& node);
/// On one line, without spaces.
std::string toCompactJson(const Node& node);
/// Reads back equal under YAML 1.1 (PyYAML) and 1.2: text is quoted unless that is provably
/// needless.
std::string toYaml(const Node& node);
/// Text as it is, and anything else as JSON.
std::string toBareText(const Node& node);
/// One word for a POSIX shell, with nothing left to expand.
std::string shellWord(std::string_view text);

}  // namespace moeconf
