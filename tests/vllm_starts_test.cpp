// Specs that the engine would refuse as they stand. moeconf works out what the user left open, and
// refuses the rest.
#include "document/print.hpp"
#include "runtimes/vllm/flags.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::starts {
namespace {

using serving::build;
using serving::Built;
using serving::checkTogether;
using serving::expectVerdict;
using serving::hostsLine;
using serving::recipeSpec;

std::string mixedSpec(std::string_view role, Int hosts = 1) {
  return formatted(
      "name: ds\nengine: vllm\nhardware: A3\nmaxSeqLen: 8k\nmixed: {}\n"
      "model: {{id: deepseek-v3.1, quantization: w8a8, path: /weights/ds}}\n{}",
      role, hostsLine(hosts));
}

const Node& optionsOf(const Built& built) {
  return built.compiled.value().effective.roles.front().options;
}

std::vector<const File*> filesNamed(const Built& built, std::string_view name) {
  std::vector<const File*> files;
  for (const File& file : built.compiled.value().files) {
    if (baseName(file.path) == name) {
      files.push_back(&file);
    }
  }
  return files;
}

TEST(VllmStarts, Version2NamesEachHostAndDropsDeadVariables) {
  const Built built = build(recipeSpec(), "version=2 preset=64k");
  expectVerdict(built.diagnostics, "");
  EXPECT_FALSE(holds(rulesOf(built.diagnostics, Severity::Note), "newer-defaults"));

  const auto files = filesNamed(built, "env");
  ASSERT_EQ(files.size(), 4U);
  for (const File* file : files) {
    EXPECT_EQ(file->tree["VLLM_HOST_IP"].text(), file->tree["HCCL_IF_IP"].text());
    EXPECT_FALSE(file->tree["VLLM_RPC_TIMEOUT"].present());
  }

  const Built older =
      build(recipeSpec(), "version=2 preset=64k engineVersion=0.18 env.VLLM_HOST_IP=null");
  const Node& env = filesNamed(older, "env").front()->tree;
  EXPECT_TRUE(env["VLLM_RPC_TIMEOUT"].present());
  EXPECT_FALSE(env["VLLM_HOST_IP"].present());
}

TEST(VllmStarts, Version1KeepsItsVariablesAndGetsOneNote) {
  const Built built = build(recipeSpec());
  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(std::ranges::count(rulesOf(built.diagnostics, Severity::Note), "newer-defaults"), 1);

  const Node& env = filesNamed(built, "env").front()->tree;
  EXPECT_TRUE(env["VLLM_RPC_TIMEOUT"].present());
  EXPECT_FALSE(env["VLLM_HOST_IP"].present());
}

TEST(VllmStarts, OnlyTheLeaderGetsTheApiServerCount) {
  const Built built =
      build(mixedSpec("{nodesPerInstance: 2, dp: 4, tp: 8, options: {api-server-count: 2}}", 2));
  expectVerdict(built.diagnostics, "");

  const auto scripts = filesNamed(built, "start.sh");
  ASSERT_EQ(scripts.size(), 2U);
  EXPECT_EQ(scripts.front()->tree.at("/processes/0/flags/api-server-count").integer(), 2);
  EXPECT_FALSE(scripts.back()->tree.at("/processes/0/flags/api-server-count").present());
  EXPECT_FALSE(scripts.back()->tree.at("/flags/api-server-count").present());
}

TEST(VllmStarts, SwitchesAndVariablesGetTheFormThatTheEngineReads) {
  const Built built = build(
      mixedSpec("{options: {enable-prefix-caching: 1, use-tqdm-on-load: false, enforce-eager: 0}, "
                "env: {VLLM_ASCEND_ENABLE_MLAPO: true}}"));
  expectVerdict(built.diagnostics, "");

  const Role& role = built.compiled.value().effective.roles.front();
  EXPECT_EQ(role.env["VLLM_ASCEND_ENABLE_MLAPO"].text(), "1");
  EXPECT_EQ(role.options["enable-prefix-caching"].boolean(), true);
  EXPECT_EQ(vllm::flagText(role.options["use-tqdm-on-load"]), "--no-use-tqdm-on-load");
  EXPECT_EQ(vllm::flagText(role.options["enforce-eager"]), "");

  expectVerdict(build(mixedSpec("{options: {block-size: <B>}}")).diagnostics, "placeholder");
  expectVerdict(build(mixedSpec("{options: {enforce-eager: 2}}")).diagnostics, "flag-value");
  expectVerdict(build(mixedSpec("{options: {enforce-eagre: false}}")).diagnostics, "misspelt-key?");
}

TEST(VllmStarts, TheInterleaveSizeIsTheBlockSizeInEffect) {
  const auto expectBlocks = [](const Built& built, std::optional<Int> block, Int interleave) {
    EXPECT_EQ(rulesOf(built.diagnostics), Strings{}) << describe(built.diagnostics);
    EXPECT_EQ(optionsOf(built)["block-size"].integer(), block);
    EXPECT_EQ(optionsOf(built)["cp-kv-cache-interleave-size"].integer(), interleave);
  };
  const std::string whole =
      "ignore=memory-fit prefill.sp=8 prefill.options.enable-chunked-prefill=false "
      "prefill.maxBatchedTokens=68000";

  expectBlocks(build(recipeSpec(), "prefill.sp=8 prefill.options.block-size=64"), 64, 128);
  expectBlocks(build(recipeSpec(), whole), 128, 128);
  expectBlocks(build(recipeSpec(), whole + " prefill.options.block-size=64"), 64, 64);
  expectBlocks(build(mixedSpec("{dp: 2, tp: 8, sp: 8, MTP: false, options: {kv-transfer-config: "
                               "{kv_connector: AscendStoreConnector, kv_role: kv_both}}}")),
               std::nullopt, 128);
}

TEST(VllmStarts, ASmallBatchGetsAGraphSizeThatTheEngineTakes) {
  const std::string spec = mixedSpec("{dp: 2, tp: 8, maxBatchSize: 4, MTP: false}");
  const auto sizesOf = [](const Built& built) {
    expectVerdict(built.diagnostics, "");
    return toBareText(optionsOf(built)["compilation-config"]["cudagraph_capture_sizes"]);
  };

  EXPECT_EQ(sizesOf(build(spec, "engineVersion=main")), "[8]");
  EXPECT_FALSE(optionsOf(build(spec))["compilation-config"]["cudagraph_capture_sizes"].present());
  expectVerdict(build(spec, "engineVersion=main mixed.maxBatchedTokens=4").diagnostics,
                "graph-mode");
}

TEST(VllmStarts, WhatTheUserChoseIsRefused) {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {mixedSpec("{speculativeMethod: eagle3}"), "speculative-config"},
      {mixedSpec("{dp: 1, tp: 8, pp: 2, speculativeTokens: 1}"), "speculative-config"},
      {mixedSpec("{nodesPerInstance: 2, dp: 4, tp: 8, options: {data-parallel-hybrid-lb: true}}",
                 2),
       "headless"},
      {mixedSpec(
           "{nodesPerInstance: 2, dp: 1, tp: 32, options: {distributed-executor-backend: ray}}", 2),
       "dp-rank"},
      {recipeSpec() + "kvConnector: MooncakeHybridConnector\nprefill: {sp: 8}", "kv-layout"},
      {recipeSpec() + "kvConnector: MooncakeHybridConnector\ndecode: {dp: 2, tp: 16}", "kv-layout"},
      {replaced(recipeSpec(), "10.0.0.", "2001:db8::") + "kvConnector: MooncakeLayerwiseConnector",
       "listen-address"},
  };
  for (const auto& [spec, rule] : cases) {
    const auto found = build(spec).diagnostics;
    EXPECT_TRUE(holds(rulesOf(found), rule)) << spec << describe(found);
  }
}

