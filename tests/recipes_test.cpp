// The recipes under configs/recipes/, and what the families under configs/models/ need.
#include "resolve/recipes.hpp"

#include <set>

#include "catalog/catalog.hpp"
#include "catalog/embedded.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "sizing/memory.hpp"
#include "spec/normalise.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving::recipes {
namespace {

constexpr std::string_view kFolder = "recipes/";
constexpr std::string_view kSharedFile = "recipes/shared.json";

Strings families() {
  Strings names;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (file.path.starts_with(kFolder) && file.path != kSharedFile) {
      names.push_back(replaced(file.path.substr(kFolder.size()), ".json", ""));
    }
  }
  return names;
}

const Node& fileOf(const std::string& family) {
  return builtIn(formatted("{}{}.json", kFolder, family));
}

// The files.

/// Without its `use`, a section or a part must be a role of a site's preset file.
void expectValidRole(Node section) {
  if (!section.present()) {
    return;
  }

  SCOPED_TRACE(section.key());
  section.take("use");
  Node presets = Node::array();
  presets.push(Node::object({{"mixed", section}}));

  Findings findings;
  const Node file = normalise(Node::object({{"presets", presets}}), presetFileFields(), "",
                              findings, FileKind::Presets);
  EXPECT_EQ(describe(findings.diagnostics()), "");
  EXPECT_EQ(file["presets"].item(0)["mixed"].keys(), section.keys());
}

/// The layout is read from the roles alone.
void expectValidPart(const Node& part) {
  expectValidRole(part);
  for (const std::string_view key : {"instances", "dp", "tp", "sp", "moe_ep"}) {
    EXPECT_FALSE(part[key].present()) << key << " in " << part.key();
  }
}

void addUsedParts(const Node& tree, std::set<std::string>& used) {
  for (const Node& member : tree) {
    if (member.key() != "use") {
      addUsedParts(member, used);
      continue;
    }
    for (const Node& name : member) {
      used.insert(name.text());
    }
  }
}

TEST(RecipeFiles, HaveOnlyKnownKeys) {
  constexpr std::string_view kInherited = "runtime models hardware quantization";

  for (const Node& part : builtIn(kSharedFile)) {
    expectValidPart(part);
  }
  for (const std::string& family : families()) {
    SCOPED_TRACE(family);
    const Node& file = fileOf(family);
    expectOnlyKeys(file, formatted("{} parts recipes", kInherited));
    for (const Node& part : file["parts"]) {
      expectValidPart(part);
    }

    for (const Node& recipe : file["recipes"]) {
      SCOPED_TRACE(recipe.key());
      expectOnlyKeys(recipe, formatted("{} like source length releases kvConnector differs all "
                                       "prefill decode mixed",
                                       kInherited));
      expectValidPart(recipe["all"]);
      for (const RoleKind kind : kRoleKinds) {
        expectValidRole(recipe[nameOf(kind)]);
      }
    }
  }
}

TEST(RecipeFiles, UseEachOfTheirParts) {
  const Node& shared = builtIn(kSharedFile);
  std::set<std::string> usedAnywhere;
  addUsedParts(shared, usedAnywhere);

  for (const std::string& family : families()) {
    std::set<std::string> used;
    addUsedParts(fileOf(family), used);
    for (const std::string& name : fileOf(family)["parts"].keys()) {
      EXPECT_TRUE(used.contains(name)) << family << ": " << name;
      EXPECT_FALSE(shared[name].present()) << family << " hides the shared part " << name;
    }
    usedAnywhere.merge(used);
  }
  for (const std::string& name : shared.keys()) {
    EXPECT_TRUE(usedAnywhere.contains(name)) << name;
  }
}

void expectWellDescribed(const Recipe& recipe) {
  EXPECT_EQ(recipe.name, lower(recipe.name));
  EXPECT_NE(recipe.name, kNoPresetName);
  const Presets presets;
  for (const Preset* preset : presets.forTarget(recipe.runtime, recipe.hardware->family)) {
    EXPECT_NE(recipe.name, preset->bucket);
  }

  EXPECT_TRUE(contains(recipe.source, ".md, line ")) << recipe.source;
  EXPECT_FALSE(recipe.models.empty());
  for (const std::string& id : recipe.models) {
    EXPECT_TRUE(holds(recipesOfModel(id), &recipe)) << id << " is not of this family";
  }
  for (const Node& reason : differencesOf(recipe)) {
    EXPECT_TRUE(reason.text().ends_with('.')) << reason.key();
  }
}

