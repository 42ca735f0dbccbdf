#pragma once

#include "document/node.hpp"

namespace moeconf {

/// Indented JSON with a final line end.
std::string toJson(const Node& node);

/// JSON on one line, without spaces.
std::string toCompactJson(const Node& node);

/// How a text of several lines is written.
enum class YamlLines { Quoted, AsBlock };

/// YAML that reads back equal under YAML 1.1 (PyYAML) and 1.2. Text is quoted unless it is certain
/// to be safe without quotes.
std::string toYaml(const Node& node, YamlLines lines = YamlLines::Quoted);

/// A string as it is, and anything else as JSON.
std::string toBareText(const Node& node);

/// One word for a POSIX shell, quoted so that the shell expands nothing in it. A control
/// character or a hidden one needs the form `$'...'`, which bash has.
std::string shellWord(std::string_view text);

}  // namespace moeconf
