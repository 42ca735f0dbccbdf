#include "pipeline/report.hpp"

#include <array>

#include <fcntl.h>
#include <unistd.h>

#include "program.hpp"

namespace moeconf::test {
namespace {

constexpr std::string_view kProductMessage =
    "prefill uses dp 1 × tp 4 × cp 2 × pp 1 = 8 devices, but an instance has 16";

/// good.yaml is clean, untagged.yaml has one warning, and prod.yaml has one error, on line 9.
class Report : public testing::Test {
 protected:
  void SetUp() override {
    const std::string spec = R"(name: r1-prod
hardware: A910_93
maxSeqLen: 64k
nodes: 8
image: mindie:3.0.0-800I-A3
model: {id: deepseek-r1, quantization: w8a8, path: /data/weights/r1}
)";
    box.write("good.yaml", spec);
    box.write("untagged.yaml", replaced(spec, ":3.0.0-800I-A3", ""));
    box.write("prod.yaml", spec + "\nprefill:\n  tp: 4\n");
  }

  /// What a command writes when the stream that `redirect` names is a terminal.
  std::string onTerminal(const std::string& command, const std::string& redirect) const {
    const int terminal = ::posix_openpt(O_RDWR | O_NOCTTY);
    EXPECT_TRUE(terminal >= 0 && ::grantpt(terminal) == 0 && ::unlockpt(terminal) == 0);
    const std::string name = ::ptsname(terminal);
    // Held open so that nothing is discarded when the program ends; the last line marks the end.
    const int held = ::open(name.c_str(), O_RDWR | O_NOCTTY);
    box.shell(formatted("unset NO_COLOR; export TERM=xterm; {0} {1}{2}; echo END >{2}", command,
                        redirect, name));
    std::string text;
    std::array<char, 4096> buffer{};
    while (!contains(text, "END")) {
      const auto count = ::read(terminal, buffer.data(), buffer.size());
      if (count <= 0) {
        break;
      }
      text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    ::close(held);
    ::close(terminal);
    return text;
  }

  Sandbox box;
};

TEST_F(Report, TextShowsThePlaceTheLineTheNoteAndTheHelp) {
  const Outcome outcome = box.run("check prod.yaml");
  EXPECT_EQ(outcome.out, formatted(R"(prod.yaml:9:7: error[attention-product]: {}
  9 |   tp: 4
    |       ^
  note: dp and cp come from preset A910_93/64k
  help: set tp: 8
1 file: 1 error, 0 warnings
)",
                                   kProductMessage));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Report, JsonHasEveryFieldAndASummary) {
  const Node report = parse(box.run("check prod.yaml --format json").out);
  const Node expected = parse(formatted(R"(
diagnostics:
  - rule: attention-product
    severity: error
    message: {}
    file: prod.yaml
    line: 9
    column: 7
    help: "set tp: 8"
    notes: [dp and cp come from preset A910_93/64k]
summary: {{errors: 1, warnings: 0, notes: 0, waived: 0}}
checked: [prod.yaml]
passedOver: []
)",
                                        kProductMessage));
  EXPECT_TRUE(equal(report, expected)) << box.read(".run/out");
}

TEST_F(Report, SarifListsEachRuleOnceAndPointsAtIt) {
  box.write("my dir/b.yaml", box.read("prod.yaml"));
  const Node report =
      parse(box.run("check prod.yaml untagged.yaml 'my dir/b.yaml' --format sarif").out);
  EXPECT_EQ(report["version"].text(), "2.1.0");
  const Node& rules = report.at("/runs/0/tool/driver/rules");
  EXPECT_EQ(rules.size(), 2U);
  Strings results;
  for (const Node& result : report.at("/runs/0/results")) {
    const Node& rule = rules.at("/" + result["ruleIndex"].text());
    EXPECT_EQ(rule["id"].text(), result["ruleId"].text());
    EXPECT_NE(rule.at("/shortDescription/text").text(), "");
    const Node& place = result.at("/locations/0/physicalLocation");
    results.push_back(formatted("{} {} {}:{}:{}", result["level"].text(), result["ruleId"].text(),
                                place.at("/artifactLocation/uri").text(),
                                place.at("/region/startLine").text(),
                                place.at("/region/startColumn").text()));
  }
  std::ranges::sort(results);
  EXPECT_EQ(results, (Strings{"error attention-product my%20dir/b.yaml:9:7",
                              "error attention-product prod.yaml:9:7",
                              "warning image-tag untagged.yaml:5:8"}));
}

TEST_F(Report, SarifWithoutFindingsHasAnEmptyList) {
  // Without the list, SARIF means that the tool did not run.
  const Node report = parse(box.run("check good.yaml --format sarif").out);
  EXPECT_TRUE(report.at("/runs/0/results").isArray());
  EXPECT_EQ(report.at("/runs/0/results").size(), 0U);
}

TEST_F(Report, FlagsAndStandardInputAreNamedInTheMessageAndNotAsFiles) {
  for (const auto& [arguments, place] : {std::pair("good.yaml --image mindie", "--image: "),
                                         std::pair("- <untagged.yaml", "<stdin>:5:8: ")}) {
    const std::string command = formatted("check {} --format ", arguments);
    const Node result = parse(box.run(command + "sarif").out).at("/runs/0/results/0");
    EXPECT_FALSE(result["locations"].present());
    EXPECT_TRUE(result.at("/message/text").text().starts_with(place)) << arguments;
    EXPECT_TRUE(box.run(command + "github")
                    .out.starts_with(formatted("::warning title=image-tag::{}", place)));
  }
}