TEST(RecipeFiles, NameAndDescribeEachRecipe) {
  for (const std::string& family : families()) {
    EXPECT_FALSE(recipesOfFamily(family).empty()) << family;
    for (const Recipe& recipe : recipesOfFamily(family)) {
      SCOPED_TRACE(family + " " + recipe.name);
      expectWellDescribed(recipe);
    }
  }
}

// Rendering.

/// What a short spec says.
struct Wish {
  std::string model;
  std::string quantization;
  std::string hardware;
  Int nodes = 1;
  Int length = 8192;
  bool isMixed = true;
};

Built buildWish(const Wish& wish, std::string_view settings = {}) {
  return build(formatted("version: 2\nengine: vllm\nhardware: {}\nmaxSeqLen: {}\n"
                         "model: {{id: {}, quantization: {}, path: /w/m}}\n{}{}",
                         wish.hardware, wish.length, wish.model, wish.quantization,
                         wish.isMixed ? "mixed: {}\n" : "", hostsLine(wish.nodes)),
               settings);
}

const Role& roleOf(const Built& built, RoleKind kind = RoleKind::Mixed) {
  if (!built.compiled) {
    throw std::runtime_error(describe(built.diagnostics));
  }
  return *built.compiled->effective.role(kind);
}

/// The notes on vendor's values that gave way, one a line.
std::string adjustments(const Built& built) {
  std::string text;
  for (const Diagnostic& each : built.diagnostics) {
    if (each.rule == "adjusted-default") {
      text += each.message + "\n";
    }
  }
  return text;
}

void expectQuiet(const Built& built) {
  expectVerdict(built.diagnostics, "");
  for (const Diagnostic& each : built.diagnostics) {
    const bool isExpected = each.message.ends_with("does not read") ||
                            contains(each.message, "weights of its own") ||
                            each.message.ends_with("as in the vendor's recipe");
    EXPECT_TRUE(each.rule != "adjusted-default" || isExpected) << each.message;
  }
}

/// The default release, or else the first later one that has both the model and the recipe.
std::string releaseFor(const Recipe& recipe, const std::string& model) {
  if (recipe.releases) {
    return releaseName(recipe.releases->nearestTo({0, 23}));
  }
  return model == "minimax-m3" ? "0.24" : "0.23";
}

bool draftsWithOwnWeights(const Recipe& recipe) {
  return std::ranges::any_of(presetOf(recipe).roles, [](const RolePreset& role) {
    return oneOf(role.valuesFor(std::nullopt).speculativeMethod.valueOr(""), {"eagle3", "dflash"});
  });
}

void expectRenders(const Recipe& recipe) {
  const std::string& model = recipe.models.back();
  const Built built =
      buildWish({model, std::string(nameOf(recipe.quantization)), recipe.hardware->name,
                 recipe.nodes(), recipe.length, recipe.isMixed()},
                formatted("preset={} engineVersion={}{}", recipe.name, releaseFor(recipe, model),
                          draftsWithOwnWeights(recipe) ? " model.draftPath=/w/draft" : ""));
  expectQuiet(built);

  for (const RecipeRole& wanted : recipe.roles) {
    const Role& role = roleOf(built, wanted.kind);
    EXPECT_EQ(std::tuple(*role.dp, *role.tp, *role.sp, *role.moeEp),
              std::tuple(wanted.dp, wanted.tp, wanted.sp, wanted.moeEp));

    const Role stated = presetOf(recipe).role(wanted.kind).valuesFor(std::nullopt);
    EXPECT_EQ(role.maxBatchSize.value, stated.maxBatchSize.value);
    EXPECT_EQ(role.maxBatchedTokens.value, stated.maxBatchedTokens.value);
    EXPECT_EQ(role.memoryFraction.value, stated.memoryFraction.value);
    EXPECT_EQ(role.speculativeTokens.value, stated.speculativeTokens.value);
  }
}

