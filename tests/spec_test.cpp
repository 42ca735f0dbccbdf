// A spec as people save it, and how its layers merge.
#include <bit>
#include <set>

#include "catalog/catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "document/unicode.hpp"
#include "moeconf/moeconf.hpp"
#include "program.hpp"
#include "spec/fields.hpp"

namespace moeconf::test {
namespace {

const std::string kClean = R"(hardware: A910B
maxSeqLen: 18000
nodes: 8
prefill:
  MTP: true
  maxBatchSize: 32
decode:
  maxBatchSize: 32
)";

const std::string kCleanWithAnchors = R"(x-role: &role {maxBatchSize: 32}
hardware: A2
maxSeqLen: 18000
nodes: 8
prefill: {<<: *role, MTP: true}
decode: *role
)";

const std::string kCleanAsLooseJson =
    "// note\n"
    "{\"hardware\": \"A2\", /* 中文 */ \"maxSeqLen\": 18000, \"nodes\": 8,\n"
    "\t\"prefill\": {\"maxBatchSize\": 32,},\n"
    "\"decode\": {\"maxBatchSize\": \"32\"},}";

const std::string kSized = "hardware: A3\nmaxSeqLen: 64k\nnodes: 8\n";

std::string utf16(std::string_view text, std::endian order) {
  std::string bytes;
  while (!text.empty()) {
    const char32_t character = *takeCharacter(text);
    const auto low = static_cast<char>(character & 0xFFU);
    const auto high = static_cast<char>(character >> 8U);
    bytes += order == std::endian::big ? std::string{high, low} : std::string{low, high};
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
      utf16("\uFEFF# 中文\n" + kClean, std::endian::little),
      utf16("\uFEFF" + kClean, std::endian::big),
      utf16(kClean, std::endian::little),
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
      kCleanWithAnchors,
      kCleanAsLooseJson,
  };
  for (const std::string& form : forms) {
    const Resolved result = resolve({form});
    EXPECT_EQ(result.json, clean.json) << printable(form) << "\n" << describe(result.diagnostics);
  }
}

TEST(Spec, TakesKFor1024TokensInEitherCase) {
  for (const char* length : {"64k", "64K"}) {
    const Node resolved = parse(resolve({replaced(kSized, "64k", length)}).json);
    EXPECT_EQ(resolved["requestedSeqLen"].integer(), 65536) << length;
  }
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
      {"version: 3\nnovelty: 1\n", "spec-version", 4, "version 3"},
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
}

TEST(Spec, RefusesTextThatIsNotASpec) {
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
  box.write("site/base.yaml", kSized + R"(
env: {A: base, B: base, C: base}
decode: {maxBatchSize: 10, memoryFraction: 0.9}
)");
  box.write("site/prod/spec.yaml", R"(
extends: ../base.yaml
name: a
image: a:1
model: {id: deepseek-r1, quantization: w8a8, path: /w/r1}
env: {B: spec, C: spec, D: 010, E: yes, F: 0.50}
decode: {maxBatchSize: 20}
)");
  box.write("over.yaml", R"(
env: {C: overlay, HCCL_RDMA_TIMEOUT: null}
decode: {maxBatchSize: 30, memoryFraction: null}
)");

  const auto get = [&](const std::string& flags) {
    return box.run("resolve site/prod/spec.yaml " + flags).out;
  };
  EXPECT_EQ(get("--get decode.maxBatchSize"), "20\n");
  EXPECT_EQ(get("--get decode.memoryFraction"), "0.9\n");
  EXPECT_EQ(get("--overlay over.yaml --get decode.maxBatchSize"), "30\n");
  EXPECT_EQ(get("--overlay over.yaml --get decode.memoryFraction"), "0.92\n");
  EXPECT_EQ(get("--set decode.maxBatchSize=40 --overlay over.yaml --get decode.maxBatchSize"),
            "40\n");
  const std::string patch =
      "patch.user_config.json."
      "/mindie_server_decode_config/BackendConfig/ScheduleConfig/maxBatchSize=50";
  EXPECT_EQ(get("--set decode.maxBatchSize=40 --get decode.maxBatchSize --set " + patch), "50\n");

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

std::string specWithPatch(const std::string& patch) {
  return readFile(sourcePath("configs/examples/a3-64k.yaml")) + "patch: " + patch;
}

/// A patch that sets tp in one item of a role's list of models.
std::string tpPatch(std::string_view role, int item, int tp) {
  const std::string pointer = formatted(
      "/mindie_server_{}_config/BackendConfig/ModelDeployConfig/ModelConfig/{}/tp", role, item);
  return formatted("{{user_config.json: {{{}: {}}}}}", pointer, tp);
}

TEST(Patch, RefusesWhatItCannotFollow) {
  const Strings patches{"{user_confg.json: {/a: 1}}", "{user_config.json: {a: 1}}",
                        "{user_config.json: {/version/a: 1}}", tpPatch("decode", 1, 1)};
  for (const std::string& patch : patches) {
    const Rendered result = render({specWithPatch(patch)});
    EXPECT_EQ(rulesOf(result.diagnostics), Strings{"invalid-patch"}) << patch;
  }
}

TEST(Patch, IsCheckedAndBlamed) {
  const std::string spec = specWithPatch(tpPatch("prefill", 0, 4));
  const Rendered result = render({spec});
  ASSERT_EQ(rulesOf(result.diagnostics), Strings{"attention-product"});
  EXPECT_EQ(result.diagnostics[0].line, std::ranges::count(spec, '\n') + 1);
}

/// Adds `table.key` for each field, and for those below it.
void collectMeanings(Fields fields, std::set<std::string>& names) {
  for (const Field& field : fields) {
    EXPECT_FALSE(field.meaning.text().empty()) << field.name;
    names.insert(formatted("{}.{}", field.meaning.table, field.meaning.key));
    if (field.hasChildren()) {
      collectMeanings(field.children(), names);
    }
  }
}

TEST(SpecKeys, EveryKeyHasADescriptionAndEveryDescriptionAKey) {
  std::set<std::string> keys;
  collectMeanings(specFields(), keys);
  collectMeanings(presetFileFields(), keys);

  std::set<std::string> described;
  for (const Node& table : builtIn(kMeaningsFile)) {
    for (const Node& description : table) {
      described.insert(formatted("{}.{}", table.key(), description.key()));
    }
  }
  EXPECT_EQ(keys, described);
}

TEST(SpecKeys, TheHardwareLimitsDevicesAndDegrees) {
  const Int devices = mostDevicesPerNode();
  for (const auto& [key, most] :
       {std::pair("devicesPerNode", devices), std::pair("tp", devices * kMaxNodes)}) {
    const Resolved result =
        resolve({kSized, "spec.yaml", {formatted("decode.{}={}", key, most + 1)}});
    ASSERT_EQ(rulesOf(result.diagnostics), Strings{"invalid-value"}) << key;
    EXPECT_EQ(result.diagnostics[0].message,
              formatted("decode.{} must be from 1 to {}, not {}", key, most, most + 1));
  }
}

}  // namespace
}  // namespace moeconf::test
