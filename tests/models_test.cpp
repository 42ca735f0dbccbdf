// The families of models: how a config.json finds one, what it needs, and which recipe a spec
// takes.
#include "catalog/catalog.hpp"
#include "catalog/embedded.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "document/print.hpp"
#include "pipeline/compile.hpp"
#include "program.hpp"
#include "resolve/recipes.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

/// A spec for vLLM on A3 that has no hosts. `model` is the inside of its map.
std::string modelSpec(std::string_view model, std::string_view rest) {
  return formatted("name: m\nengine: vllm\nhardware: A3\nmodel: {{{}, path: /w/m}}\n{}\n", model,
                   rest);
}

/// `/c.json` holds the config.
Built describeSpec(const std::string& spec, const Node& config = {}) {
  const MemoryFiles files({{"/c.json", config.present() ? toJson(config) : "{}"}});
  Findings findings;
  auto compiled = compile(SpecInput{std::make_shared<Source>("spec.yaml", spec, Storage{})},
                          Purpose::Describe, {files, Presets()}, findings);
  return {std::move(compiled), findings.diagnostics()};
}

const Role& lastRoleOf(const Built& built) {
  return built.compiled.value().stated.roles.back();
}

std::string findingText(const Built& built, std::string_view rule) {
  const auto found = std::ranges::find(built.diagnostics, rule, &Diagnostic::rule);
  return found == built.diagnostics.end()
             ? ""
             : formatted("{} | {} | {}", found->message, join(found->notes, "; "), found->help);
}

TEST(Models, EveryFamilyIsFullyDescribed) {
  Strings types;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (!file.path.starts_with("models/")) {
      continue;
    }
    const Node& family = builtIn(file.path);
    expectOnlyKeys(family, "title types models");
    for (const Node& type : family["types"]) {
      EXPECT_FALSE(holds(types, type.text())) << type.text();
      types.push_back(type.text());
    }
  }

  for (const std::string& id : modelIds()) {
    SCOPED_TRACE(id);
    EXPECT_TRUE(builtInShape(id).has_value());
    EXPECT_TRUE(holds(types, builtInConfig(id)["model_type"].text()));

    const ModelProfile& profile = *builtInProfile(id);
    EXPECT_TRUE(isModelId(profile.formerId.value_or(id)));
    for (const Node& needs : profile.needs) {
      EXPECT_TRUE(findEngineFacts(needs.key()).has_value()) << needs.key();
      EXPECT_TRUE(Releases(needs["releases"].text()).surelyHas(kMainBranch));
      expectOnlyKeys(needs,
                     "releases options alsoTakes split int8Cache draftMethod connector yarn");
    }
  }
}

TEST(Models, OnlyTheIdsOfRelease1LackAFormerId) {
  Strings old = modelIds();
  std::erase_if(old,
                [](const std::string& id) { return builtInProfile(id)->formerId.has_value(); });
  std::ranges::sort(old);
  EXPECT_EQ(join(old, " "),
            "deepseek-r1 deepseek-v3 deepseek-v3.1 deepseek-v3.2 glm-4.5 glm-5 kimi-k2 minimax-m2 "
            "qwen3-235b-a22b qwen3-30b-a3b");
}

TEST(Models, AConfigFindsItsModelByShapeAndItsFamilyByType) {
  EXPECT_EQ(matchModel("glm_moe_dsa", builtInShape("glm-5.2")).id, "glm-5.2");
  EXPECT_EQ(matchModel("deepseekv2", builtInShape("kimi-k2")).id, "kimi-k2");

  ModelShape pruned = builtInShape("glm-5").value();
  pruned.experts /= 2;
  const ModelMatch match = matchModel("glm_moe_dsa", pruned);
  EXPECT_EQ(match.id, "other");
  ASSERT_NE(match.profile, nullptr);
  EXPECT_EQ(match.profile->needs["vllm"]["options"]["tool-call-parser"].text(), "glm47");

  EXPECT_EQ(matchModel("new_type", pruned).profile, nullptr);
}