TEST(Recipes, EachRendersItsOwnValuesWithoutComplaint) {
  for (const std::string& family : families()) {
    for (const Recipe& recipe : recipesOfFamily(family)) {
      SCOPED_TRACE(formatted("{} {} {}", family, recipe.name, recipe.hardware->name));
      expectRenders(recipe);
    }
  }
}

// The tutorials' deployments.

std::string modelOfRow(const Node& row) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kIds{
      {{"DeepSeek-V4-Flash", "deepseek-v4-flash"},
       {"GLM-5/", "glm-5.1"},
       {"Gemma4", "gemma-4-26b-a4b"},
       {"Kimi-K2-Thinking", "kimi-k2"},
       {"MiniMax-M2.", "minimax-m2.7"},
       {"Qwen3-VL-235B", "qwen3-vl-235b-a22b"},
       {"Qwen3-VL-30B", "qwen3-vl-30b-a3b"}}};
  for (const auto& [prefix, id] : kIds) {
    if (row["model"].text().starts_with(prefix)) {
      return std::string(id);
    }
  }
  return lower(row["model"].text());
}

Wish wishOfRow(const Node& row) {
  const std::string& format = row["format"].text();
  return {.model = modelOfRow(row),
          .quantization = format.starts_with("w4a4") ? "w4a4c8" : format,
          .hardware = row["hardware"].text() == "950" ? "950DT" : row["hardware"].text(),
          .nodes = *row["nodes"].integer(),
          .length = row["length"].integer().value_or(196608),
          .isMixed = row["mode"].text() == "mixed"};
}

Built buildRow(const Node& row) {
  const Wish wish = wishOfRow(row);
  if (contains(row["model"].text(), "DSpark")) {
    return buildWish(wish, "engineVersion=0.25");
  }
  return buildWish(wish, wish.model == "minimax-m3" ? "engineVersion=0.24" : "");
}

bool hasLayoutOf(const Node& row, const Deployment& deployment) {
  return std::ranges::all_of(deployment.roles, [&](const Role& role) {
    const Node& layout = row["layout"][role.name()];
    const Node fields = fieldsOf(role);
    return layout.present() && std::ranges::all_of(layout, [&](const Node& degree) {
             return equal(degree, fields[degree.key()]);
           });
  });
}

class Tutorials : public WithData {
 protected:
  /// Those of a built-in model on known hardware.
  static std::vector<Node> rows() {
    const Node file = parse(readFile(dataPath("known-good/tutorials.json")));
    std::vector<Node> covered;
    for (const Node& row : file["deployments"]) {
      const Wish wish = wishOfRow(row);
      if (builtInProfile(wish.model) != nullptr && findHardware(wish.hardware) != nullptr) {
        covered.push_back(row);
      }
    }
    EXPECT_EQ(covered.size(), 91U);
    return covered;
  }

  static std::string nameOfRow(const Node& row) {
    return formatted("{}:{} on {}", row["file"].text(), row["line"].text(), row["hardware"].text());
  }
};

TEST_F(Tutorials, AShortSpecGivesALayoutThatTheVendorPublishes) {
  const std::vector<Node> all = rows();
  for (const Node& row : all) {
    SCOPED_TRACE(nameOfRow(row));
    const Built built = buildRow(row);
    expectQuiet(built);
    ASSERT_TRUE(built.compiled);

    const auto isPublishedIn = [&](const Node& other) {
      const auto agreesOn = [&](std::string_view key) { return equal(row[key], other[key]); };
      return std::ranges::all_of(std::array{"model", "format", "hardware", "nodes"}, agreesOn) &&
             hasLayoutOf(other, built.compiled->stated);
    };
    EXPECT_TRUE(std::ranges::any_of(all, isPublishedIn));
  }
}

TEST_F(Tutorials, EachFitsInMemoryWhereTheHardwareCanBeSized) {
  for (const Node& row : rows()) {
    const Built built = buildRow(row);
    ASSERT_TRUE(built.compiled) << nameOfRow(row);

    const Deployment& deployment = built.compiled->effective;
    for (const Role& role : deployment.roles) {
      const Verdict verdict = estimateMemory(deployment, role).verdict;
      const bool isRight = deployment.hardware->family == "950DT"
                               ? verdict == Verdict::Unknown
                               : verdict == Verdict::Fits || verdict == Verdict::Tight;
      EXPECT_TRUE(isRight) << nameOfRow(row) << ": " << role.name() << " " << nameOf(verdict);
    }
  }
}

