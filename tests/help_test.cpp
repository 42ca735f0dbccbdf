// Following a help clears its finding.
#include <random>
#include <regex>

#include "catalog/engine_catalog.hpp"
#include "check_support.hpp"
#include "deployment/role.hpp"
#include "document/print.hpp"
#include "help_reader.hpp"
#include "launch/runtime.hpp"
#include "pipeline/engine.hpp"
#include "program.hpp"
#include "spec_generator.hpp"

namespace moeconf::test {
namespace {

using Diagnostics = std::vector<Diagnostic>;

Diagnostics checkSpecText(const std::string& text) {
  return checkInMemory({{"spec.yaml", text}}, {});
}

/// The help of the one finding of this rule.
std::string helpOfRule(const Diagnostics& findings, std::string_view rule) {
  const auto found = std::ranges::find(findings, rule, &Diagnostic::rule);
  EXPECT_EQ(std::ranges::count(findings, rule, &Diagnostic::rule), 1) << describe(findings);
  return found == findings.end() ? "" : found->help;
}

// Random mistakes in specs.

struct Mistake {
  /// ROLE stands for one of the spec's roles.
  std::string_view pointer;
  /// One of these is written there.
  std::string_view values;
};

constexpr auto kMistakes = std::to_array<Mistake>({
    {"/ROLE/tp", "1 2 3 4 6 8 16 32"},
    {"/ROLE/tp", "1 2 4 8 16"},
    {"/ROLE/dp", "1 2 3 4 16 32 64"},
    {"/ROLE/cp", "2 4"},
    {"/ROLE/sp", "2 3 4 8"},
    {"/ROLE/pp", "2 3"},
    {"/ROLE/moe_ep", "1 3 4 8 64"},
    {"/ROLE/moe_tp", "2 4 16"},
    {"/ROLE/ep_level", "1 2"},
    {"/ROLE/nodesPerInstance", "1 2 3 5 32"},
    {"/ROLE/devicesPerNode", "2 4 6 12 16"},
    {"/ROLE/instances", "3 5 24"},
    {"/ROLE/maxSeqLen", "1000 65536 200000 900000"},
    {"/ROLE/maxPrefillTokens", "100 4096"},
    {"/ROLE/maxInputTokenLen", "2048 300000"},
    {"/ROLE/maxIterTimes", "256 300000"},
    {"/ROLE/maxBatchedTokens", "2 64"},
    {"/ROLE/maxBatchSize", "512 4000"},
    {"/ROLE/memoryFraction", "0.1 0.5 0.7"},
    {"/ROLE/speculativeTokens", "3 8 20"},
    {"/ROLE/MTP", "true"},
    {"/ROLE/env/HCCL_BUFFSIZE", "8 100 4096"},
    {"/ROLE/env/ASCEND_LAUNCH_BLOCKING", "1"},
    {"/ROLE/options/npuMemSize", "1 40"},
    {"/ROLE/options/kv-cache-memory-bytes", "100000000 50000000000"},
    {"/ROLE/options/parallel_options/o_proj_local_tp", "2 32"},
    {"/ROLE/maxBatchSise", "8"},
    {"/model/id", "kimi-k2 kimi-k2 glm-4.5 minimax-m2 deepseek-v3.2 qwen3-235b-a22b deepsek-r1"},
    {"/model/quantization", "bf16 w4a8 w8a9"},
    {"/maxSeqLen", "131072 500000"},
    {"/nodes", "1 2 5 7"},
    {"/ports/kv", "21000"},
    {"/namespace", "My_Team"},
    {"/engineVersion", "0.23 3.0 0.18 0.25 2.1"},
});

class SpecBreaker {
 public:
  explicit SpecBreaker(unsigned seed) : random_(seed) {}

  /// Makes one or two mistakes in one role, and returns its name.
  std::string breakRole(Node& spec) {
    std::string role = "mixed";
    if (!spec[role].present()) {
      role = random_() % 2 == 0 ? "prefill" : "decode";
    }

    const auto count = 1 + random_() % 2;
    for (unsigned made = 0; made < count; ++made) {
      const Mistake& mistake = kMistakes.at(random_() % kMistakes.size());
      const std::vector<std::string_view> values = split(mistake.values, " ");
      const Node value =
          parse(formatted("value: {}", values.at(random_() % values.size())))["value"];
      spec.setAt(replaced(mistake.pointer, "ROLE", role), value);
    }
    return role;
  }

