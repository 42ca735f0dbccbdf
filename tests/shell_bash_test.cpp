// Random scripts, read by the shell reader and run by bash.
#include <random>

#include "program.hpp"
#include "shell/shell.hpp"

namespace moeconf::test::against_bash {
namespace {

/// Builds a script from templates. In a template, `<w>` stands for a word, `<n>` for an arithmetic
/// expression, `<c>` for a condition, `<s>` for statements, `<v>` for a variable, `<i>` for one
/// that holds a number, `<l>` for a loop's counter, and `<id>` for a number that no other launch
/// has.
class ScriptMaker {
 public:
  explicit ScriptMaker(unsigned seed) : random_(seed) {}

  std::string script() {
    std::string text = "a=x b='p q' c= m=2 n=7 l=(u 'v w')\n";
    text += "f() {\nlocal a=$1\n" + filled("<s>\n<c> && return\n<s>\n}\n", 2);
    mayCall_ = true;
    return text + filled("<s>\n<s>\n<s>\n<s>\n", 0) + filled(kLaunch, 0) + "\n";
  }

 private:
  static constexpr std::string_view kLaunch = R"(vllm serve <id> <w> <w> "$a" $m "${l[@]}")";

  std::string pick(const Strings& choices) { return choices[random_() % choices.size()]; }

