#pragma once

#include <optional>
#include <string>

#include "document/rule_ids.hpp"

// Causes for what yaml-cpp misreads, or reports only as "illegal map value" some lines further on.
namespace moeconf {

struct YamlHint {
  std::size_t offset;
  std::string message;
  RuleId rule = "syntax";
};

/// What would parse with the wrong shape: a tab or a no-break space as indentation, or a full-width
/// colon.
std::optional<YamlHint> silentYamlTrap(std::string_view text);
/// The probable cause when parsing has failed. It may also match valid YAML.
std::optional<YamlHint> likelyYamlMistake(std::string_view text);

}  // namespace moeconf
