#pragma once

#include <optional>
#include <string>

#include "document/rule_ids.hpp"

// Finds the mistakes that yaml-cpp misreads, or reports only as "illegal map value" some lines
// further on.
namespace moeconf {

struct YamlHint {
  std::size_t offset;
  std::string message;
  RuleId rule = "syntax";
};

/// Finds what would parse without an error but with the wrong shape: a tab as indentation. It also
/// finds what yaml-cpp would need too much memory for.
std::optional<YamlHint> silentYamlTrap(std::string_view text);

/// Finds the probable cause after parsing has failed. It may also match valid YAML.
std::optional<YamlHint> likelyYamlMistake(std::string_view text);

}  // namespace moeconf
