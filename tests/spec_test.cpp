// A spec as people save it, and how its layers merge.
#include "document/unicode.hpp"
#include "moeconf/moeconf.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

const std::string kClean =
    "hardware: A910B\nmaxSeqLen: 18000\nnodes: 8\nprefill:\n  MTP: true\n  maxBatchSize: "
    "32\ndecode:\n  "
    "maxBatchSize: 32\n";
const std::string kSized = "hardware: A3\nmaxSeqLen: 64k\nnodes: 8\n";

std::string utf16(std::string_view text, bool bigEndian) {
  std::string bytes;
  while (!text.empty()) {
    const char32_t character = *takeCharacter(text);
    const auto low = static_cast<char>(character & 0xFFU);
    const auto high = static_cast<char>(character >> 8U);
    bytes += bigEndian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  while (times-- > 0) {
    result += text;
  }
  return result;
}

TEST(Spec, GivesTheSameResultHoweverItWasSaved) {
  const Resolved clean = resolve({kClean});
  ASSERT_TRUE(clean.ok) << describe(clean.diagnostics);
  const Strings forms{
      "\xEF\xBB\xBF" + kClean,
      utf16("\uFEFF# 中文\n" + kClean, false),
      utf16("\uFEFF" + kClean, true),
      utf16(kClean, false),
      replaced(kClean, "\n", "\r\n"),
      "# \xD6\xD0\xCE\xC4 \x95\x5C\n" + kClean,
      "---\n" + kClean + "---\n",
      kClean.substr(0, kClean.size() - 1),
      replaced(kClean, "nodes: 8", "nodes: \"8\""),
      replaced(kClean, "18000", "18_000"),
      replaced(kClean, "18000", "18,000"),
      replaced(kClean, "true", "yes"),
      replaced(kClean, "true", "True"),
      replaced(kClean, "A910B", "a910b"),
      replaced(kClean, "A910B", "800I_A2"),
      replaced(replaced(kClean, "maxSeqLen", "max_seq_len"), "maxBatchSize", "MAX-BATCH-SIZE"),
      "x-role: &role {maxBatchSize: 32}\nhardware: A2\nmaxSeqLen: 18000\nnodes: 8\nprefill: {<<: "
      "*role, MTP: "
      "true}\ndecode: *role\n",
      "// note\n{\"hardware\": \"A2\", /* 中文 */ \"maxSeqLen\": 18000, \"nodes\": "
      "8,\n\t\"prefill\": "
      "{\"maxBatchSize\": 32,},\n"
      "\"decode\": {\"maxBatchSize\": \"32\"},}",
  };
  for (const std::string& form : forms) {
    const Resolved result = resolve({form});
    EXPECT_EQ(result.json, clean.json) << printable(form) << "\n" << describe(result.diagnostics);
  }
  EXPECT_EQ(parse(resolve({replaced(kSized, "64k", "64K")}).json)["requestedSeqLen"].integer(),
            65536);
}

TEST(Spec, NamesTheCauseAndLineOfWhatIsAmbiguous) {
  struct Case {
    std::string tail;
    std::string rule;
    int line;
    std::string cause;
  };
  const std::vector<Case> cases{
      {"nodes: 16\n", "duplicate-key", 4, "line 3"},
      {"NODES: 16\n", "duplicate-key", 4, "again"},
      {"---\nname: b\n", "syntax", 4, "second document"},
      {"name: \"abc\nimage: x\n", "syntax", 4, "never closed"},
      {"name: 'abc\nimage: 'x'\n", "syntax", 4, "never closed"},
      {"decode:\n\ttp: 1\n", "syntax", 5, "tab"},
      {"name：abc\n", "syntax", 4, "full-width colon"},
      {"decode:\n\u00A0\u00A0tp: 1\n", "syntax", 5, "no-break"},
      {"name:abc\n", "syntax", 4, "space is missing"},
      {"name: \xD6\xD0\xCE\xC4\n", "encoding", 4, "UTF-8"},
      {"decode: {maxBatchSize: 010}\n", "invalid-value", 4, "leading zero"},
      {"decode: {maxBatchSize: 1.024}\n", "invalid-value", 4, "whole number"},
      {"decode: {options: {kv_link_timeout: 010}}\n", "invalid-value", 4, "leading zero"},
      {"decode:\n  tp:\n", "invalid-value", 5, "no value"},
      {"imgae: x\n", "unknown-key", 4, "did you mean image?"},
      {"tp: 4\n", "unknown-key", 4, "prefill.tp"},
      {"env: {A-B: 1}\n", "invalid-value", 4, "variable name"},
      {"decode: {options: {tp: 2}}\n", "invalid-value", 4, "use the key tp"},
      {"mixed: {}\ndecode: {tp: 1}\n", "invalid-value", 4, "excludes"},
      {"version: 2\nnovelty: 1\n", "spec-version", 4, "version 2"},
      {"extends: spec.yaml\n", "extends-cycle", 4, "spec.yaml -> spec.yaml"},
      {"ignore: [syntax]\n", "invalid-value", 4, "cannot be ignored"},
      {"ignore: [atention-product]\n", "invalid-value", 4, "attention-product"},
      {"x-a: &a [*a]\n", "syntax", 4, "alias"},
  };
  for (const Case& each : cases) {
    const Resolved result = resolve({kSized + each.tail});
    ASSERT_EQ(rulesOf(result.diagnostics), Strings{each.rule})
        << each.tail << describe(result.diagnostics);
    const Diagnostic& found = *std::ranges::find(result.diagnostics, each.rule, &Diagnostic::rule);
    EXPECT_EQ(found.line, each.line) << each.tail;
    EXPECT_TRUE(contains(found.message + found.help, each.cause)) << describe(result.diagnostics);
  }
}

TEST(Spec, RefusesWhatIsBeyondItsLimits) {
  std::string aliases = "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 9; ++i) {
    aliases += formatted("x-{0}: &a{0} [{1}]\n", i, repeated(formatted("*a{}, ", i - 1), 10));
  }
  for (const std::string& text :
       {aliases, kSized + std::string(kMaxFileBytes, '#'), "a: " + repeated("[ ", 100000),
        "a: " + repeated("{a: ", 70), repeated("{\"a\":", 70), repeated("- ", 70) + "x"}) {
    EXPECT_EQ(rulesOf(resolve({text}).diagnostics), Strings{"limit"}) << text.substr(0, 40);
  }
  EXPECT_TRUE(resolve({kSized + "x-deep: " + repeated("[", 63) + repeated("]", 63)}).ok);
  EXPECT_EQ(rulesOf(resolve({kSized, "spec.yaml", {"nodes=4097"}}).diagnostics),
            Strings{"invalid-value"});
  for (const char* text :
       {",", "{\"a\":1},", "[", "- a", "a", "\"", "? [a]\n: b", "a: !x b", "\xFF\xFE\x00"}) {
    EXPECT_FALSE(resolve({text}).ok) << text;
  }
}

