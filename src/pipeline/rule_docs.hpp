#pragma once

#include "document/node.hpp"
#include "document/rule_ids.hpp"

namespace moeconf {

/// Files by name, and the shell commands that run `moeconf` on them.
struct Example {
  std::vector<std::pair<std::string, std::string>> files;
  std::string command;
};

/// A rule's entry in configs/rules.yaml.
struct RuleDoc {
  Rule rule;
  std::string finds;
  std::string why;
  std::string source;
  /// The name and description of the files that both examples start from.
  std::string base;
  /// What each example adds to the base.
  std::string bad;
  std::string good;
};

RuleDoc ruleDoc(const Rule& rule);

enum class ExampleKind { Bad, Good };

/// A rule's base with its bad or good example filled in, as a test runs it.
Example exampleOf(const Rule& rule, ExampleKind kind);

/// The rule's part of docs/rules.md.
std::string ruleSection(const Rule& rule);

/// The text of docs/rules.md.
std::string rulesPage();

}  // namespace moeconf