TEST(VllmStarts, PyMotorGetsACachePoolThatItTakes) {
  const auto withPool = [](std::string_view connectors) {
    return build(formatted(
        "name: ds\nengine: pymotor\nimage: motor:1\nhardware: A3\nnodes: 4\nmaxSeqLen: 16k\n"
        "model: {{id: deepseek-v3.1, quantization: w8a8, path: /weights/ds}}\n"
        "env: {{MOONCAKE_CONFIG_PATH: /m.json}}\n"
        "prefill: {{options: {{kv-transfer-config: {{kv_connector_extra_config: {{connectors: "
        "[{}]}}}}}}}}",
        connectors));
  };
  const std::string store = "{kv_connector: AscendStoreConnector, kv_role: kv_producer}";

  const Built bare = withPool(store);
  expectVerdict(bare.diagnostics, "");
  EXPECT_TRUE(optionsOf(bare)
                  .at("/kv-transfer-config/kv_connector_extra_config/connectors/1/"
                      "kv_connector_extra_config")
                  .isObject());

  expectVerdict(withPool(store + ", {kv_connector: MooncakeConnectorV1}").diagnostics,
                "kv-connector");
  expectVerdict(withPool("{kv_connector: UCMConnector, kv_role: kv_producer}").diagnostics,
                "kv-connector");
}

