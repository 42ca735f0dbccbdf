#include "cli/console.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "pipeline/report.hpp"
#include "pipeline/rule_docs.hpp"
#include "pipeline/signature_docs.hpp"

namespace moeconf::cli {
namespace {

constexpr Flag kRulesFormat = formatFlag("text|json|markdown");
constexpr std::array kRulesFlags{kRulesFormat};

Node ruleTree(const RuleDoc& doc) {
  return Node::object({{"id", doc.rule.id},
                       {"severity", nameOf(doc.rule.severity)},
                       {"waivable", doc.rule.waivable},
                       {"finds", doc.finds},
                       {"why", doc.why},
                       {"source", doc.source},
                       {"base", doc.base},
                       {"bad", doc.bad},
                       {"good", doc.good}});
}

std::string titledBlock(std::string_view title, std::string_view text) {
  return formatted("\n{}:\n  {}\n", title, replaced(trim(text), "\n", "\n  "));
}

std::string ruleText(const RuleDoc& doc) {
  std::string severity(nameOf(doc.rule.severity));
  if (!doc.rule.waivable) {
    severity += "; cannot be ignored";
  }

  std::string text = formatted("{} ({})\n\n{}.\n\n", doc.rule.id, severity, doc.finds);
  text += formatted("Why it matters: {}\nSource: {}\n", doc.why, doc.source);
  text += titledBlock("Bad", doc.bad);
  text += titledBlock("Good", doc.good);

  text += "\nThe whole bad example follows. To mend it, put the good text in place of the bad.\n";
  const Example example = exampleOf(doc.rule, ExampleKind::Bad);
  for (const auto& [name, content] : example.files) {
    text += titledBlock(name, content);
  }
  return text + titledBlock("Run", example.command);
}

void explainRule(const Rule& rule, Format format) {
  if (format == Format::Json) {
    printTree(ruleTree(ruleDoc(rule)), format);
  } else if (format == Format::Markdown) {
    printData(ruleSection(rule));
  } else {
    printData(ruleText(ruleDoc(rule)));
  }
}

void explainSignature(const logs::Signature& signature, Format format) {
  if (format == Format::Json) {
    printTree(signatureTree(signature), format);
  } else if (format == Format::Markdown) {
    printData(signatureTable({&signature}));
  } else {
    printData(signatureText(signature));
  }
}

Node matchesTree(const RuleMatches& matches) {
  Node rules = Node::array();
  for (const Rule* rule : matches.rules) {
    rules.push(ruleTree(ruleDoc(*rule)));
  }

  Node signatures = Node::array();
  for (const logs::Signature* signature : matches.signatures) {
    signatures.push(signatureTree(*signature));
  }
  return Node::object({{"rules", std::move(rules)}, {"signatures", std::move(signatures)}});
}

std::string matchesTable(const RuleMatches& matches) {
  Rows rows;
  for (const logs::Signature* each : matches.signatures) {
    rows.push_back(
        {each->id, std::string(nameOf(severityOf(*each))), "In a log: " + each->summary()});
  }
  for (const Rule* rule : matches.rules) {
    rows.push_back(
        {std::string(rule->id), std::string(nameOf(rule->severity)), ruleDoc(*rule).finds});
  }
  return table(rows);
}

std::string matchesMarkdown(const RuleMatches& matches) {
  Strings parts;
  if (!matches.signatures.empty()) {
    parts.push_back(signatureTable(matches.signatures));
  }
  for (const Rule* rule : matches.rules) {
    parts.push_back(ruleSection(*rule));
  }
  return join(parts, "\n");
}

void listAll(Format format) {
  const RuleMatches all = searchRules("");
  if (format == Format::Json) {
    printTree(matchesTree(all), format);
  } else if (format == Format::Markdown) {
    printData(rulesPage());
  } else {
    printData(matchesTable({.rules = all.rules}));
  }
}

void listMatches(const std::string& word, Format format) {
  const RuleMatches matches = searchRules(word);
  if (matches.empty()) {
    throw Failure(
        formatted("no rule or log signature has {}; {}", inQuotes(word), ruleSuggestion(word)));
  }

  if (format == Format::Json) {
    printTree(matchesTree(matches), format);
  } else if (format == Format::Markdown) {
    printData(matchesMarkdown(matches));
  } else {
    printData(matchesTable(matches));
    printNote("moeconf rules ID explains one of these");
  }
}

Exit runRules(Session& session) {
  const Format format = session.arguments.format(kRulesFormat);
  const std::string word = join(session.arguments.operands, " ");

  if (word.empty()) {
    listAll(format);
  } else if (const Rule* rule = findRule(word)) {
    explainRule(*rule, format);
  } else if (const logs::Signature* signature = logs::findSignature(word)) {
    explainSignature(*signature, format);
  } else {
    listMatches(word, format);
  }
  return Exit::Fine;
}

}  // namespace

constexpr Command kRulesCommand{
    .name = "rules",
    .summary = "List the rules, explain one, or search them by a word or an error code",
    .operands = {.usage = "[ID|WORD...]", .most = Operands::kUnlimited, .completions = ruleIds},
    .example = "moeconf rules attention-product",
    .ownFlags = kRulesFlags,
    .run = runRules,
};

}  // namespace moeconf::cli