TEST(Models, AConfigThatFitsSeveralModelsGetsNoParserOfOneOfThem) {
  const std::string rest = "version: 2\nmaxSeqLen: 8k\nnodes: 1\nmixed: {tp: 8}";
  const Built unnamed = describeSpec(modelSpec("config: /c.json, quantization: w8a8", rest),
                                     builtInConfig("deepseek-v3.1"));
  EXPECT_FALSE(lastRoleOf(unnamed).options["tool-call-parser"].present());
  EXPECT_FALSE(lastRoleOf(unnamed).options["enable-auto-tool-choice"].present());
  EXPECT_TRUE(contains(findingText(unnamed, "skipped"), "set model.id"))
      << describe(unnamed.diagnostics);

  const Built named =
      describeSpec(modelSpec("id: deepseek-v3.1, config: /c.json, quantization: w8a8", rest),
                   builtInConfig("deepseek-v3.1"));
  EXPECT_EQ(lastRoleOf(named).options["tool-call-parser"].text(), "deepseek_v31");
}

TEST(Models, Version1GetsNewValuesOnlyWhereRelease1RefusedIt) {
  const auto parserOf = [](std::string_view model, std::string_view rest, const Node& config = {}) {
    return lastRoleOf(describeSpec(modelSpec(model, rest), config))
        .options["tool-call-parser"]
        .text();
  };
  const std::string own = "maxSeqLen: 8k\nnodes: 2\nmixed: {tp: 8}";

  EXPECT_EQ(parserOf("id: glm-5, quantization: w8a8", own), "");
  EXPECT_EQ(parserOf("config: /c.json, quantization: w8a8", own, builtInConfig("glm-5.2")), "");
  EXPECT_EQ(
      parserOf("id: other, config: /c.json, quantization: w8a8", own, builtInConfig("glm-5.2")),
      "");

  EXPECT_EQ(parserOf("id: glm-5, quantization: w8a8", own + "\nversion: 2"), "glm47");
  EXPECT_EQ(parserOf("id: glm-5.1, quantization: w8a8", own), "glm47");
  EXPECT_EQ(parserOf("id: glm-5, quantization: w8a8", "nodes: 2\nmixed: {}"), "glm47");
}

TEST(Models, Version1KeepsItsOwnLayoutEvenWhereARecipeHasIt) {
  const Built built = describeSpec(
      modelSpec("id: glm-5, quantization: w8a8", "maxSeqLen: 8k\nnodes: 2\nmixed: {tp: 16}"));
  EXPECT_FALSE(built.compiled.value().stated.followsRecipe);
  EXPECT_TRUE(contains(findingText(built, "newer-defaults"), "--tool-call-parser glm47"));
}

TEST(Models, AConfigKeepsThePresetOfItsFormerId) {
  const Built built = describeSpec(
      modelSpec("config: /c.json, quantization: w8a8", "maxSeqLen: 8k\nnodes: 2\nmixed: {}"),
      builtInConfig("kimi-k2.5"));
  EXPECT_EQ(built.compiled.value().stated.model.id.value, "kimi-k2.5");
  EXPECT_EQ(built.compiled.value().stated.bucket.value, "mixed");
  EXPECT_EQ(lastRoleOf(built).tp.value, 8);
}

TEST(Models, AnUnknownIdGetsTheIdsThatItMayMean) {
  const auto helpFor = [](std::string_view id) { return choiceSuggestion(id, modelIds()); };

  EXPECT_EQ(helpFor("DeepSeek-V4"), "did you mean deepseek-v4-flash or deepseek-v4-pro?");
  EXPECT_EQ(helpFor("Eco-Tech/GLM-5.2-w4a8c8"), "did you mean glm-5.2?");
  EXPECT_EQ(helpFor("minimax-m2,5"), "did you mean minimax-m2.5?");
  EXPECT_EQ(helpFor("llama"), "");
}

TEST(Models, AnErrorNamesAReleaseThatHasTheModel) {
  const auto findingOn = [](std::string_view release) {
    const std::string rest =
        formatted("engineVersion: '{}'\nmaxSeqLen: 8k\nnodes: 1\nmixed: {{tp: 8}}", release);
    return describeSpec(modelSpec("id: minimax-m3, quantization: w8a8", rest));
  };

  expectVerdict(findingOn("0.23").diagnostics, "model-release");
  EXPECT_TRUE(contains(findingText(findingOn("0.23"), "model-release"), "engineVersion: \"0.24\""));
  EXPECT_TRUE(contains(findingText(findingOn("0.25"), "model-release"), "engineVersion: \"0.26\""));
  expectVerdict(findingOn("0.24").diagnostics, "");
  expectVerdict(findingOn("main").diagnostics, "");
}

