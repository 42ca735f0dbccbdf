#include "shell/shell.hpp"

#include <random>

#include "support.hpp"

namespace moeconf::test::shell_reading {
namespace {

struct Reading {
  std::vector<ShellCommand> commands;
  std::vector<Diagnostic> diagnostics;
};

/// The commands named `run`.
Reading readScriptText(const std::string& script, const ShellVariables& given = {}) {
  const MemoryFiles files({{"common.sh", "export A=sourced\n"},
                           {"env", "A=$(kept) as is\n"},
                           {"loop.sh", ". ./loop.sh; . ./loop.sh\n"}});
  Findings findings;
  auto commands = readShell(
      std::make_shared<Source>("s.sh", script, Storage{}), given,
      [](const std::vector<Node>& words) { return !words.empty() && words[0].text() == "run"; },
      files, findings);
  return {std::move(commands), findings.diagnostics()};
}

/// `[A=1]word|word&;`, with `?` for what is unknown.
std::string summaryOf(const Reading& reading) {
  const auto text = [](const Node& word) { return word.isUnknown() ? "?" : word.text(); };
  Strings commands;
  for (const ShellCommand& command : reading.commands) {
    std::string line;
    for (const Node& variable : command.env) {
      line += formatted("[{}={}]", variable.key(), text(variable));
    }
    Strings words;
    for (std::size_t i = 1; i < command.words.size(); ++i) {
      words.push_back(text(command.words[i]));
    }
    commands.push_back(line + join(words, "|") + (command.background ? "&" : ""));
  }
  return join(commands, ";");
}

TEST(ShellReader, ExpandsAsBashDoes) {
  for (const auto& [script, wanted] : std::vector<std::pair<std::string, std::string>>{
           {"a=1; b=\"$a 2\"; run $b \"$b\" '$b' ${a}x \\$a", "1|2|1 2|$b|1x|$a"},
           {"e=; run $e \"$e\" x", "|x"},
           {"A=1\nexport A B=2\nC=3\nrun", "[A=1][B=2]"},
           {"declare -x A=1; set -a; B=2; set +a; C=3; run", "[A=1][B=2]"},
           {"export A=1; A=2 B=3 run $A; run; unset A; run", "[A=2][B=3]1;[A=1];"},
           {"nohup env A=1 run x >log 2>&1 </dev/null &", "[A=1]x&"},
           {"run a 2>&1 | tee log &\nrun b", "a&;b"},
           {"run a \\\n  b\\\nc \"d\\\ne\"", "a|bc|de"},
           {"run '{\n \"a\": 1\n}' \"x \\\"y\\\"\"", "{\n \"a\": 1\n}|x \"y\""},
           {"# run no\nrun a#b # c \\\nrun '#'", "a#b;#"},
           {"f=(a 'b c'\n --d # why\n); f+=(e); run \"${f[@]}\"", "a|b c|--d|e"},
           {"a=x; a+=y; run $a ${b:-z} ${a:-z} ${a:?set it}", "xy|z|xy|xy"},
           {"run $1 $(date) `date` $((1 + 2)) ${a%x} --port=$2", "?|?|?|?|?|--port|?"},
           {"cat <<EOF\nrun no\nEOF\nrun yes", "yes"},
           {"((a = 1 << 2))\nrun yes", "yes"},
           {"a=<1_OR_2>; run $a <your ip> <in >out", "<1_OR_2>|<your ip>"},
           {"source ./common.sh; run", "[A=sourced]"},
           {"while read -r l; do export \"$l\"; done <\"$here/env\"; run", "[A=$(kept) as is]"},
           {"a=1; if x; then a=2; run $a; else run $a; fi; run $a", "2;?;?"},
           {"a=1; x && a=2 && run $a; run $a", "2;?"},
           {"case $1 in\n--help) a=1;;\n*) a=2; run $a;;\nesac\nrun $a", "2;?"},
           {"i=0; for i in 1 2; do run $i & done", "?&"},
           {"n=2; for ((i=0; i<n; i++)); do a=1; run $i $n $a; done; run $a", "?|2|1;?"},
           {"(export A=1; run a) &\nrun b", "[A=1]a&;[A=?]b"},
           {"go() {\n local p=$1\n run $p\n}", "?"},
           {"run a\rb", "a|b"}}) {
    const Reading reading = readScriptText(script);
    EXPECT_EQ(summaryOf(reading), wanted) << script;
    EXPECT_EQ(describe(reading.diagnostics), "") << script;
  }
}

TEST(ShellReader, GivenValuesFillOnlyWhatIsUnknown) {
  const std::string script = "ip=$(hostname -I); own=1; run $1 $ip $own ${2:-x}";
  EXPECT_EQ(readScriptText(script).commands.at(0).unknowns, (Strings{"1", "ip"}));
  EXPECT_EQ(summaryOf(readScriptText(script, {{"1", "a"}, {"ip", "b"}, {"own", "c"}, {"2", "d"}})),
            "a|b|1|d");
}

TEST(ShellReader, ReportsBrokenLinesAndReadsOn) {
  struct Case {
    std::string script;
    int line;
    std::string message;
  };
  for (const Case& each :
       std::vector<Case>{{"run --a \\ \n --b", 1, "a space follows"},
                         {"run --a \\ # why\n --b", 1, "a comment follows"},
                         {"run --a \\\n # --c \\\n --b", 2, "comment or blank line"},
                         {"run --a \\\n\n --b", 2, "comment or blank line"},
                         {"run \\\n --a\n --b", 2, "backslash is missing"},
                         {"run --a --b\necho 'open", 2, "never closed"},
                         {"export A = 1\nrun --a --b", 1, "no spaces"}}) {
    SCOPED_TRACE(each.script);
    const Reading reading = readScriptText(each.script);
    ASSERT_EQ(rulesOf(reading.diagnostics), Strings{"shell-syntax"});
    EXPECT_EQ(reading.diagnostics[0].line, each.line);
    EXPECT_TRUE(contains(reading.diagnostics[0].message, each.message));
    EXPECT_EQ(summaryOf(reading), "--a|--b");
  }
}

TEST(ShellReader, StopsAScriptThatGrowsWithoutBound) {
  for (const std::string_view line : {"a=$a$a\n", "a=(\"${a[@]}\" \"${a[@]}\")\n"}) {
    std::string script = "a='x y'\n";
    for (int i = 0; i < 64; ++i) {
      script += line;
    }
    EXPECT_EQ(rulesOf(readScriptText(script + "run $a").diagnostics), Strings{"limit"}) << line;
  }
  EXPECT_EQ(summaryOf(readScriptText("source loop.sh; run a")), "a");
}

TEST(ShellReader, EndsOnAnyText) {
  const Strings pieces{"run ",
                       "a",
                       "a=",
                       "a+=",
                       "$a",
                       "${a",
                       "${a:-",
                       "[@]",
                       "}",
                       "$(",
                       "(",
                       ")",
                       "((",
                       "'",
                       "\"",
                       "`",
                       "\\",
                       "\n",
                       "\r",
                       " ",
                       "#",
                       "<",
                       "<<",
                       ">",
                       "&",
                       "&&",
                       "|",
                       ";",
                       ";;",
                       "--x",
                       "=",
                       "export ",
                       "if ",
                       "fi ",
                       "for ",
                       "done ",
                       "function ",
                       ". ",
                       "loop.sh",
                       "unset ",
                       "2",
                       "$",
                       std::string(1, '\0'),
                       "\xff"};
  std::mt19937 random(5);
  for (int round = 0; round < 5000; ++round) {
    std::string script;
    for (auto count = random() % 30; count > 0; --count) {
      script += pieces[random() % pieces.size()];
    }
    for (const ShellCommand& command : readScriptText(script).commands) {
      for (const Node& word : command.words) {
        EXPECT_TRUE(word.isString() || word.isUnknown()) << script;
        EXPECT_LE(word.origin.offset, word.origin.source->text().size()) << script;
      }
    }
  }
}

}  // namespace
}  // namespace moeconf::test::shell_reading