// A recipe under another release, layout or batch.

const Wish kV32Split{"deepseek-v3.2", "w8a8", "A3", 4, 68000, false};
const Wish kV4Split{"deepseek-v4-flash", "w8a8", "A3", 2, 65536, false};
const Wish kQwen{"qwen3-235b-a22b", "w8a8", "A3"};

TEST(FittedRecipe, AKeyBecomesTheVariableOfAnOlderRelease) {
  const Built built = buildWish(kQwen, "preset=throughput engineVersion=0.18");
  expectQuiet(built);
  EXPECT_EQ(roleOf(built).env["VLLM_ASCEND_ENABLE_FUSED_MC2"].text(), "1");
  EXPECT_FALSE(roleOf(built).options.at("/additional-config/enable_fused_mc2").present());
}

TEST(FittedRecipe, AKeyThatTheReleaseDoesNotReadGoesWithANote) {
  const Built built = buildWish(kV32Split, "engineVersion=0.18");
  expectQuiet(built);
  EXPECT_TRUE(contains(adjustments(built), "enable_dsa_cp, which release 0.18 does not read"));
  EXPECT_FALSE(
      roleOf(built, RoleKind::Prefill).options.at("/additional-config/enable_dsa_cp").present());
}

TEST(FittedRecipe, PrefillKeepsTheTutorialsShorterLength) {
  const auto lengths = [](Int length, const std::string& settings) {
    const Built built = buildWish({"glm-5.1", "w8a8", "A3", 6, length, false}, settings);
    return std::tuple(*roleOf(built, RoleKind::Prefill).maxSeqLen,
                      *roleOf(built, RoleKind::Decode).maxSeqLen,
                      contains(adjustments(built), "prefill takes up to 131072 tokens"));
  };

  EXPECT_EQ(lengths(200000, ""), std::tuple(131072, 200000, true));
  EXPECT_EQ(lengths(65536, ""), std::tuple(65536, 65536, false));
  EXPECT_EQ(lengths(200000, "prefill.maxSeqLen=140000"), std::tuple(140000, 200000, false));
}

TEST(FittedRecipe, ItsLengthEndsAtTheModelsContext) {
  const auto lengthOf = [](const std::string& model) {
    const Built built = buildWish({model, "w8a8", "A3", 2, 8192, false}, "maxSeqLen=null");
    expectQuiet(built);
    return *roleOf(built, RoleKind::Decode).maxSeqLen;
  };

  EXPECT_EQ(lengthOf("minimax-m2.5"), 196608);
  EXPECT_EQ(lengthOf("minimax-m2.7"), 200000);
}

TEST(FittedRecipe, AParserThatCameLaterGoesWithANote) {
  const Built built = buildWish({"deepseek-v3.2", "w8a8", "A3"}, "engineVersion=0.11");
  expectVerdict(built.diagnostics, "");
  EXPECT_TRUE(contains(adjustments(built), "deepseek_v3, which release 0.11 does not have"));
  for (const std::string_view flag :
       {"reasoning-parser", "tool-call-parser", "enable-auto-tool-choice", "tokenizer-mode"}) {
    EXPECT_FALSE(roleOf(built).options[flag].present()) << flag;
  }
}

TEST(FittedRecipe, MainGetsDraftTokensThatItCanCapture) {
  EXPECT_EQ(roleOf(buildWish(kV32Split), RoleKind::Decode).draftTokens(), 2);
  EXPECT_EQ(roleOf(buildWish(kV32Split, "engineVersion=main"), RoleKind::Decode).draftTokens(), 3);
}

TEST(FittedRecipe, ALargerBatchGetsALargerStepAndTheEnginesGraphSizes) {
  const Built built = buildWish(kV32Split, "decode.maxBatchSize=16");
  expectVerdict(built.diagnostics, "");
  const Role& decode = roleOf(built, RoleKind::Decode);
  EXPECT_EQ(decode.maxBatchedTokens.value, 48);
  EXPECT_FALSE(decode.options.at("/compilation-config/cudagraph_capture_sizes").present());
  EXPECT_TRUE(contains(adjustments(built), "maxBatchedTokens 48 and not the vendor's 12"));
}

