#include "cli/console.hpp"
#include "cli/session.hpp"
#include "pipeline/report.hpp"
#include "pipeline/rule_docs.hpp"

namespace moeconf::cli {
namespace {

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

std::string ruleText(const RuleDoc& doc) {
  const auto block = [](std::string_view title, std::string_view text) {
    return formatted("\n{}:\n  {}\n", title, replaced(trim(text), "\n", "\n  "));
  };
  std::string text =
      formatted("{} ({}{})\n\n{}.\n\nWhy it matters: {}\nSource: {}\n", doc.rule.id,
                nameOf(doc.rule.severity), doc.rule.waivable ? "" : "; cannot be ignored",
                doc.finds, doc.why, doc.source);
  text += block("Bad", doc.bad) + block("Good", doc.good);
  text += formatted("\nEach replaces @EXAMPLE@ in the base {}.\n", doc.base);
  const Example base = baseOf(doc.rule);
  for (const auto& [name, content] : base.files) {
    text += block(name, content);
  }
  return text + block("Run", base.command);
}

}  // namespace

Exit runRules(Session& session) {
  const std::string format = session.arguments.value("--format", "text");
  if (!session.arguments.operands.empty()) {
    const std::string& id = session.arguments.operands.front();
    const Rule* rule = findRule(id);
    if (rule == nullptr) {
      throw Failure(formatted("there is no rule {}; {}", inQuotes(id), ruleSuggestion(id)));
    }
    format == "json"
        ? printTree(ruleTree(ruleDoc(*rule)), format)
        : printData(format == "markdown" ? ruleSection(*rule) : ruleText(ruleDoc(*rule)));
    return Exit::Fine;
  }
  Node list = Node::array();
  std::vector<Strings> rows;
  for (const Rule& rule : kRules) {
    const RuleDoc doc = ruleDoc(rule);
    list.push(ruleTree(doc));
    rows.push_back({std::string(rule.id), std::string(nameOf(rule.severity)), doc.finds});
  }
  format == "json" ? printTree(Node::object({{"rules", list}}), format)
                   : printData(format == "markdown" ? rulesPage() : table(rows));
  return Exit::Fine;
}

}  // namespace moeconf::cli
