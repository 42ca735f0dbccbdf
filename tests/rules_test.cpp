#include <regex>

#include "catalog/catalog.hpp"
#include "pipeline/report.hpp"
#include "pipeline/rule_docs.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

struct ExampleRun {
  int status = 0;
  std::string text;
  /// As "severity[rule]": every error and warning, and the notes of the example's own rule.
  Strings findings;
};

ExampleRun runExample(const Rule& rule, ExampleKind kind) {
  static const std::regex kHeading(R"(: ((error|warning|note)\[([a-z0-9-]+)\]): )");
  const Example example = exampleOf(rule, kind);
  const Sandbox box;
  for (const auto& [name, text] : example.files) {
    box.write(name, text);
  }
  const Outcome outcome = box.shell(example.command);
  ExampleRun run{outcome.status, outcome.out + outcome.err, {}};
  for (const std::string_view line : split(run.text, "\n")) {
    std::cmatch match;
    if (line.starts_with(' ') ||
        !std::regex_search(line.data(), line.data() + line.size(), match, kHeading)) {
      continue;
    }
    if (match[2] != "note" || match[3].str() == rule.id) {
      run.findings.push_back(match[1]);
    }
  }
  return run;
}

TEST(Rules, TheTableAndTheFileListTheSameIds) {
  Strings inTable;
  Strings inFile;
  for (const Rule& rule : kRules) {
    inTable.emplace_back(rule.id);
  }
  for (const Node& entry : builtIn("rules.yaml")["rules"]) {
    inFile.push_back(entry.key());
  }
  EXPECT_EQ(inTable, inFile);
}

TEST(Rules, EveryEntryIsWholeAndFitsThePage) {
  for (const Rule& rule : kRules) {
    SCOPED_TRACE(rule.id);
    const RuleDoc doc = ruleDoc(rule);
    for (const std::string& text : {doc.finds, doc.source, doc.bad, doc.good}) {
      EXPECT_NE(text, "");
    }
    EXPECT_FALSE(doc.finds.ends_with('.') || contains(doc.finds, "|") || doc.source.ends_with('.'));
    EXPECT_TRUE(doc.why.ends_with('.'));
    EXPECT_NE(exampleOf(rule, ExampleKind::Bad).command, "");
  }
}

TEST(Rules, EachBadExampleGivesItsRuleOnceAndNothingElse) {
  // In doubt, an error is a warning: a later checkpoint may have a longer context, and an engine
  // goes by the weights' own quantization.
  const Strings inDoubt{"model-context", "quantization-mismatch"};
  for (const Rule& rule : kRules) {
    const ExampleRun run = runExample(rule, ExampleKind::Bad);
    const Severity severity = holds(inDoubt, rule.id) ? Severity::Warning : rule.severity;
    EXPECT_EQ(run.findings, Strings{formatted("{}[{}]", nameOf(severity), rule.id)}) << run.text;
    const int failure = rule.id == "unreadable-file" ? 2 : 1;
    EXPECT_EQ(run.status, severity == Severity::Error ? failure : 0) << rule.id;
  }
}

TEST(Rules, EachGoodExampleIsClean) {
  for (const Rule& rule : kRules) {
    const ExampleRun run = runExample(rule, ExampleKind::Good);
    EXPECT_EQ(run.findings, Strings{}) << rule.id << "\n" << run.text;
    EXPECT_EQ(run.status, 0) << rule.id << "\n" << run.text;
  }
}

TEST(Rules, ThePageIsCurrent) {
  EXPECT_TRUE(Sandbox().run("rules --format markdown").out == readFile(sourcePath("docs/rules.md")))
      << "run: moeconf rules --format markdown > docs/rules.md";
}

TEST(Rules, TheCommandListsEveryRule) {
  const Sandbox box;
  EXPECT_EQ(split(box.run("rules").out, "\n").size(), kRules.size());
  const Node list = parse(box.run("rules --format json").out)["rules"];
  ASSERT_EQ(list.size(), kRules.size());
  EXPECT_EQ(list.item(0)["id"].text(), "unreadable-file");
  EXPECT_EQ(list.item(0)["waivable"].boolean(), false);
}

TEST(Rules, TheCommandExplainsOneRuleInEachFormat) {
  const Sandbox box;
  const RuleDoc doc = ruleDoc(*findRule("cp-with-dp"));
  for (const std::string format : {"text", "json", "markdown"}) {
    const Outcome outcome = box.run("rules cp-with-dp --format " + format);
    EXPECT_EQ(outcome.status, 0);
    for (const std::string& part : {doc.finds, doc.why, doc.bad, doc.good, doc.source}) {
      EXPECT_TRUE(contains(outcome.out, part)) << outcome.out;
    }
    EXPECT_EQ(outcome.out.starts_with("## cp-with-dp\n"), format == "markdown");
  }
}

TEST(Rules, TheTextHasAllThatItTakesToRunTheExample) {
  const std::string text = Sandbox().run("rules cp-with-dp").out;
  EXPECT_TRUE(contains(text, "split.yaml:\n  name: r1\n")) << text;
  EXPECT_TRUE(text.ends_with("Run:\n  moeconf check split.yaml --overlay example.yaml\n")) << text;
}

TEST(Rules, AnUnknownIdGetsTheNearestOne) {
  const Outcome outcome = Sandbox().run("rules cp-with-db");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(contains(outcome.err, "did you mean cp-with-dp?")) << outcome.err;
}

}  // namespace
}  // namespace moeconf::test