TEST(FittedRecipe, TheUsersOwnStepStays) {
  expectVerdict(
      buildWish(kV32Split, "decode.maxBatchSize=16 decode.maxBatchedTokens=12").diagnostics,
      "batched-tokens");
}

TEST(FittedRecipe, TheSplitOfTheCacheFollowsTp) {
  const Built built = buildWish({"glm-5.2", "w4a8c8", "A3"}, "preset=5.2-1m-one-node mixed.tp=8");
  EXPECT_FALSE(holds(complaints(built.diagnostics), "decode-cp")) << describe(built.diagnostics);
  EXPECT_EQ(roleOf(built).sp.value, 8);
  EXPECT_EQ(roleOf(built).dp.value, 2);
}

TEST(FittedRecipe, WhatNeedsTpGoesWithIt) {
  const Built built = buildWish(kV4Split, "preset=flash-a3-split prefill.tp=1");
  expectVerdict(built.diagnostics, "");
  const Node& keys = roleOf(built, RoleKind::Prefill).options["additional-config"];
  EXPECT_FALSE(keys["enable_flashcomm1"].present());
  EXPECT_FALSE(keys["enable_dsa_cp"].present());
  EXPECT_TRUE(keys["enable_cpu_binding"].isTrue());
}

// The draft model.

TEST(DraftModel, WithoutItsPathTheRecipeDraftsNothing) {
  const Built built = buildWish(kQwen, "preset=low-latency");
  expectQuiet(built);
  EXPECT_EQ(roleOf(built).draftTokens(), 0);
  EXPECT_TRUE(contains(adjustments(built), "drafts with eagle3"));
}

TEST(DraftModel, ItsPathGoesIntoTheSpeculativeConfig) {
  const Built built = buildWish(kQwen, "preset=low-latency model.draftPath=/w/eagle");
  EXPECT_EQ(adjustments(built), "");
  EXPECT_EQ(roleOf(built).speculativeMethod.value, "eagle3");
  EXPECT_EQ(roleOf(built).options.at("/speculative-config/model").text(), "/w/eagle");
}

TEST(DraftModel, APathThatNoRoleUsesIsRefused) {
  expectVerdict(buildWish(kQwen, "preset=throughput model.draftPath=/w/eagle").diagnostics,
                "unsupported-value");
}

// What a family needs, in a spec with a layout of its own.

constexpr std::string_view kOwnSplit =
    "preset=none prefill.tp=8 prefill.nodesPerInstance=1 decode.tp=8 decode.nodesPerInstance=1";
const Wish kHybridSplit{"qwen3.6-35b-a3b", "w8a8", "A3", 2, 8192, false};

Built buildSplit(const Wish& wish, std::string_view settings) {
  return buildWish(wish, formatted("{} {}", kOwnSplit, settings));
}

TEST(FamilyNeeds, AreRenderedWithoutARecipe) {
  const Built built = buildWish(kV4Split, kOwnSplit);
  expectQuiet(built);
  const Node& options = roleOf(built, RoleKind::Decode).options;
  for (const std::string_view flag : {"tokenizer-mode", "tool-call-parser", "reasoning-parser"}) {
    EXPECT_EQ(options[flag].text(), "deepseek_v4") << flag;
  }
  EXPECT_TRUE(options["enable-auto-tool-choice"].isTrue());
  EXPECT_EQ(options["block-size"].text(), "128");
  EXPECT_EQ(built.compiled->effective.kvConnector.value, "MooncakeHybridConnector");
}

TEST(FamilyNeeds, YarnComesOnlyBeyondTheNativeLength) {
  const auto scalingFor = [](std::string_view length) {
    const Built built = buildWish(kQwen, formatted("preset=none mixed.tp=16 maxSeqLen={}", length));
    return roleOf(built).options.at("/hf-overrides/rope_parameters/rope_type").text();
  };
  EXPECT_EQ(scalingFor("40960"), "");
  EXPECT_EQ(scalingFor("40961"), "yarn");
}