// What only two scripts, or a script and the model's files, show together.

std::string side(std::string_view role, std::string_view flags, int port = 36000) {
  return formatted(
      R"(vllm serve /w -tp 8 --max-model-len 8192 {} --kv-transfer-config '{{"kv_connector":)"
      R"("MooncakeConnectorV1","kv_role":"{}","kv_port":{},"kv_connector_extra_config":)"
      R"({{"prefill":{{"dp_size":1,"tp_size":8}},"decode":{{"dp_size":1,"tp_size":8}}}}}}')",
      flags, role, port);
}

TEST(VllmStarts, BothSidesNeedOneCacheLayout) {
  const auto pair = [](std::string_view prefill, std::string_view decode,
                       std::string_view settings) {
    return checkTogether(
        {{"p.sh", side("kv_producer", prefill)}, {"d.sh", side("kv_consumer", decode)}}, settings);
  };
  const std::string whole =
      "--no-enable-chunked-prefill --no-enable-prefix-caching --block-size 64";
  const std::string qwen = "model.id=qwen3-30b-a3b engineVersion=";

  expectVerdict(pair("--block-size 32", "--block-size 128", "engineVersion=0.23"), "kv-layout?");
  expectVerdict(pair("--block-size 32", "--block-size 128", qwen + "0.23"), "");
  expectVerdict(pair(whole, "", qwen + "0.23"), "kv-layout?");
  expectVerdict(pair(whole, "", qwen + "0.18"), "kv-layout");
  expectVerdict(pair("--kv-cache-dtype fp8", "", ""), "kv-layout?");
}

TEST(VllmStarts, ReservedPortsAreNamedOnce) {
  const auto found = checkTogether({{"p0.sh", side("kv_producer", "", 30000)},
                                    {"p1.sh", side("kv_producer", "", 30100)},
                                    {"d0.sh", side("kv_consumer", "", 30200)},
                                    {"d1.sh", side("kv_consumer", "", 30300)}});
  EXPECT_EQ(complaints(found), Strings{"reserved-port?"}) << describe(found);
}

TEST(VllmStarts, AnInstanceOnTwoHostsNeedsAnInterface) {
  const std::string serve = "vllm serve /w -dp 2 -dpl 1 -dpa 192.0.2.1";
  const auto with = [&](const std::string& exports) {
    return checkTogether(
        {{"a.sh", exports + serve}, {"b.sh", exports + serve + " --headless -dpr 1"}});
  };

  EXPECT_EQ(complaints(with("")), Strings{"network-interface?"});
  expectVerdict(with("export GLOO_SOCKET_IFNAME=eth0\n"), "");
}