TEST(Models, AnUnknownArchitectureKeepsTheRulesOnHeadsExpertsAndContext) {
  const std::string config =
      R"({"model_type": "new", "mamba_d_state": 128, "num_attention_heads": 32,
      "num_experts": 60, "max_position_embeddings": 4096})";
  const auto verdictOn = [&](const std::string& flags) {
    return verdictOf(checkTogether({{"/c.json", config}, {"s.sh", "vllm serve /w " + flags}},
                                   "model.config=/c.json hardware=A3"));
  };

  EXPECT_EQ(verdictOn("-tp 4 -ep --max-model-len 4096"), "");
  EXPECT_EQ(verdictOn("-tp 3 -ep"), "attention-heads");
  EXPECT_EQ(verdictOn("-tp 8 -ep"), "expert-split");
  EXPECT_EQ(verdictOn("-tp 4 --max-model-len 4097"), "model-context");
  EXPECT_EQ(verdictOn(R"(-tp 4 --max-model-len 4097 --hf-overrides '{"use_cache": true}')"),
            "model-context");
  EXPECT_EQ(
      verdictOn(
          R"(-tp 4 --max-model-len 4097 --hf-overrides '{"rope_parameters": {"factor": 2}}')"),
      "");
}

TEST(Models, AScriptsParsersAreCheckedAgainstTheFamily) {
  const auto findingsOn = [](const std::string& flags) {
    return checkTogether({{"s.sh", "vllm serve /w -tp 16 -ep --max-model-len 8192 " + flags}},
                         "model.id=minimax-m2.7");
  };
  const std::string tools = "--enable-auto-tool-choice --tool-call-parser ";

  expectVerdict(findingsOn(tools + "minimax_m2 --reasoning-parser minimax_m2_append_think"), "");
  expectVerdict(findingsOn(tools + "hermes"), "model-options?");
  expectVerdict(findingsOn("--reasoning-parser qwen3"), "model-options?");
  EXPECT_TRUE(holds(rulesOf(findingsOn(""), Severity::Note), "model-advice"));

  const auto twoHosts = checkTogether(
      {{"a.sh", "vllm serve /w -tp 8"}, {"b.sh", "vllm serve /w -tp 8"}}, "model.id=qwen3-30b-a3b");
  EXPECT_EQ(std::ranges::count(twoHosts, "model-advice", &Diagnostic::rule), 1);
}

// Choosing a recipe.

TEST(RecipeChoice, GoesByNodesAndLength) {
  const auto layoutOn = [](std::string_view rest) {
    const Built built = describeSpec(modelSpec("id: glm-5.1, quantization: w8a8", rest));
    const Role& role = lastRoleOf(built);
    return formatted("{}x{} dp{} {}", *role.instances, *role.nodesPerInstance, *role.dp,
                     *role.maxSeqLen);
  };

  EXPECT_EQ(layoutOn("mixed: {}"), "1x1 dp1 40960");
  EXPECT_EQ(layoutOn("mixed: {}\nmaxSeqLen: 100000"), "1x2 dp2 100000");
  EXPECT_EQ(layoutOn("mixed: {}\nmaxSeqLen: 8000\nnodes: 2"), "1x2 dp2 8000");
  EXPECT_EQ(layoutOn("mixed: {}\nmaxSeqLen: 8000\nnodes: 3"), "3x1 dp1 8000");
  EXPECT_EQ(layoutOn("mixed: {instances: 2}\nmaxSeqLen: 8000\nnodes: 2"), "2x1 dp1 8000");
  EXPECT_EQ(layoutOn("maxSeqLen: 8000"), "1x4 dp16 8000");
}

TEST(RecipeChoice, WhereNoneFitsTheErrorListsThem) {
  const Built built = describeSpec(
      modelSpec("id: glm-5.1, quantization: w8a8", "mixed: {}\nmaxSeqLen: 100000\nnodes: 1"));
  expectVerdict(built.diagnostics, "no-preset");

  const std::string text = findingText(built, "no-preset");
  EXPECT_TRUE(contains(text, "w8a8, mixed on 1 node, up to 40960 tokens")) << text;
  EXPECT_TRUE(contains(text, "w8a8, prefill/decode on 6 nodes")) << text;
  EXPECT_TRUE(contains(text, "moeconf plan")) << text;
}

TEST(RecipeChoice, ANameForOtherRolesSaysWhatToChange) {
  const auto textFor = [](std::string_view rest) {
    return findingText(describeSpec(modelSpec("id: glm-5.1", rest)), "no-preset");
  };

  EXPECT_TRUE(contains(textFor("preset: a3-one-node"), "| add 'mixed: {}'"));
  EXPECT_TRUE(textFor("preset: a3-split\nmixed: {}").ends_with("| remove mixed"));
}

