#include "pipeline/signature_docs.hpp"

#include "pipeline/report.hpp"
#include "pipeline/rule_docs.hpp"

namespace moeconf {
namespace {

using logs::Signature;
using logs::SignatureKind;

Strings phraseTexts(const Signature& signature) {
  Strings texts;
  std::ranges::transform(signature.phrases, std::back_inserter(texts), &logs::Phrase::text);
  return texts;
}

Node textArray(const Strings& texts) {
  return Node::array({texts.begin(), texts.end()});
}

bool anyHas(const Strings& texts, const std::string& wanted) {
  return std::ranges::any_of(
      texts, [&](const std::string& each) { return contains(lower(each), wanted); });
}

bool signatureHas(const Signature& signature, const std::string& wanted) {
  return anyHas({signature.id, signature.summary(), signature.help.back()}, wanted) ||
         anyHas(signature.codes, wanted) || anyHas(phraseTexts(signature), wanted);
}

}  // namespace

Severity severityOf(const Signature& signature) {
  return signature.isMild() ? Severity::Warning : Severity::Error;
}

Node signatureTree(const Signature& signature) {
  return Node::object({{"id", signature.id},
                       {"severity", nameOf(severityOf(signature))},
                       {"kind", nameOf(signature.kind)},
                       {"finds", signature.summary()},
                       {"help", signature.help.back()},
                       {"phrases", textArray(phraseTexts(signature))},
                       {"codes", textArray(signature.codes)},
                       {"rules", textArray(signature.rules)},
                       {"source", signature.source},
                       {"example", signature.example}});
}

std::string signatureText(const Signature& signature) {
  std::string text =
      formatted("{} ({}; a line in a log)\n\nIt means: {}.\nWhat to do: {}.\n", signature.id,
                nameOf(severityOf(signature)), signature.summary(), signature.help.back());
  if (!signature.codes.empty()) {
    text += formatted("Error codes: {}\n", join(signature.codes, ", "));
  }
  if (!signature.rules.empty()) {
    text += formatted("Rules that may find it before a launch: {}\n", join(signature.rules, ", "));
  }

  text += formatted("Source: {}\n", signature.source);
  text += formatted("\nPhrases:\n  {}\n", join(phraseTexts(signature), "\n  "));
  return text + formatted("\nExample:\n  {}\n", signature.example);
}

std::string signatureTable(const std::vector<const Signature*>& signatures) {
  std::string text = "| Signature | Kind | Codes | Means |\n|---|---|---|---|\n";
  for (const Signature* each : signatures) {
    text += formatted("| `{}` | {} | {} | {} |\n", each->id, nameOf(each->kind),
                      join(each->codes, ", "), each->summary());
  }
  return text;
}

RuleMatches searchRules(std::string_view text) {
  const std::string wanted = lower(trim(text));

  RuleMatches matches;
  Strings related;
  for (const Signature& signature : logs::signatures()) {
    const bool isNamed =
        signature.find(text) || (!wanted.empty() && anyHas(signature.codes, wanted));
    if (isNamed) {
      std::ranges::copy(signature.rules, std::back_inserter(related));
    }
    if (isNamed || signatureHas(signature, wanted)) {
      matches.signatures.push_back(&signature);
    }
  }

  for (const Rule& rule : kRules) {
    const RuleDoc doc = ruleDoc(rule);
    if (holds(related, rule.id) ||
        anyHas({std::string(rule.id), doc.finds, doc.why, doc.bad}, wanted)) {
      matches.rules.push_back(&rule);
    }
  }
  return matches;
}

}  // namespace moeconf