TEST(Spec, ReportsIndependentMistakesTogetherAndEachOnce) {
  const Resolved result = resolve(
      {kSized + "name: Bad_Name\nimgae: x\nprefill: {tp: 4}\ndecode: {maxBatchSize: many}\n"});
  EXPECT_EQ(rulesOf(result.diagnostics),
            (Strings{"namespace", "unknown-key", "attention-product", "invalid-value"}));
}

TEST(Spec, LaterLayersWin) {
  const Sandbox box;
  box.write(
      "site/base.yaml",
      kSized +
          "env: {A: base, B: base, C: base}\ndecode: {maxBatchSize: 10, memoryFraction: 0.9}\n");
  box.write("site/prod/spec.yaml",
            "extends: ../base.yaml\nname: a\nimage: a:1\nmodel: {id: deepseek-r1, quantization: "
            "w8a8, path: "
            "/w/r1}\n"
            "env: {B: spec, C: spec, D: 010, E: yes, F: 0.50}\ndecode: {maxBatchSize: 20}\n");
  box.write("over.yaml",
            "env: {C: overlay, HCCL_RDMA_TIMEOUT: null}\ndecode: {maxBatchSize: 30, "
            "memoryFraction: null}\n");
  const auto get = [&](const std::string& flags) {
    return box.run("resolve site/prod/spec.yaml " + flags).out;
  };
  EXPECT_EQ(get("--get decode.maxBatchSize"), "20\n");
  EXPECT_EQ(get("--get decode.memoryFraction"), "0.9\n");
  EXPECT_EQ(get("--overlay over.yaml --get decode.maxBatchSize"), "30\n");
  EXPECT_EQ(get("--overlay over.yaml --get decode.memoryFraction"), "0.92\n");
  EXPECT_EQ(get("--set decode.maxBatchSize=40 --overlay over.yaml --get decode.maxBatchSize"),
            "40\n");
  EXPECT_EQ(get("--set decode.maxBatchSize=40 --get decode.maxBatchSize "
                "--set "
                "patch.user_config.json./mindie_server_decode_config/BackendConfig/ScheduleConfig/"
                "maxBatchSize=50"),
            "50\n");
  const Node env =
      parse(box.run("render site/prod/spec.yaml --overlay over.yaml --file mindie_env.json")
                .out)["mindie_common_env"];
  const Node expected =
      parse(R"({"A": "base", "B": "spec", "C": "overlay", "D": "010", "E": "yes", "F": "0.50"})");
  for (const Node& variable : expected) {
    EXPECT_TRUE(equal(env[variable.key()], variable)) << variable.key();
  }
  EXPECT_FALSE(env["HCCL_RDMA_TIMEOUT"].present());
}

TEST(Spec, NullUnsetsAPresetsValue) {
  const Resolved result =
      resolve({"hardware: A2\nmaxSeqLen: 64k\nnodes: 8\nprefill: {topk_scaling_factor: null}\n"});
  ASSERT_TRUE(result.ok);
  EXPECT_FALSE(parse(result.json).at("/prefill/topk_scaling_factor").present());
}

TEST(Patch, RefusesWhatItCannotFollow) {
  const std::string complete = readFile(sourcePath("configs/examples/a3-64k.yaml")) + "patch: ";
  for (const char* patch :
       {"{user_confg.json: {/a: 1}}", "{user_config.json: {a: 1}}",
        "{user_config.json: {/version/a: 1}}",
        "{user_config.json: "
        "{/mindie_server_decode_config/BackendConfig/ModelDeployConfig/ModelConfig/1/tp: "
        "1}}"}) {
    EXPECT_EQ(rulesOf(render({complete + patch}).diagnostics), Strings{"invalid-patch"}) << patch;
  }
  const Rendered broken = render(
      {complete +
       "{user_config.json: "
       "{/mindie_server_prefill_config/BackendConfig/ModelDeployConfig/ModelConfig/0/tp: 4}}"});
  ASSERT_EQ(rulesOf(broken.diagnostics), Strings{"attention-product"});
  EXPECT_EQ(broken.diagnostics[0].line, std::ranges::count(complete, '\n') + 1);
}

}  // namespace
}  // namespace moeconf::test
