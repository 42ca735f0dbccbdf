#include "cli/console.hpp"
#include "cli/session.hpp"
#include "cli/table.hpp"
#include "pipeline/report.hpp"
#include "pipeline/rule_docs.hpp"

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

void explainRule(const std::string& id, Format format) {
  const Rule* rule = findRule(id);
  if (rule == nullptr) {
    throw Failure(formatted("there is no rule {}; {}", inQuotes(id), ruleSuggestion(id)));
  }

  if (format == Format::Json) {
    printTree(ruleTree(ruleDoc(*rule)), format);
  } else if (format == Format::Markdown) {
    printData(ruleSection(*rule));
  } else {
    printData(ruleText(ruleDoc(*rule)));
  }
}

Node allRulesTree() {
  Node rules = Node::array();
  for (const Rule& rule : kRules) {
    rules.push(ruleTree(ruleDoc(rule)));
  }
  return Node::object({{"rules", std::move(rules)}});
}

std::string allRulesTable() {
  Rows rows;
  for (const Rule& rule : kRules) {
    rows.push_back({std::string(rule.id), std::string(nameOf(rule.severity)), ruleDoc(rule).finds});
  }
  return table(rows);
}

void listRules(Format format) {
  if (format == Format::Json) {
    printTree(allRulesTree(), format);
  } else if (format == Format::Markdown) {
    printData(rulesPage());
  } else {
    printData(allRulesTable());
  }
}

Exit runRules(Session& session) {
  const Format format = session.arguments.format(kRulesFormat);
  if (const auto id = session.arguments.firstOperand()) {
    explainRule(*id, format);
  } else {
    listRules(format);
  }
  return Exit::Fine;
}

}  // namespace

constexpr Command kRulesCommand{
    .name = "rules",
    .summary = "List the rules, or explain one",
    .operands = {.usage = "[ID]", .most = 1, .completions = ruleIds},
    .example = "moeconf rules attention-product",
    .ownFlags = kRulesFlags,
    .run = runRules,
};

}  // namespace moeconf::cli
