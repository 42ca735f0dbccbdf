#include "shell/shell.hpp"

#include <random>

#include "document/launch_value.hpp"
#include "program.hpp"

namespace moeconf::test::shell_reading {
namespace {

struct Reading {
  std::vector<ShellCommand> commands;
  std::vector<Diagnostic> diagnostics;
};

bool isRunCommand(const ShellWords& words) {
  return !words.empty() && words.front().text == "run";
}

bool isEssential(std::string_view variable) {
  return variable == "KEEP";
}

/// Reads the commands named `run`.
Reading readScriptText(const std::string& script, const ShellVariables& given = {}) {
  const MemoryFiles files({{"common.sh", "export A=sourced\n"},
                           {"env", "A=$(kept) as is\n"},
                           {"loop.sh", ". ./loop.sh; . ./loop.sh\n"}});
  const SourcePtr source = std::make_shared<Source>("s.sh", script, Storage{});

  Findings findings;
  auto commands = readShell(source, {given, isRunCommand, files, isEssential}, findings).commands;
  return {std::move(commands), findings.diagnostics()};
}

std::string textOrQuestionMark(const Node& word) {
  if (const auto extension = launchValueAs<Extension>(word)) {
    return formatted("<{}|{}|{}>", extension->prepend, extension->append, extension->separator);
  }
  return word.isUnknown() ? "?" : word.text();
}

/// `[A=1]word|word&`: the variables, the arguments, and `&` for a command in the background. An
/// extension is `<prepend|append|separator>`.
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
  expectReading("run $1 $(date) `date` $((1 + 2)) ${a%x} --port=$2", "?|?|?|3|?|--port|?");
  expectReading("go() {\n local p=$1\n run $p\n}", "?");
}

TEST(ShellReader, FollowsWhatIsExported) {
  expectReading("A=1\nexport A B=2\nC=3\nrun", "[A=1][B=2]");
  expectReading("declare -x A=1; set -a; B=2; set +a; C=3; run", "[A=1][B=2]");
  expectReading("export A=1; A=2 B=3 run $A; run; unset A; run", "[A=2][B=3]1;[A=1];");
  expectReading("export A=1; A=2 A+=3 run; run", "[A=23];[A=1]");
}

TEST(ShellReader, FollowsEverySpellingOfExport) {
  expectReading("export A; A=1; run", "[A=1]");
  expectReading("export \"A=1 2\" 'B=3'; run", "[A=1 2][B=3]");
  expectReading("declare -gx A=1; typeset -r -x B=2; declare -r C=3; run", "[A=1][B=2]");
  expectReading("export A=1 B=2; export -n A; export -f my-function; run", "[B=2]");
  expectReading("export A; unset A; A=1; run", "");
}

TEST(ShellReader, KeepsTheWordsAroundAnArray) {
  expectReading("export A=1 b=(x y) C=3; run \"${b[@]}\"", "[A=1][C=3]x|y");
  expectReading("a=1 b=(x y) c=3; run $a $c", "1|3");
  expectReading("if x; then a=1; else b=(x y); run $a \"${b[@]}\"; fi", "?|x|y");
  expectReading("if x; then b=(1 2); else b=(3 4); fi; run \"${b[@]}\"", "?|?");
}

TEST(ShellReader, ReadsAVariableThatExtendsItself) {
  for (const std::string_view value :
       {"/a:$X", "\"/a:${X}\"", "/a:${X:-}", "/a:${X-}", "/a${X:+:$X}", "'/a'\"${X:+:${X}}\"",
        "/a${X:+\":$X\"}", "/a${X+:$X}", "/a:\"${X:?unset}\""}) {
    expectReading(formatted("export X={}; run", value), "[X=</a||:>]");
  }
  for (const std::string_view word : {"X=$X:/b", "X=${X:+$X:}/b", "X+=:/b", "\"X=${X:-}:/b\""}) {
    expectReading(formatted("export {}; run", word), "[X=<|/b|:>]");
  }

  expectReading("export X=/a:$X:/b; run", "[X=</a|/b|:>]");
  expectReading("export X=/a\"${X:+:$X}\":/b; run", "[X=</a|/b|:>]");
  expectReading("export X=\"-a -b $X\"; run", "[X=<-a -b|| >]");
  expectReading("export X=a\"${X:+ \\$ $X}\"; run", "[X=<a|| $ >]");
  expectReading("d=/opt; p=$d/a:$X; export X=$p; run", "[X=</opt/a||:>]");
}

TEST(ShellReader, AddsUpSeveralExtensions) {
  expectReading("export X=/a:$X\nexport X=/b${X:+:$X}\nX+=:/c\nrun", "[X=</b:/a|/c|:>]");
  expectReading("export X=/a:$X; X=/b:$X run; run", "[X=</b:/a||:>];[X=</a||:>]");
}

TEST(ShellReader, TakesAnExtendedSearchPathAsExported) {
  expectReading("PYTHONPATH=$PYTHONPATH:/b; PATH=/bin; run", "[PATH=/bin][PYTHONPATH=<|/b|:>]");
  expectReading("ARGS+=' --a'; MODEL_PATH=$MODEL_PATH/x; run $ARGS", "--a");
}

TEST(ShellReader, ExtendsAKnownValueAsText) {
  expectReading("export X=/a; X=/b${X:+:$X}; run", "[X=/b:/a]");
  expectReading("export X=; X=/b${X:+:$X}; run ${X:-z}; X=; run ${X:-z}", "[X=/b]/b;[X=]z");
  EXPECT_EQ(summaryOf(readScriptText("export X=/a:$X; run", {{"X", "/b"}})), "[X=/a:/b]");
}

TEST(ShellReader, LeavesUnknownWhatIsNotQuiteAnExtension) {
  for (const std::string_view script :
       {"export X=/a$X", "export X=/a:$X:$X", "export X=/a:$Y", "export X=$Y:$X",
        "export X=$X:", "export X=\"/a:$X /b\"", "export X=/a:${X:-/b}", "export X=${X:+/a:$X}",
        "if y; then export X=/a:$X; fi", "X=$(pwd); export X=/a:$X"}) {
    expectReading(formatted("{}; run", script), "[X=?]");
  }
  expectReading("export X=${X:-} Y=${Y:-1}; run", "[Y=1]");
}

/// Lines that extend `X` at either end, in any spelling.
std::string randomExtensions(std::mt19937& random) {
  static const Strings kLines{"export X=/@:$X",        "export X=\"${X}:/@\"",
                              "export X=/@${X:+:$X}",  "export X=${X:+$X:}/@",
                              "export X=/@:${X:-}:/z", "export X+=:/@",
                              "d=/@; export X=$d:$X",  "t=$X:/@; export \"X=$t\""};

  std::string script;
  for (auto count = 1 + random() % 4; count > 0; --count) {
    script += replaced(kLines[random() % kLines.size()], "@", std::to_string(count)) + "\n";
  }
  return script;
}

TEST(ShellReader, AnExtensionGivesWhatBashGives) {
  std::mt19937 random(3);
  std::string allScripts;
  std::string predicted;
  for (int round = 0; round < 200; ++round) {
    const std::string script = randomExtensions(random);
    const auto extension =
        launchValueAs<Extension>(readScriptText(script + "run").commands.at(0).env["X"]);
    ASSERT_TRUE(extension) << script;

    allScripts += formatted("X=/old\n{}echo \"$X\"\n", script);
    predicted += extension->around("/old") + "\n";
  }
  EXPECT_EQ(Sandbox().shell(allScripts).out, predicted);
}

/// The value of `T` for the script's first command, or else that command's last word.
Node lastValueIn(const std::string& script) {
  const ShellCommand command = readScriptText(script).commands.at(0);
  return command.env["T"].present() ? command.env["T"] : command.words.back().node();
}

TEST(ShellReader, RemembersTheVariableThatAValueIsInheritedFrom) {
  for (const char* script :
       {"export T=$KEY; run", "T=\"${KEY}\" run", "export T=\"${KEY:?set it}\"; run",
        "export T=${KEY?}; run", "k=$KEY; export T=$k; run", "run --key \"$KEY\"",
        "run --key=\"${KEY:?}\"", "export KEY=$KEY; run $KEY", "a=(--key $KEY); run \"${a[@]}\""}) {
    const Node value = lastValueIn(script);
    EXPECT_TRUE(value.isUnknown()) << script;
    EXPECT_EQ(value.inheritedVariable(), "KEY") << script;
  }
}

TEST(ShellReader, TakesNoVariableOfTheScriptAsInherited) {
  for (const char* script :
       {"run $1", "run $RANDOM", "run x$KEY", "KEY=$(cat f); run $KEY", "read KEY; run $KEY",
        "x && KEY=1; run $KEY", "x && export T=$KEY; run"}) {
    const Node value = lastValueIn(script);
    EXPECT_TRUE(value.isUnknown()) << script;
    EXPECT_EQ(value.inheritedVariable(), std::nullopt) << script;
  }
}

TEST(ShellReader, AsksForEveryUnknownValueButASecret) {
  const Sandbox box;
  box.write("s.sh", "vllm serve /w --api-key \"$KEY\" --port $PORT\n");
  const std::string report = box.run("check s.sh").out;
  EXPECT_TRUE(contains(report, "the rules on --port in s.sh\n  help: give --var PORT=VALUE\n"))
      << report;
}

TEST(ShellReader, KeepsTheTextOfAnUnknownValue) {
  EXPECT_EQ(lastValueIn("ip=$(hostname -I); export T=$ip; run").expression(), "$(hostname -I)");
  EXPECT_EQ(lastValueIn("d=/w; run --model=$d/$USER/x").expression(), "/w/${USER}/x");
}

TEST(ShellReader, ReadsAScriptAsIfItsCallerGaveNothing) {
  expectReading(R"(run a "$@" $# ${1:-b} ${X:-c} ${X:+--d})", "a|0|b|c");
  expectReading(R"(: "${K:=1}"; [ -z "$T" ] && T=2; [[ $D == 1 ]] && K=9; run $K $T)", "1|2");
  EXPECT_EQ(summaryOf(readScriptText(R"(run "$@" $# ${X-a} ${X:-b}.)", {{"2", "t"}, {"X", ""}})),
            "?|t|2|b.");
}

TEST(ShellReader, ReadsAgainWhereTheScriptNeedsWhatItWasNotGiven) {
  expectReading("[ $# -eq 2 ] || exit 1; run ${TP:-4} $1", "4|?");
  expectReading("case $1 in start) run a;; *) exit 1;; esac", "a");
  expectReading(R"(if [ -z "$W" ]; then exit; fi; run $W ${TP:-4})", "?|4");
  expectReading(R"(if [ "$R" = 0 ]; then run a $R; else run b $R; fi)", "a|?;b|?");
  expectReading(R"(main() { run $1; }; main "$@")", "?");
}

TEST(ShellReader, HidesOnlyTheFlagsThatABranchMayAdd) {
  for (const char* script :
       {R"(a=(--x 1); y && a+=(--z 2); z && a+=(--w); run "${a[@]}" --v)",
        R"(a="--x 1"; y && a="$a --z 2"; z && a+=" --w"; run $a --v)",
        R"(a=(--x 1); while y; do a+=(--w --z $i); done; run "${a[@]}" --v)"}) {
    expectReading(script, "--x|1|?|--v");
    EXPECT_EQ(readScriptText(script).commands.at(0).words.at(3).possibleFlags(),
              (Strings{"--w", "--z"}))
        << script;
  }
}

TEST(ShellReader, FollowsTextThatIsRunOrPrinted) {
  expectReading(R"(export A=1; B=2; u=$(x); bash -ec "run $B \$A \$B '$u' \$1" sh 3)",
                "[A=1]2|1|?|?|3");
  expectReading("cat >f.sh <<-'E'\n\trun $1\n\tE\nsh ./f.sh a; echo run b | bash", "a;b");
  expectReading(R"x(c='run "a b"'; eval "$c" $(seq -s, 0 2) "$(printf '%s:' a b)")x",
                "a b|0,1,2|a:b:");
  expectReading(R"(IFS=, read -ra l <<<a,b; declare -A m=([b]=7); run "${l[1]}" ${m[${l[1]}]})",
                "b|7");
}

TEST(ShellReader, TakesALoopThatWaitsOrRetriesForOneLaunch) {
  expectReading("while true; do run a; sleep 5; n=$((n + 1)); done; run never", "a");
  expectReading("for try in 1 2 3; do run a && break; done", "a");
  expectReading("i=0; until ready; do i=$((i + 1)); j=1; done; k=2; run $i $k", "?|2");
  expectReading("for f in *.txt; do run $f; done", "?");
}

TEST(ShellReader, RefusesAScriptThatNeverEnds) {
  const std::string nested = std::string(5000, '(') + " a";
  for (const std::string& script : Strings{
           "while :; do :; done", "f() { f; }; f", "a=a; run $((a))", "run {1..999999999999}",
           "c='eval $c'; eval $c", "for ((;;)); do a+=(1); done", replaced(nested, "(", "( ")}) {
    EXPECT_EQ(rulesOf(readScriptText(script).diagnostics), Strings{"limit"})
        << script.substr(0, 40);
  }
}

TEST(ShellReader, ReadsFilesBesideTheScript) {
  expectReading("source ./common.sh; run", "[A=sourced]");
  expectReading("while read -r l; do export \"$l\"; done <\"$here/env\"; run", "[A=$(kept) as is]");
}

TEST(ShellReader, KnowsWhichCommandsRunInTheBackground) {
  expectReading("nohup env A=1 run x >log 2>&1 </dev/null &", "[A=1]x&");
  expectReading("run a 2>&1 | tee log &\nrun b", "a&;b");
  expectReading("(export A=1; run a) &\nrun b", "[A=1]a&;b");
}

TEST(ShellReader, KeepsWhatAllBranchesAgreeOn) {
  expectReading("f() { x && return; a=2; b=1; }; a=1 b=1; f; run $a $b", "?|1");
  expectReading("a=1; x || { a=2; exit; }; run $a", "1");
  expectReading("a=1; if x; then a=2; run $a; else run $a; fi; run $a", "2;1;?");
  expectReading("a=1; x && a=2 && run $a; run $a", "2;?");
  expectReading("case $(x) in\n--help) a=1;;\n*) a=2; run $a;;\nesac\nrun $a", "2;?");
  expectReading("i=0; for i in 1 2; do run $i & done", "1&;2&");
  expectReading("n=2; for ((i=0; i<n; i++)); do a=1; run $i $n $a; done; run $a", "0|2|1;1|2|1;1");
}

TEST(ShellReader, GivenValuesFillOnlyWhatIsUnknown) {
  const std::string script = "ip=$(hostname -I); own=1; run $1 $ip $own ${2:-x}";
  EXPECT_EQ(unknownsOf(readScriptText(script).commands.at(0)), (Strings{"1", "ip"}));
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
  expectSyntaxFinding("export A = 1\nunset A; run --a --b", 1, "no spaces");
}

TEST(ShellReader, ReportsAnAssignmentThatBashRefuses) {
  for (const std::string_view line : {"export X= 1024", "export X =1024", "export X = 1024",
                                      "n=1024; export X= $n", "X = 1024", "X= 1024"}) {
    const Reading reading = readScriptText(formatted("{}\nrun $X", line));
    ASSERT_EQ(rulesOf(reading.diagnostics), Strings{"shell-syntax"}) << line;
    EXPECT_TRUE(contains(reading.diagnostics[0].message, "no spaces")) << line;
    EXPECT_TRUE(reading.commands.at(0).words.back().isUnknown) << line;
  }

  expectSyntaxFinding("export A-B=1\nrun --a --b", 1, "not a variable name");
  expectSyntaxFinding("export X=0, 1\nunset X; run --a --b", 1, "ends at the space");
  expectReading("export X= Y $(cat f) \"$line\"; IFS= read -r z; run", "[X=]");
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
  const Reading reading = readScriptText("source loop.sh; run a");
  EXPECT_EQ(summaryOf(reading), "a");
  EXPECT_EQ(rulesOf(reading.diagnostics, Severity::Note), Strings{"skipped"});
}

TEST(ShellReader, RefusesAScriptBeyondItsSizeLimit) {
  const std::string comment(8 * kMebibyte, '#');
  EXPECT_EQ(rulesOf(readScriptText(comment).diagnostics), Strings{});
  EXPECT_EQ(rulesOf(readScriptText(comment + "#").diagnostics), Strings{"limit"});
}

TEST(ShellReader, CopiesNotEveryVariableToEachOfVeryManyCommands) {
  std::string script = "export KEEP=1\n";
  for (int i = 0; i < 2500; ++i) {
    script += formatted("export V{0}={0}\nrun\n", i);
  }

  const Reading reading = readScriptText(script + "KEEP=2 V7=x run; run");
  EXPECT_EQ(describe(reading.diagnostics), "");
  ASSERT_EQ(reading.commands.size(), 2502);

  EXPECT_EQ(reading.commands[99].env.size(), 101);
  EXPECT_FALSE(reading.commands[99].omitsVariables);

  EXPECT_EQ(summaryOf(reading.commands[2499]), "[KEEP=1][V2499=2499]");
  EXPECT_EQ(summaryOf(reading.commands[2500]), "[KEEP=2][V7=x]");
  EXPECT_EQ(summaryOf(reading.commands[2501]), "[KEEP=1][V7=7]");
  EXPECT_TRUE(reading.commands[2501].omitsVariables);
}

TEST(ShellReader, AMistakeAtTheEndOfAVeryLongScriptIsFound) {
  std::string script;
  for (int i = 0; i < 1000; ++i) {
    script += formatted("export V{0}={0}\n", i);
  }
  for (int i = 0; i < 60; ++i) {
    script += "vllm serve /w\n";
  }

  const Sandbox box;
  box.write("s.sh", script + "export HCCL_BUFFSIZE=big\nvllm serve /w\n");
  const std::vector<Diagnostic> found = box.check("s.sh");
  EXPECT_TRUE(holds(rulesOf(found), "env-value")) << describe(found);
  EXPECT_TRUE(contains(describe(found), "variables that no rule reads")) << describe(found);
}

std::string randomScript(std::mt19937& random) {
  constexpr unsigned kMostPieces = 30;
  static const std::vector<Strings> kPieces{
      {"run ", "export ", "unset ", "if ", "fi ", "for ", "done ", "function ", ". "},
      {"a", "a=", "a+=", "=", "2", "--x", "loop.sh"},
      {"$", "$a", "${a", "${a:-", "${a:+", ":", "[@]", "}", "$(", "`"},
      {"while ", "do ", "case ", "in ", "esac ", "{ ", "[[ ", "]]", "eval ", "bash -c ", "$((",
       "1/", "f()"},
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