TEST(VllmStarts, AConfigOfAnUnknownShapeStillTellsWhatTheModelNeeds) {
  const auto with = [](const std::string& script, const std::string& config,
                       std::string_view release) {
    return checkTogether(
        {{"s.sh", script}, {"/w/config.json", config}, {"/w/model.safetensors", ""}},
        formatted("hardware=A3 engineVersion={}", release));
  };
  const std::string v4 = R"({"model_type": "deepseek_v4", "num_attention_heads": 64})";
  const std::string hybrid = R"({"text_config": {"layer_types": ["linear_attention"]}})";

  expectVerdict(with("vllm serve /w -tp 8", v4, "0.20"), "");
  expectVerdict(with("vllm serve /w -tp 8", v4, "0.16"), "model-release");
  expectVerdict(with("vllm serve /w -tp 12", v4, "0.20"), "attention-heads");
  expectVerdict(with("vllm serve /w -q ascend", v4, "0.20"), "quantization-mismatch");
  expectVerdict(with(side("kv_producer", ""), hybrid, "0.18"), "kv-config");
  expectVerdict(with(side("kv_producer", ""), hybrid, "0.23"), "");
}

TEST(VllmStarts, LongContextsAndFp8WeightsAreJudgedByTheCommand) {
  const std::string config =
      R"({"model_type": "qwen3", "num_hidden_layers": 2, "hidden_size": 512, "vocab_size": 1000,
          "num_attention_heads": 8, "num_key_value_heads": 8, "intermediate_size": 1024,
          "max_position_embeddings": 262144})";
  const auto with = [](const std::string& script, const std::string& model,
                       std::string_view release) {
    return checkTogether({{"s.sh", script}, {"/m.json", model}},
                         formatted("hardware=A3 model.config=/m.json engineVersion={}", release));
  };
  const std::string tooLong = " vllm serve /w --max-model-len 300000";

  expectVerdict(with("VLLM_ALLOW_LONG_MAX_MODEL_LEN=1" + tooLong, config, "0.23"), "");
  expectVerdict(with("VLLM_ALLOW_LONG_MAX_MODEL_LEN=0" + tooLong, config, "0.23"), "model-context");
  expectVerdict(with("vllm serve /w", config, "0.11"), "model-context?");

  const std::string fp8 = R"({"quantization_config": {"quant_method": "fp8"}})";
  expectVerdict(with("vllm serve /w", fp8, "0.23"), "fp8-weights");
  expectVerdict(with("vllm serve /w -q ascend", fp8, "0.23"), "fp8-weights?");

  // The published weights of gpt-oss.
  const std::string mxfp4 = R"({"quantization_config": {"quant_method": "mxfp4"}})";
  expectVerdict(with("vllm serve /w", mxfp4, "0.25"), "fp8-weights");
}

TEST(VllmStarts, AnUnknownNameGetsItsSuccessorOrItsRelease) {
  const auto with = [](std::string_view words, std::string_view settings) {
    const auto found = checkTogether({{"s.sh", formatted("vllm serve /w {}", words)}}, settings);
    return join(complaints(found), " ") + ": " + found.at(0).help + " " +
           join(found.at(0).notes, " ");
  };

  EXPECT_EQ(with("--enforce-eagre", "engineVersion=0.23"),
            "unknown-option: did you mean --enforce-eager? ");
  EXPECT_EQ(with("--enforce-eagre", ""), "misspelt-key?: did you mean --enforce-eager? ");
  EXPECT_EQ(with("--cuda-graph-sizes 8", "engineVersion=0.23"),
            "unknown-option: use --cudagraph-capture-sizes the last release that has it is 0.12");
  EXPECT_TRUE(
      contains(with("--language-model-only", "engineVersion=0.13"), "it came with release 0.17"));
  EXPECT_TRUE(with("--swap-space 4", "").starts_with("unknown-option?"));
}

}  // namespace
}  // namespace moeconf::test::starts