TEST_F(Report, GithubGetsOneLineAFinding) {
  EXPECT_EQ(box.run("check prod.yaml --format github").out,
            formatted("::error file=prod.yaml,line=9,col=7,title=attention-product::{}%0Anote: dp "
                      "and cp come from "
                      "preset A910_93/64k%0Ahelp: set tp: 8\n",
                      kProductMessage));
  EXPECT_EQ(box.run("check good.yaml --format github").out, "");
}

TEST_F(Report, GithubEscapesWhatWouldEndAPropertyOrTheLine) {
  const Diagnostic note{"skipped", Severity::Note, "50%, a:b\r\n::error::x", "a,b:c%\n.yaml", 2, 3,
                        ""};
  EXPECT_EQ(githubReport({note}),
            "::notice file=a%2Cb%3Ac%25%0A.yaml,line=2,col=3,title=skipped::50%25, "
            "a:b%0D%0A::error::x\n");
}

TEST_F(Report, AWaivedFindingIsOnlyCounted) {
  box.write("waives.yaml", box.read("untagged.yaml") + "ignore: [image-tag]\n");
  for (const std::string arguments : {"untagged.yaml --ignore image-tag", "waives.yaml"}) {
    const std::string command = "check " + arguments;
    EXPECT_EQ(box.run(command).out, "1 file: 0 errors, 0 warnings, 1 waived\n");
    const Node report = parse(box.run(command + " --format json").out);
    EXPECT_TRUE(equal(report["diagnostics"], Node::array()));
    EXPECT_TRUE(equal(report["summary"], parse("{errors: 0, warnings: 0, notes: 0, waived: 1}")));
    EXPECT_EQ(parse(box.run(command + " --format sarif").out).at("/runs/0/results").size(), 0U);
    EXPECT_EQ(box.run(command + " --format github").out, "");
  }
}

TEST_F(Report, TheFlagAddsToTheSpecsOwnWaivers) {
  box.write("both.yaml", box.read("prod.yaml") + "ignore: [attention-product, sp-equals-tp]\n");
  EXPECT_EQ(box.run("check both.yaml --image mindie --ignore image-tag").out,
            "1 file: 0 errors, 0 warnings, 3 waived\n");
}

TEST_F(Report, TheExitStatusIsTheSameInEveryFormat) {
  box.write("typo.yaml", box.read("good.yaml") + "node: 8\n");
  const std::vector<std::pair<std::string, int>> cases{
      {"good.yaml --strict", 0},
      {"good.yaml --nodes 12 --strict", 0},  // A note.
      {"untagged.yaml", 0},
      {"untagged.yaml --strict", 1},
      {"untagged.yaml --strict --ignore image-tag", 0},
      {"good.yaml prod.yaml", 1},
      {"prod.yaml --ignore image-tag", 1},
      {"prod.yaml --ignore attention-product", 1},  // The same tp also differs from sp.
      {"prod.yaml --ignore sp-equals-tp --ignore attention-product", 0},
      {"typo.yaml", 1},
      {"prod.yaml absent.yaml", 2},
      {"good.yaml --no-such-flag", 2},
  };
  for (const auto& [arguments, status] : cases) {
    for (const std::string_view format : {"text", "json", "sarif", "github"}) {
      EXPECT_EQ(box.run(formatted("check {} --format {}", arguments, format)).status, status)
          << arguments;
    }
  }
  EXPECT_NE(box.run("check typo.yaml --ignore unknown-key").status, 0);
  EXPECT_NE(box.run("check good.yaml --ignore image-tags").status, 0);
}

TEST_F(Report, ColourGoesOnlyToATerminalThatWantsIt) {
  constexpr std::string_view kRed = "\x1b[1;31merror[attention-product]\x1b[0m";
  constexpr std::string_view kPlain = ": error[attention-product]: ";
  EXPECT_TRUE(contains(onTerminal("moeconf check prod.yaml", ">"), kRed));
  EXPECT_TRUE(contains(onTerminal("moeconf render prod.yaml", "2>"), kRed));
  EXPECT_TRUE(contains(onTerminal("NO_COLOR=1 moeconf check prod.yaml", ">"), kPlain));
  EXPECT_TRUE(contains(onTerminal("NO_COLOR=1 moeconf render prod.yaml", "2>"), kPlain));
  EXPECT_TRUE(contains(onTerminal("TERM=dumb moeconf check prod.yaml", ">"), kPlain));
  // Each stream decides for itself.
  onTerminal("moeconf check prod.yaml >report", "2>");
  EXPECT_TRUE(contains(box.read("report"), kPlain));
}

TEST_F(Report, ControlCharactersInTheInputDoNotReachTheText) {
  box.write("odd.yaml", box.read("good.yaml") + R"(extends: "\e[2J.yaml")" + "\n");
  const Outcome outcome = box.run("check odd.yaml");
  EXPECT_TRUE(contains(outcome.out, "'?[2J.yaml'")) << outcome.out;
  EXPECT_FALSE(contains(outcome.out, "\x1b"));
}

}  // namespace
}  // namespace moeconf::test