  std::string word() {
    static const Strings kWords{"lit",
                                "'s q'",
                                "--flag",
                                "$<v>",
                                R"("$<v>")",
                                R"("<${<v>}>")",
                                "${<v>:-<w>}",
                                R"("${<v>:-d e}")",
                                "${<v>-unset}",
                                "${<v>:+<w>}",
                                "${OWN:-<w>}",
                                R"("${1:-none}")",
                                "${#<v>}",
                                "${<v>#?}",
                                R"("${<v>%% *}")",
                                "${<v>##*[a-p]}",
                                R"("${<v>/[pq]/Z}")",
                                "${<v>// /,}",
                                "${<v>^^}",
                                R"("${<v>:1:2}")",
                                "${<v>: -1}",
                                "$((<n>))",
                                R"("${l[@]}")",
                                "${l[*]}",
                                R"("${l[*]}")",
                                R"("${l[1]}")",
                                "${#l[@]}",
                                R"("${l[@]:1}")",
                                "${!l[@]}",
                                R"(x"${l[@]}"y)",
                                R"("$@")",
                                "$#",
                                "d{1..3}",
                                "{g,h}$<v>",
                                R"x("$(echo "$<v>" z)")x",
                                "$(seq -s, 1 3)",
                                R"x("$(printf '%s-' $<v> k)")x",
                                R"x("$(outside)")x",
                                "$(outside)",
                                R"(${l[@]+"${l[@]}"})",
                                R"("{\"k\": $m}")"};
    return pick(kWords);
  }

  std::string number() {
    static const Strings kNumbers{"3",
                                  "<i>",
                                  "$m",
                                  "-<i>",
                                  "010",
                                  "<n> + <n>",
                                  "<n> * 2",
                                  "(<n>) / 2",
                                  "(<n>) % 5",
                                  "<n> > 4",
                                  "<i>++",
                                  "(<n> ? <n> : <n>)",
                                  "(<n> && (<i> += 1))",
                                  "1 << 3",
                                  "2 ** 3",
                                  "${#l[@]}",
                                  "!(<n>)",
                                  "$(coin; echo $?)"};
    return pick(kNumbers);
  }

  std::string condition() {
    static const Strings kConditions{"coin",
                                     "coin",
                                     "true",
                                     "false",
                                     R"([ -n "$<v>" ])",
                                     R"([ -z "${OWN:-}" ])",
                                     R"([ "$<v>" = x ])",
                                     "[[ $<v> == p* ]]",
                                     R"([[ $<v> != "p*" && -n $<v> ]])",
                                     R"([ "$m" -lt 4 -o "$n" -eq 7 ])",
                                     "((<n>))",
                                     "! { <c>; }",
                                     "{ <c> && <c>; }",
                                     "{ <c> || <c>; }",
                                     "[ $# -gt 0 ]",
                                     "[[ ! ( $m -ge 3 || -z $<v> ) ]]"};
    return pick(kConditions);
  }

  std::string statement(int depth) {
    static const Strings kSimple{"<v>=<w>",
                                 "<v>=<w>",
                                 "export <v>=<w>",
                                 "<v>+=<w>",
                                 "export <v>",
                                 "unset <v>",
                                 "l=(<w> <w>)",
                                 "l+=(<w>)",
                                 "l+=(--more 1)",
                                 "l[0]=<w>",
                                 "<i>=$((<n>))",
                                 "((<i>++))",
                                 "set -- <w> <w>",
                                 "shift",
                                 ": ${<v>:=<w>}",
                                 "read -r <v> <v> <<<\"$<v> r\"",
                                 "<c> && <v>=<w>",
                                 "<c> || l+=(--other)",
                                 "<c> && <v>=1 || <v>=2",
                                 "b=\"$b --opt 1\"",
                                 std::string(kLaunch),
                                 "E=<w> " + std::string(kLaunch)};
    static const Strings kCompound{
        "if <c>; then\n<s>\nfi",
        "if <c>; then\n<s>\nelif <c>; then\n<s>\nelse\n<s>\n<s>\nfi",
        "case \"$<v>\" in\nx | y) <s> ;;\n*' '*) <s> ;&\n'') <s> ;;\nesac",
        "case $(outside) in\no*) <s> ;;\n*) <s> ;;\nesac",
        "for <v> in <w> two; do\n<s>\n<c> && continue\n<s>\ndone",
        "for ((<l> = 0; <l> < 2; <l>++)); do\n<s>\n<c> && break\n<s>\ndone",
        "while coin; do\n<s>\ndone",
        "(\n<s>\n<s>\n)",
        "{\n<s>\n} >/dev/null",
        "CALL <w> <w>"};
    return pick(depth < 3 && random_() % 3 == 0 ? kCompound : kSimple);
  }

  std::string filledMark(std::string_view mark, int depth) {
    if (mark == "id") {
      return std::to_string(++launches_);
    }
    if (mark == "l") {
      return formatted("k{}{}", mayCall_ ? "" : "f", depth);
    }
    if (mark == "v" || mark == "i") {
      return pick(mark == "v" ? Strings{"a", "b", "c"} : Strings{"m", "n"});
    }
    if (mark == "s") {
      return filled(replaced(statement(depth), "CALL", mayCall_ ? "f" : ":"), depth + 1);
    }

    // Deep down, only what ends the nesting is chosen.
    if (depth > 5) {
      return mark == "c" ? "true" : "1";
    }
    if (mark == "w") {
      return filled(word(), depth + 1);
    }
    return filled(mark == "n" ? number() : condition(), depth + 1);
  }

  std::string filled(std::string_view text, int depth) {
    std::string result;
    while (!text.empty()) {
      const std::string_view mark = text.substr(1, text.find('>') - 1);
      const bool isMark =
          text.front() == '<' && oneOf(mark, {"w", "n", "c", "s", "v", "i", "l", "id"});
      result += isMark ? filledMark(mark, depth) : std::string(text.substr(0, 1));
      text.remove_prefix(isMark ? mark.size() + 2 : 1);
    }
    return result;
  }

  std::mt19937 random_;
  int launches_ = 0;
  bool mayCall_ = false;
};

/// What the shell reader cannot know. Each run has other answers. A launch prints its words, and
/// then each variable that a program would get.
constexpr std::string_view kStandIns = R"(set -f
coin() { ((RANDOM % 2)); }
outside() { local answers=(out '' 'o p'); echo "${answers[RANDOM % 3]}"; }
vllm() {
  local name
  { printf 'launch'; printf '\t=%s' "$@"; printf '\n'
    for name in a b c E; do
      if [[ -v $name && ${!name@a} == *x* ]]; then printf '%s=%s\t' "$name" "${!name}"; fi
    done
    printf '\n'; } >&3
}
)";

struct Launch {
  Strings words;
  std::map<std::string, std::string> variables;
};

/// The launches of each run.
std::vector<std::vector<Launch>> runsIn(const std::string& output) {
  std::vector<std::vector<Launch>> runs;
  for (const std::string_view line : split(output, "\n")) {
    if (line == "run") {
      runs.emplace_back();
    } else if (line.starts_with("launch")) {
      Launch& launch = runs.back().emplace_back(Launch{{"vllm"}});
      for (const std::string_view word : split(line.substr(line.find('\t')), "\t")) {
        launch.words.emplace_back(word.substr(1));
      }
    } else {
      for (const std::string_view variable : split(line, "\t")) {
        runs.back().back().variables[std::string(variable.substr(0, 1))] = variable.substr(2);
      }
    }
  }
  return runs;
}

/// An unknown word may stand for any number of words.
bool wordsFit(std::span<const ShellWord> read, std::span<const std::string> real) {
  std::vector<bool> reached(real.size() + 1);
  reached[0] = true;
  for (const ShellWord& word : read) {
    std::vector<bool> next(reached.size());
    for (std::size_t count = 0; count < next.size(); ++count) {
      next[count] = word.isUnknown
                        ? reached[count] || (count > 0 && next[count - 1])
                        : count > 0 && reached[count - 1] && real[count - 1] == word.text;
    }
    reached = std::move(next);
  }
  return reached.back();
}

bool fits(const ShellCommand& command, const Launch& launch) {
  const auto variableFits = [&](const char* name) {
    const Node& value = command.env[name];
    const auto real = launch.variables.find(name);
    if (!value.isString()) {
      return value.present() || real == launch.variables.end();
    }
    return real != launch.variables.end() && real->second == value.text();
  };
  return wordsFit(command.words, launch.words) &&
         std::ranges::all_of(std::array{"a", "b", "c", "E"}, variableFits);
}

std::vector<ShellCommand> commandsOf(const std::string& script) {
  const auto isLaunch = [](const ShellWords& words) { return words.front().text == "vllm"; };
  const MemoryFiles files(std::map<std::string, std::string>{});
  Findings findings;
  return readShell(std::make_shared<Source>("s.sh", script, Storage{}), {{}, isLaunch, files},
                   findings)
      .commands;
}

TEST(ShellAgainstBash, EachKnownWordAndVariableIsWhatBashGives) {
  constexpr unsigned kScripts = 300;
  constexpr unsigned kRunsOfEach = 2;

  const Sandbox box;
  Strings scripts;
  std::string driver(kStandIns);
  for (unsigned seed = 0; seed < kScripts; ++seed) {
    box.write(formatted("{}.sh", seed), scripts.emplace_back(ScriptMaker(seed).script()));
    for (unsigned run = 0; run < kRunsOfEach; ++run) {
      driver += formatted("echo run; (RANDOM={}; source {}.sh) 3>&1 >/dev/null 2>&1\n",
                          2 * seed + run, seed);
    }
  }

  box.write("driver.sh", driver);
  const auto runs = runsIn(box.shell("bash driver.sh").out);
  ASSERT_EQ(runs.size(), kScripts * kRunsOfEach);

  std::size_t words = 0;
  std::size_t unknownWords = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const std::string& script = scripts[index / kRunsOfEach];
    const std::vector<ShellCommand> commands = commandsOf(script);

    for (const Launch& launch : runs[index]) {
      const auto found = std::ranges::find_if(
          commands, [&](const ShellCommand& each) { return fits(each, launch); });
      ASSERT_NE(found, commands.end()) << script << "bash gave: " << join(launch.words, "|");

      words += found->words.size();
      unknownWords +=
          static_cast<std::size_t>(std::ranges::count_if(found->words, &ShellWord::isUnknown));
    }
  }

  // A reader that knew nothing would pass the rest.
  EXPECT_GT(words, 8'000U);
  EXPECT_LT(unknownWords, words / 5);
}

}  // namespace
}  // namespace moeconf::test::against_bash
