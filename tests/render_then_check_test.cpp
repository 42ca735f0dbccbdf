// Whatever `render` writes, `check` accepts, and bash passes on as the spec gave it.
#include "document/print.hpp"
#include "program.hpp"
#include "spec_generator.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::rendered {
namespace {

/// Joins pieces that quoting, line ends or the search for pasted characters could get wrong.
class AwkwardTexts {
 public:
  explicit AwkwardTexts(unsigned seed) : random_(seed) {}

  std::string oneLine() { return joined(false); }
  std::string anyText() { return joined(true); }
  bool oneIn(unsigned count) { return random_() % count == 0; }

 private:
  std::string joined(bool mayEndLines) {
    static const Strings kPieces{
        "a",      "b7",     " ",      "\t",     "\x1B[31m", "\x01",  "\x1A", "\x7F", "'",  "\"",
        "\\",     "$HOME",  "$(id)",  "`",      "#",        "=",     ",",    ";",    "*",  "-",
        "--x",    "<<E",    "{",      "}",      "~",        "!",     "模型", "é",    "–",  "—",
        "“",      "”",      "‘",      "’",      "：",       "，",    "＝",   "＼",   "１", "Ａ",
        "\u00A0", "\u3000", "\u200B", "\uFEFF", "\u00AD",   "\u2028"};
    static const Strings kLineEnds{"\n", "\r", "\r\n"};

    std::string text;
    for (auto count = random_() % 5; count > 0; --count) {
      const Strings& choices = mayEndLines && oneIn(5) ? kLineEnds : kPieces;
      text += choices[random_() % choices.size()];
    }
    return text;
  }

  std::mt19937 random_;
};

std::string roleOf(const Node& spec) {
  return spec["mixed"].present() ? "/mixed" : "/decode";
}

void addAwkwardValues(Node& spec, AwkwardTexts& texts) {
  constexpr int kValuesOfEachKind = 4;

  const bool takesFlags = spec["engine"].text() != "mindie";
  for (int i = 0; i < kValuesOfEachKind; ++i) {
    // The deploy scripts refuse much, and one refusal would leave the other values untried.
    if (spec["hosts"].present() || texts.oneIn(kValuesOfEachKind)) {
      spec.setAt(formatted("/env/NOTE_{}", i), texts.oneLine());
    }
    if (takesFlags) {
      spec.setAt(formatted("{}/options/note-{}", roleOf(spec), i), texts.anyText());
    }
  }
  if (takesFlags) {
    spec.set("ignore", Node::array({"unknown-option", "ignored-option"}));
    spec.setAt(roleOf(spec) + "/options/additional-config/note", texts.anyText());
  }

  for (const char* path : {"/model/path", "/logPath"}) {
    if (texts.oneIn(3)) {
      spec.setAt(path, "/data/" + texts.oneLine());
    }
  }
  if (takesFlags && texts.oneIn(3)) {
    spec.setAt("/model/servedName", texts.oneLine());
  }
}

std::vector<Diagnostic> checkFolderOf(const Node& spec, const Compiled& compiled) {
  MemoryFiles disk;
  for (const File& file : compiled.files) {
    disk.files["out/" + file.path] = textOf(file);
  }

  const Presets presets;
  const std::string facts = formatted(
      "ignore=unknown-option,ignored-option hardware={} model.id={} model.quantization={}",
      spec["hardware"].text(), spec["model"]["id"].text(), spec["model"]["quantization"].text());
  return check({{"out"}, {}, serving::settingsOf(facts), {}}, {disk, presets}).diagnostics;
}

TEST(RenderThenCheck, IsCleanForEveryEngine) {
  constexpr int kSpecsOfEachKind = 12;

  SpecGenerator specs(11);
  AwkwardTexts texts(12);
  for (const SpecKind kind : kSpecKinds) {
    const Node plain = specs.next(kind);
    int rendered = 0;

    for (int i = 0; i < kSpecsOfEachKind; ++i) {
      Node spec = plain;
      addAwkwardValues(spec, texts);
      const serving::Built built = serving::build(toYaml(spec));
      EXPECT_FALSE(contains(describe(built.diagnostics), "[pasted-character]")) << toYaml(spec);
      if (!rulesOf(built.diagnostics).empty()) {
        continue;
      }

      ++rendered;
      const std::vector<Diagnostic> found = checkFolderOf(spec, built.compiled.value());
      for (const std::string& rule : complaints(found)) {
        EXPECT_TRUE(holds(complaints(built.diagnostics), rule)) << describe(found) << toYaml(spec);
      }
    }
    EXPECT_GT(rendered, 0) << toYaml(plain);
  }
}

TEST(RenderThenCheck, BashPassesOnWhatTheSpecGave) {
  constexpr int kValues = 150;

  Node spec = parse(
      "{name: t, engine: vllm, hardware: A2, maxSeqLen: 16k, nic: eth0, mixed: {tp: 8},"
      " ignore: [unknown-option],"
      " model: {id: qwen3-30b-a3b, quantization: bf16, path: /w/q},"
      " hosts: [{name: n1, address: 192.0.2.1}]}");
  AwkwardTexts texts(13);
  for (int i = 0; i < kValues; ++i) {
    spec.setAt(formatted("/env/NOTE_{}", i), texts.oneLine());
    spec.setAt(formatted("/mixed/options/note-{}", i), texts.anyText());
  }

  const Sandbox sandbox;
  sandbox.write("spec.yaml", toYaml(spec));
  sandbox.write("bin/vllm",
                "#!/usr/bin/env bash\nprintf '%s\\0' \"$@\" >words\nenv -0 >variables\n", 0750);
  const Outcome rendered = sandbox.run("render spec.yaml -o out");
  ASSERT_EQ(rendered.status, 0) << rendered.err;
  sandbox.shell("PATH=$PWD/bin:$PATH out/hosts/n1/start.sh");

  const std::string end(1, '\0');
  const std::string variables = end + sandbox.read("variables");
  for (const Node& variable : spec["env"]) {
    EXPECT_TRUE(contains(variables, end + variable.key() + "=" + variable.text() + end))
        << toYaml(variable);
  }

  const std::string words = sandbox.read("words");
  for (const Node& option : spec["mixed"]["options"]) {
    const std::string flag = end + "--" + option.key();
    EXPECT_TRUE(
        containsAny(words, {flag + end + option.text() + end, flag + "=" + option.text() + end}))
        << toYaml(option);
  }

  EXPECT_EQ(complaints(sandbox.check("out --ignore unknown-option")), Strings{});
}

}  // namespace
}  // namespace moeconf::test::rendered
