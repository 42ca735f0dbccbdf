#include "shell/shell.hpp"

#include <random>

#include "support.hpp"

namespace moeconf::test::shell_reading {
namespace {

struct Reading {
  std::vector<ShellCommand> commands;
  std::vector<Diagnostic> diagnostics;
};

bool isRunCommand(const ShellWords& words) {
  return !words.empty() && words.front().text == "run";
}

/// Reads the commands named `run`.
Reading readScriptText(const std::string& script, const ShellVariables& given = {}) {
  const MemoryFiles files({{"common.sh", "export A=sourced\n"},
                           {"env", "A=$(kept) as is\n"},
                           {"loop.sh", ". ./loop.sh; . ./loop.sh\n"}});
  const SourcePtr source = std::make_shared<Source>("s.sh", script, Storage{});

  Findings findings;
  auto commands = readShell(source, given, isRunCommand, files, findings);
  return {std::move(commands), findings.diagnostics()};
}

std::string textOrQuestionMark(const Node& word) {
  return word.isUnknown() ? "?" : word.text();
}

/// `[A=1]word|word&`: the variables, the arguments, and `&` for a command in the background.
std::string summaryOf(const ShellCommand& command) {
  std::string summary;
  for (const Node& variable : command.env) {
    summary += formatted("[{}={}]", variable.key(), textOrQuestionMark(variable));
  }

  Strings arguments;
  for (std::size_t i = 1; i < command.words.size(); ++i) {
    arguments.push_back(textOrQuestionMark(command.words[i].node()));
  }
  summary += join(arguments, "|");

  if (command.background) {
    summary += '&';
  }
  return summary;
}

std::string summaryOf(const Reading& reading) {
  Strings commands;
  for (const ShellCommand& command : reading.commands) {
    commands.push_back(summaryOf(command));
  }
  return join(commands, ";");
}

void expectReading(const std::string& script, const std::string& summary) {
  SCOPED_TRACE(script);
  const Reading reading = readScriptText(script);
  EXPECT_EQ(summaryOf(reading), summary);
  EXPECT_EQ(describe(reading.diagnostics), "");
}

TEST(ShellReader, SplitsWordsAsBashDoes) {
  expectReading("run a \\\n  b\\\nc \"d\\\ne\"", "a|bc|de");
  expectReading("run '{\n \"a\": 1\n}' \"x \\\"y\\\"\"", "{\n \"a\": 1\n}|x \"y\"");
  expectReading("run 'a''b'c\\ d \"e\\f$\"", "abc d|e\\f$");
  expectReading("run a\rb", "a|b");
}

TEST(ShellReader, SkipsCommentsHereDocumentsAndRedirections) {
  expectReading("# run no\nrun a#b # c \\\nrun '#'", "a#b;#");
  expectReading("cat <<EOF\nrun no\nEOF\nrun yes", "yes");
  expectReading("((a = 1 << 2))\nrun yes", "yes");
  expectReading("a=<1_OR_2>; run $a <your ip> <in >out", "<1_OR_2>|<your ip>");
}

TEST(ShellReader, ExpandsVariablesAndArrays) {
  expectReading("a=1; b=\"$a 2\"; run $b \"$b\" '$b' ${a}x \\$a", "1|2|1 2|$b|1x|$a");
  expectReading("e=; run $e \"$e\" x", "|x");
  expectReading("f=(a 'b c'\n --d # why\n); f+=(e); run \"${f[@]}\"", "a|b c|--d|e");
  expectReading("a=x; a+=y; run $a ${b:-z} ${a:-z} ${a:?set it}", "xy|z|xy|xy");
}

TEST(ShellReader, LeavesUnknownWhatOnlyARunWouldGive) {
  expectReading("run $1 $(date) `date` $((1 + 2)) ${a%x} --port=$2", "?|?|?|?|?|--port|?");
  expectReading("go() {\n local p=$1\n run $p\n}", "?");
}

TEST(ShellReader, FollowsWhatIsExported) {
  expectReading("A=1\nexport A B=2\nC=3\nrun", "[A=1][B=2]");
  expectReading("declare -x A=1; set -a; B=2; set +a; C=3; run", "[A=1][B=2]");
  expectReading("export A=1; A=2 B=3 run $A; run; unset A; run", "[A=2][B=3]1;[A=1];");
  expectReading("export A=1; A=2 A+=3 run; run", "[A=23];[A=1]");
}

TEST(ShellReader, ReadsFilesBesideTheScript) {
  expectReading("source ./common.sh; run", "[A=sourced]");
  expectReading("while read -r l; do export \"$l\"; done <\"$here/env\"; run", "[A=$(kept) as is]");
}

TEST(ShellReader, KnowsWhichCommandsRunInTheBackground) {
  expectReading("nohup env A=1 run x >log 2>&1 </dev/null &", "[A=1]x&");
  expectReading("run a 2>&1 | tee log &\nrun b", "a&;b");
  expectReading("(export A=1; run a) &\nrun b", "[A=1]a&;[A=?]b");
}

TEST(ShellReader, TrustsAValueOnlyInsideItsBranch) {
  expectReading("a=1; if x; then a=2; run $a; else run $a; fi; run $a", "2;?;?");
  expectReading("a=1; x && a=2 && run $a; run $a", "2;?");
  expectReading("case $1 in\n--help) a=1;;\n*) a=2; run $a;;\nesac\nrun $a", "2;?");
  expectReading("i=0; for i in 1 2; do run $i & done", "?&");
  expectReading("n=2; for ((i=0; i<n; i++)); do a=1; run $i $n $a; done; run $a", "?|2|1;?");
}

TEST(ShellReader, GivenValuesFillOnlyWhatIsUnknown) {
  const std::string script = "ip=$(hostname -I); own=1; run $1 $ip $own ${2:-x}";
  EXPECT_EQ(readScriptText(script).commands.at(0).unknowns, (Strings{"1", "ip"}));
  EXPECT_EQ(summaryOf(readScriptText(script, {{"1", "a"}, {"ip", "b"}, {"own", "c"}, {"2", "d"}})),
            "a|b|1|d");
}

/// The script must give one finding, and still be read as `run --a --b`.
void expectSyntaxFinding(const std::string& script, int line, std::string_view messagePart) {
  SCOPED_TRACE(script);
  const Reading reading = readScriptText(script);
  ASSERT_EQ(rulesOf(reading.diagnostics), Strings{"shell-syntax"});
  EXPECT_EQ(reading.diagnostics[0].line, line);
  EXPECT_TRUE(contains(reading.diagnostics[0].message, messagePart));
  EXPECT_EQ(summaryOf(reading), "--a|--b");
}

TEST(ShellReader, ReportsBrokenLinesAndReadsOn) {
  expectSyntaxFinding("run --a \\ \n --b", 1, "a space follows");
  expectSyntaxFinding("run --a \\ # why\n --b", 1, "a comment follows");
  expectSyntaxFinding("run --a \\\n # --c \\\n --b", 2, "comment or blank line");
  expectSyntaxFinding("run --a \\\n\n --b", 2, "comment or blank line");
  expectSyntaxFinding("run \\\n --a\n --b", 2, "backslash is missing");
  expectSyntaxFinding("run --a --b\necho 'open", 2, "never closed");
  expectSyntaxFinding("export A = 1\nrun --a --b", 1, "no spaces");
}

TEST(ShellReader, StopsAScriptThatGrowsWithoutBound) {
  for (const std::string_view line : {"a=$a$a\n", "a=(\"${a[@]}\" \"${a[@]}\")\n"}) {
    std::string script = "a='x y'\n";
    for (int i = 0; i < 64; ++i) {
      script += line;
    }
    EXPECT_EQ(rulesOf(readScriptText(script + "run $a").diagnostics), Strings{"limit"}) << line;
  }
}

TEST(ShellReader, StopsAScriptThatSourcesItself) {
  EXPECT_EQ(summaryOf(readScriptText("source loop.sh; run a")), "a");
}

std::string randomScript(std::mt19937& random) {
  constexpr unsigned kMostPieces = 30;
  static const std::vector<Strings> kPieces{
      {"run ", "export ", "unset ", "if ", "fi ", "for ", "done ", "function ", ". "},
      {"a", "a=", "a+=", "=", "2", "--x", "loop.sh"},
      {"$", "$a", "${a", "${a:-", "[@]", "}", "$(", "`"},
      {"(", ")", "((", "<", "<<", ">", "&", "&&", "|", ";", ";;"},
      {"'", "\"", "\\", "\n", "\r", " ", "#", std::string(1, '\0'), "\xff"}};

  std::string script;
  for (auto count = random() % kMostPieces; count > 0; --count) {
    const Strings& group = kPieces[random() % kPieces.size()];
    script += group[random() % group.size()];
  }
  return script;
}

TEST(ShellReader, EndsOnAnyText) {
  std::mt19937 random(5);
  for (int round = 0; round < 5000; ++round) {
    const std::string script = randomScript(random);
    for (const ShellCommand& command : readScriptText(script).commands) {
      for (const ShellWord& word : command.words) {
        EXPECT_TRUE(!word.isUnknown || word.text.empty()) << script;
        EXPECT_LE(word.origin.offset, word.origin.source->text().size()) << script;
      }
    }
  }
}

}  // namespace
}  // namespace moeconf::test::shell_reading