 private:
  std::mt19937 random_;
};

/// The role that a finding is about, or else `otherwise`.
std::string roleOfFinding(const Diagnostic& finding, const std::string& otherwise) {
  const std::string firstWord(split(finding.message, " ").front());
  return enumNamed<RoleKind>(firstWord) ? firstWord : otherwise;
}

/// Findings of one rule differ in their words, and one finding differs only in its numbers.
std::string wordsOfFinding(const Diagnostic& finding) {
  std::string words = finding.rule + finding.message;
  std::erase_if(words, isDigit);
  return words;
}

bool hasSameFinding(const Diagnostics& findings, const Diagnostic& finding) {
  return std::ranges::count(findings, wordsOfFinding(finding), wordsOfFinding) > 0;
}

/// Follows helps until no error is left, or until one names no value.
void expectHelpsToEnd(Node spec, const std::string& role) {
  constexpr int kMostSteps = 6;

  std::string history;
  for (int step = 0; step < kMostSteps; ++step) {
    const Diagnostics findings = checkSpecText(toYaml(spec));
    const auto error = std::ranges::find(findings, Severity::Error, &Diagnostic::severity);
    if (error == findings.end()) {
      return;
    }

    std::vector<Node> next = specsAfterHelp(spec, *error, roleOfFinding(*error, role));
    if (next.empty()) {
      return;
    }
    history += describe({*error});
    spec = std::move(next.front());
  }
  ADD_FAILURE() << "the helps do not end:\n" << history;
}

std::string withoutHostList(Node spec) {
  if (spec["hosts"].present()) {
    spec.set("hosts", std::ssize(spec["hosts"]));
  }
  return toCompactJson(spec);
}

TEST(Help, EachValueThatItSuggestsForASpecClearsItsFinding) {
  constexpr int kSpecs = 150;
  constexpr unsigned kSeed = 1;

  SpecGenerator generator(kSeed);
  SpecBreaker breaker(kSeed);
  std::vector<Node> validSpecs;
  for (std::size_t count = 0; count < 2 * kSpecKinds.size(); ++count) {
    validSpecs.push_back(generator.next());
  }

  int helpsWithNumbers = 0;
  int helpsFollowed = 0;
  std::set<std::string> rulesFollowed;
  std::set<std::pair<std::string, bool>> kindsFollowed;
  for (int index = 0; index < kSpecs; ++index) {
    Node spec = validSpecs.at(static_cast<std::size_t>(index) % validSpecs.size());
    const std::string brokenRole = breaker.breakRole(spec);
    SCOPED_TRACE(withoutHostList(spec));

    const Diagnostics before = checkSpecText(toYaml(spec));
    for (const Diagnostic& finding : before) {
      const std::string role = roleOfFinding(finding, brokenRole);
      const std::vector<Node> mended = specsAfterHelp(spec, finding, role);
      if (std::ranges::any_of(finding.help, isDigit)) {
        ++helpsWithNumbers;
        helpsFollowed += mended.empty() ? 0 : 1;
      }

      for (const Node& each : mended) {
        const Diagnostics after = checkSpecText(toYaml(each));
        EXPECT_FALSE(hasSameFinding(after, finding)) << describe({finding}) << describe(after);
        rulesFollowed.insert(finding.rule);
        kindsFollowed.emplace(spec["engine"].text(), brokenRole == "mixed");
        if (!rulesOf(after).empty()) {
          EXPECT_NE(rulesOf(before), Strings{}) << "it broke a working spec:\n"
                                                << describe({finding}) << describe(after);
          expectHelpsToEnd(each, brokenRole);
        }
      }
    }
  }

  EXPECT_GE(helpsFollowed * 10, helpsWithNumbers * 8);
  EXPECT_GE(rulesFollowed.size(), 12U);
  EXPECT_EQ(kindsFollowed.size(), kSpecKinds.size());
}

// Random degrees in a script.

using ScriptFlags = std::map<std::string, std::string>;

Diagnostics checkServeCommand(const ScriptFlags& flags, const std::vector<Setting>& settings) {
  std::string script = "vllm serve /data/w/m";
  for (const auto& [flag, value] : flags) {
    script += formatted(" --{} {}", flag, value);
  }
  return checkInMemory({{"run.sh", script + "\n"}}, settings);
}

/// Nothing if the text names no flag.
std::optional<ScriptFlags> flagsAfterHelp(ScriptFlags flags, const std::string& text) {
  static const std::regex kFlag(R"(--(no-)?([a-z-]+)(?: ([\d.]+))?)");

  std::sregex_iterator match(text.begin(), text.end(), kFlag);
  if (match == std::sregex_iterator()) {
    return std::nullopt;
  }
  for (; match != std::sregex_iterator(); ++match) {
    if ((*match)[1].matched) {
      flags.erase((*match)[2]);
    } else {
      flags[(*match)[2]] = (*match)[3];
    }
  }
  return flags;
}

TEST(Help, EachFlagThatItSuggestsForAScriptClearsItsFinding) {
  constexpr int kScripts = 40;

  std::mt19937 random(1);
  const auto anyOf = [&](Words words) {
    return std::string(std::data(words)[random() % words.size()]);
  };

  int helpsFollowed = 0;
  for (int index = 0; index < kScripts; ++index) {
    const std::vector<Setting> settings{
        parseSetting("hardware=" + anyOf({"A2", "A3"})),
        parseSetting("model.id=" + anyOf({"deepseek-r1", "qwen3-235b-a22b", "glm-4.5"})),
        parseSetting("model.quantization=w8a8"), parseSetting("engineVersion=0.23")};
    const ScriptFlags flags{{"tensor-parallel-size", anyOf({"2", "3", "4", "6", "8"})},
                            {"data-parallel-size", anyOf({"1", "2", "3"})},
                            {"decode-context-parallel-size", anyOf({"1", "1", "1", "4"})},
                            {"max-model-len", anyOf({"8192", "32768", "200000"})},
                            {"max-num-seqs", "16"},
                            {"max-num-batched-tokens", anyOf({"8", "4096", "4096"})},
                            {"gpu-memory-utilization", anyOf({"0.6", "0.9"})},
                            {"enable-expert-parallel", ""}};

    for (const Diagnostic& finding : checkServeCommand(flags, settings)) {
      // A script has none of the spec's keys.
      EXPECT_FALSE(contains(finding.help, ": ") && finding.help.starts_with("set "))
          << finding.help;

      for (const std::string& alternative : alternativesOf(finding.help)) {
        const bool namesValue = std::ranges::any_of(alternative, isDigit);
        if (const auto mended = flagsAfterHelp(flags, alternative); mended && namesValue) {
          const Diagnostics after = checkServeCommand(*mended, settings);
          EXPECT_FALSE(hasSameFinding(after, finding)) << describe({finding}) << describe(after);
          ++helpsFollowed;
        }
      }
    }
  }
  EXPECT_GE(helpsFollowed, kScripts);
}

TEST(Help, TheFlagsThatItNamesAreThoseOfTheSpecsKeys) {
  int flags = 0;
  for (const std::string& name : runtimeNames()) {
    const RuntimeTraits& traits = runtimeTraits(name);
    for (const NameInFiles& each : traits.namesInFiles) {
      EXPECT_TRUE(traits.takes(each.key)) << each.key;
      if (each.name.starts_with("--")) {
        EXPECT_EQ(runtimeOf(traits).typedKeyFor("/" + each.name.substr(2)), each.key);
        ++flags;
      }
    }
  }
  EXPECT_GT(flags, 0);
}

// Single helps.

std::string oneHostSpec(std::string_view hardware, std::string_view model, std::string_view role) {
  return formatted(
      "name: t\nmaxSeqLen: 16k\nhosts: [192.0.2.1]\nhardware: {}\n"
      "model: {{id: {}, quantization: w8a8, path: /w/m}}\nmixed: {}\n",
      hardware, model, role);
}

TEST(Help, KimiOnFewDevicesIsGivenMore) {
  const Diagnostics findings =
      checkSpecText(oneHostSpec("A3", "kimi-k2", "{tp: 4, devicesPerNode: 4}"));
  EXPECT_EQ(helpOfRule(findings, "kimi-layout"), "set devicesPerNode: 16 and tp: 2");
}

TEST(Help, NoLengthIsOfferedWhereTheWeightsAloneAreTooLarge) {
  const Diagnostics findings =
      checkSpecText(oneHostSpec("A2", "deepseek-v3.1", "{tp: 8, options: {npuMemSize: 8}}"));
  EXPECT_EQ(helpOfRule(findings, "memory-fit"),
            "it would fit with nodesPerInstance: 2 (2 nodes in all), or w4a8 weights");
}

TEST(Help, TheDegreesTogetherChooseAmongAPresetsSizes) {
  const Diagnostics findings = checkSpecText(R"(
name: t
engine: pymotor
hardware: A3
maxSeqLen: 16k
nodes: 16
image: img:1
model: {id: deepseek-r1, quantization: w8a8, path: /w/m}
decode: {dp: 32, tp: 2}
)");
  EXPECT_EQ(rulesOf(findings), Strings{}) << describe(findings);
}

TEST(Help, AdviceTakesMoreNodesRatherThanRunOutOfMemory) {
  const Diagnostics findings = checkSpecText(R"(
{name: t, hardware: A3, maxSeqLen: 8k, image: "img:1", preset: none,
 model: {id: deepseek-r1, quantization: w8a8, path: /w/m},
 prefill: {nodesPerInstance: 1, tp: 8}, decode: {nodesPerInstance: 1, tp: 2}}
)");
  EXPECT_EQ(rulesOf(findings), Strings{}) << describe(findings);
  EXPECT_EQ(helpOfRule(findings, "decode-shape"),
            "set nodesPerInstance: 2 and tp: 1 (3 nodes in all)");
}

TEST(Help, PrefillIsNotToldToShortenAnswers) {
  const Diagnostics findings = checkSpecText(R"(
{name: t, hardware: A2, maxSeqLen: 16k, nodes: 16, image: "img:1",
 model: {id: deepseek-r1, quantization: w8a8, path: /w/m}, prefill: {options: {npuMemSize: 1}}}
)");
  EXPECT_EQ(helpOfRule(findings, "memory-fit"),
            "it would fit with prefill maxSeqLen, maxInputTokenLen and maxPrefillTokens 14976 or "
            "less, or no options.npuMemSize");
}

TEST(Help, AStatedMoeEpGrowsWithTheInstance) {
  const Diagnostics findings =
      checkSpecText(oneHostSpec("A2", "deepseek-r1", "{tp: 8, moe_ep: 8}") + "engine: vllm\n");
  EXPECT_EQ(
      helpOfRule(findings, "memory-fit"),
      "it would fit with nodesPerInstance: 2 and moe_ep: 16 (2 nodes in all), or w4a8 weights");
}

TEST(Help, OneSplitOfTheExpertsCoversAllDevices) {
  const Diagnostics findings =
      checkSpecText(oneHostSpec("A3", "qwen3-30b-a3b", "{tp: 4, moe_ep: 3}") + "engine: vllm\n");
  EXPECT_EQ(helpOfRule(findings, "unsupported-value"),
            "use moe_ep: 16 with moe_tp: 1, or moe_ep: 1 with moe_tp: 16");
}

/// Renders a prefill/decode spec, and checks its user_config.json after one edit.
std::string checkEditedUserConfig(std::string_view engine, std::string_view edit) {
  const Sandbox box;
  box.write("spec.yaml", formatted(R"(
{{name: t, engine: {}, hardware: A3, maxSeqLen: 16k, nodes: 8, image: "img:1",
 model: {{id: deepseek-r1, quantization: w8a8, path: /w/m}}}})",
                                   engine));
  return box
      .shell(formatted("moeconf render spec.yaml -o out && sed -i '{}' out/user_config.json && "
                       "moeconf check out/user_config.json",
                       edit))
      .out;
}

TEST(Help, OtherDegreesComeBeforeALargerInstance) {
  const std::string report = checkEditedUserConfig(
      "pymotor", R"(s/"tensor_parallel_size": 1,/"tensor_parallel_size": 8,/)");
  EXPECT_TRUE(contains(report, "help: set tensor_parallel_size: 1")) << report;
}

TEST(Help, ALayoutSuitsTheOutputProjectionsOwnTp) {
  const std::string report = checkEditedUserConfig("mindie", R"(s/"tp": 1,/"tp": 4,/)");
  EXPECT_TRUE(contains(report, "help: set tp: 1\n")) << report;
}

// Releases.

Diagnostics checkWithRelease(std::string_view engine, std::string_view release) {
  return checkSpecText(
      oneHostSpec("A2", "qwen3-30b-a3b", "{tp: 8}") +
      formatted("engine: {}\nengineVersion: '{}'\nimage: img:1\n", engine, release));
}

TEST(Release, OneThatOnlyAnotherEngineHasIsAnError) {
  EXPECT_TRUE(
      contains(helpOfRule(checkWithRelease("mindie", "0.23"), "invalid-value"), "(engine vllm)"));
  EXPECT_TRUE(
      contains(helpOfRule(checkWithRelease("vllm", "3.0"), "invalid-value"), "(engine mindie)"));
  EXPECT_TRUE(contains(helpOfRule(checkWithRelease("pymotor", "2.1.RC1"), "invalid-value"),
                       "(engine mindie)"));
  EXPECT_EQ(rulesOf(checkServeCommand({}, {parseSetting("engineVersion=3.0")})),
            Strings{"invalid-value"});
}

TEST(Release, OneThatAnotherEngineHasButThatMayComeNextIsAWarning) {
  const Diagnostics findings = checkWithRelease("vllm", "1.0.RC3");
  EXPECT_EQ(complaints(findings), Strings{"invalid-value?"}) << describe(findings);
}

TEST(Release, OneThatIsMerelyNewIsTaken) {
  for (const std::string_view release : {"3.1", "4.0", "26.0", "main"}) {
    EXPECT_EQ(rulesOf(checkWithRelease("mindie", release)), Strings{}) << release;
  }
  for (const std::string_view release : {"0.99", "1.0", "26.0", "main"}) {
    EXPECT_EQ(rulesOf(checkWithRelease("vllm", release)), Strings{}) << release;
  }
}

// What the rules go by.

TEST(IgnoredDegree, PpDoesNotShrinkMindiesWeights) {
  const std::string spec = oneHostSpec("A2", "deepseek-r1", "{tp: 8}");
  const Diagnostics plain = checkSpecText(spec);
  const Diagnostics patched = checkSpecText(
      spec + "patch: {config.json: {/BackendConfig/ModelDeployConfig/ModelConfig/0/pp: 2}}\n");

  EXPECT_EQ(complaints(patched), (Strings{"memory-fit", "pp-ignored?"})) << describe(patched);
  EXPECT_EQ(patched.at(0).message, plain.at(0).message);
}

TEST(MindieOptions, TheSizingFallsBackToLlmKeyByKey) {
  const std::string spec =
      oneHostSpec("A3", "deepseek-r1", "{tp: 8}") +
      "patch:\n  config.json:\n    /BackendConfig/ModelDeployConfig/ModelConfig/0:\n";
  const std::string together =
      "      models: {deepseekv2: {eplb: {level: 2, num_redundant_experts: 3}}}\n";
  const std::string apart =
      "      models: {deepseekv2: {eplb: {level: 2}}}\n      llm: {eplb: {num_redundant_experts: "
      "3}}\n";

  EXPECT_EQ(helpOfRule(checkSpecText(spec + together), "expert-split"), "use 4 redundant experts");
  EXPECT_EQ(helpOfRule(checkSpecText(spec + apart), "expert-split"), "use 4 redundant experts");
}

TEST(MindieOptions, TruncationIsCheckedWithoutALength) {
  const Diagnostics findings =
      checkSpecText(oneHostSpec("A2", "qwen3-30b-a3b", "{tp: 8}") +
                    "patch: {config.json: {/BackendConfig/ModelDeployConfig: {maxSeqLen: long, "
                    "truncation: true}}}\n");
  EXPECT_TRUE(holds(complaints(findings), "length-capped?")) << describe(findings);
}

}  // namespace
}  // namespace moeconf::test