TEST(FamilyNeeds, TheMainCacheIsInt8UnlessItIsSplit) {
  const Wish glm{"glm-5.2", "w4a8c8", "A3"};
  const Built whole = buildWish(glm, "preset=none mixed.tp=16");
  EXPECT_TRUE(roleOf(whole).options.at("/additional-config/enable_sparse_sfa_c8").isTrue());

  const Built divided = buildWish(glm, "preset=none mixed.tp=16 mixed.sp=16");
  EXPECT_FALSE(roleOf(divided).options.at("/additional-config/enable_sparse_sfa_c8").present());
  EXPECT_TRUE(roleOf(divided).options.at("/additional-config/enable_sparse_li_c8").isTrue());
}

TEST(FamilyNeeds, TheHybridConnectorNeedsEqualTpForLinearAttention) {
  constexpr std::string_view kHybrid = "kvConnector=MooncakeHybridConnector";
  const std::string unequal = formatted("{} decode.tp=4", kHybrid);
  expectVerdict(buildSplit(kHybridSplit, unequal).diagnostics, "kv-layout");
  expectVerdict(buildSplit(kHybridSplit, kHybrid).diagnostics, "");
  expectVerdict(buildSplit(kV4Split, unequal).diagnostics, "");
}

TEST(FamilyNeeds, ACompressedCacheNeedsAConnectorThatKnowsIt) {
  expectVerdict(buildSplit(kV4Split, "kvConnector=MooncakeLayerwiseConnector").diagnostics,
                "model-options?");
  expectVerdict(
      buildSplit(kV4Split, "kvConnector=MooncakeConnectorV1 engineVersion=0.21").diagnostics,
      "model-options?");
  expectVerdict(buildSplit(kV4Split, "kvConnector=MooncakeConnectorV1").diagnostics, "");
}

TEST(FamilyNeeds, LinearAttentionNeedsEqualDraftsInBothRoles) {
  const auto withPrefillDrafts = [](Int tokens) {
    return buildSplit(kHybridSplit,
                      formatted("prefill.speculativeTokens={} decode.speculativeTokens=3", tokens))
        .diagnostics;
  };
  expectVerdict(withPrefillDrafts(1), "speculative-advice?");
  expectVerdict(withPrefillDrafts(3), "");
}

TEST(FamilyNeeds, DsparkNeedsAWholeBlockInBothRoles) {
  const auto withDrafts = [](Int prefill, Int decode) {
    return buildWish(kV4Split, formatted("preset=flash-dspark-a3-split engineVersion=0.25 "
                                         "prefill.speculativeTokens={} decode.speculativeTokens={}",
                                         prefill, decode))
        .diagnostics;
  };
  expectVerdict(withDrafts(3, 3), "speculative-config?");
  expectVerdict(withDrafts(5, 7), "speculative-advice?");
  expectVerdict(withDrafts(5, 5), "");
}

TEST(FamilyNeeds, Hy3DraftsOnlyOnMain) {
  const Wish hy3{"hy3-preview", "bf16", "A3"};
  EXPECT_EQ(roleOf(buildWish(hy3)).draftTokens(), 0);
  expectVerdict(buildWish(hy3, "mixed.speculativeTokens=1").diagnostics, "speculative-config");

  const Built onMain = buildWish(hy3, "engineVersion=main");
  expectQuiet(onMain);
  EXPECT_EQ(roleOf(onMain).draftTokens(), 1);
}

TEST(FamilyNeeds, AScriptForAnOldReleaseIsToldOfTheTokenizerMode) {
  const auto isTold = [](std::string_view release, const std::string& flags) {
    const std::vector<Diagnostic> findings =
        checkTogether({{"run.sh", "vllm serve /m -tp 16 --enable-expert-parallel" + flags + "\n"}},
                      formatted("model.id=deepseek-v3.2 engineVersion={}", release));
    return contains(describe(findings), "add --tokenizer-mode deepseek_v32");
  };
  EXPECT_TRUE(isTold("0.13", ""));
  EXPECT_FALSE(isTold("0.13", " --tokenizer-mode deepseek_v32"));
  EXPECT_FALSE(isTold("0.18", ""));
}

}  // namespace
}  // namespace moeconf::test::serving::recipes
