#pragma once

#include "document/rule_ids.hpp"
#include "logs/signatures.hpp"

// The log signatures as `moeconf rules` shows them, and the search in them and in the rules.
namespace moeconf {

Severity severityOf(const logs::Signature& signature);

Node signatureTree(const logs::Signature& signature);
std::string signatureText(const logs::Signature& signature);
/// A Markdown table.
std::string signatureTable(const std::vector<const logs::Signature*>& signatures);

struct RuleMatches {
  std::vector<const Rule*> rules;
  std::vector<const logs::Signature*> signatures;

  bool empty() const { return rules.empty() && signatures.empty(); }
};

/// Those that have the text, in any letter case; all of them for an empty text. A signature that is
/// found by its code, or by a line that it fits, brings the rules that go with it.
RuleMatches searchRules(std::string_view text);

}  // namespace moeconf