TEST(RecipeChoice, ANameTakesARecipeForOtherDegreesAndLengths) {
  const Recipe& recipe = *recipesOfModel("qwen3-next-80b-a3b").front();
  const Built built = describeSpec(modelSpec(
      "id: qwen3-next-80b-a3b, quantization: bf16",
      formatted("preset: {}\nmaxSeqLen: 64k\nmixed: {{tp: 8, devicesPerNode: 16}}", recipe.name)));

  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(lastRoleOf(built).dp.value, 2);
  EXPECT_EQ(lastRoleOf(built).memoryFraction.value, 0.8);
}

TEST(RecipeChoice, ABucketForAShorterLengthComesFirst) {
  const auto followsRecipe = [](std::string_view length) {
    const std::string rest = formatted("version: 2\nnodes: 4\nmaxSeqLen: {}", length);
    return describeSpec(modelSpec("id: deepseek-v3.1, quantization: w8a8", rest))
        .compiled.value()
        .stated.followsRecipe;
  };

  EXPECT_FALSE(followsRecipe("16k"));
  EXPECT_TRUE(followsRecipe("64k"));
  EXPECT_FALSE(followsRecipe("128k"));
}

TEST(RecipeChoice, ImportStartsFromTheRecipeThatTheFilesFollow) {
  const Sandbox box;
  box.write("a.yaml", modelSpec("id: glm-5.2, quantization: w4a8c8",
                                "maxSeqLen: 32k\nmixed: {env: {OWN: 1}}\n" + hostsLine(2)));
  ASSERT_EQ(box.run("render a.yaml -o a").status, 0);

  box.write("b.yaml", box.run("import a --model glm-5.2 --quantization w4a8c8 --hardware A3").out);
  EXPECT_EQ(toJson(box.readTree("b.yaml")["mixed"]), toJson(parse("env: {OWN: '1'}")));
  EXPECT_EQ(box.run("diff a b.yaml").status, 0);
}

// Hardware without published figures.

TEST(Ascend950, RendersItsFormatsAndIsNotSized) {
  const Sandbox box;
  const std::string flags =
      "--engine vllm --model qwen3-30b-a3b --quantization mxfp8 --max-seq-len 8k --nodes 1 --set "
      "mixed.tp=8 ";

  const Outcome estimate = box.run("estimate --hardware 950DT --format json " + flags);
  EXPECT_EQ(estimate.status, 0) << estimate.err;
  EXPECT_EQ(parse(estimate.out).at("/roles/mixed/verdict").text(), "unknown");

  const Outcome render =
      box.run("render --hardware 950DT --model-path /w/q --set 'hosts=[192.0.2.1]' " + flags);
  EXPECT_TRUE(contains(render.out, "--quantization ascend")) << render.err;

  EXPECT_TRUE(contains(box.run("resolve --hardware A3 " + flags).err, "error[fp8-weights]"));
  EXPECT_TRUE(contains(box.run("plan --hardware 950DT " + flags).err, "have not been published"));
  for (const char* engine : {"mindie", "pymotor"}) {
    const std::string other = replaced(flags, "vllm", engine);
    EXPECT_TRUE(
        contains(box.run("resolve --hardware 950DT " + other).err, "error[unsupported-value]"))
        << engine;
  }
}

// The command.

TEST(ModelsCommand, ListsEveryModelAndExplainsOne) {
  const Sandbox box;
  EXPECT_EQ(parse(box.run("models --format json").out)["models"].size(), modelIds().size());

  const Node model = parse(box.run("models GLM-5.2 --format json").out);
  EXPECT_EQ(model.at("/engines/vllm/firstRelease").text(), "0.23");
  EXPECT_TRUE(model["canBeSized"].isTrue());
  EXPECT_EQ(model["recipes"].size(), recipesOfModel("glm-5.2").size());
  EXPECT_TRUE(contains(box.run("models glm-5.2").out, "1×2P dp4 tp8 ep32 + 1×2D dp32 ep32"));

  const Outcome misspelt = box.run("models kimi-k2.7");
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_TRUE(contains(misspelt.err, "did you mean kimi-k2")) << misspelt.err;
}

TEST(ModelsCommand, ThePageIsCurrent) {
  EXPECT_EQ(readFile(sourcePath("docs/models.md")), Sandbox().run("models --format markdown").out);
}

}  // namespace
}  // namespace moeconf::test::serving
