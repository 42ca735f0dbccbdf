// How a config.json becomes a shape, and what the rules make of it.
#include <filesystem>

#include "program.hpp"
#include "rules/layout_judge.hpp"
#include "sizing_support.hpp"

namespace moeconf::test::sizing {
namespace {

class ShapeFiles : public WithData {};

/// Expects that the file has the shape of `id`, is taken for it, and has no key that we pass over.
void expectShapeOf(const std::string& path, const std::string& id) {
  SCOPED_TRACE(path);
  const Node config = parse(readFile(dataPath(path)));
  const ShapeReading reading = readShape(config);
  ASSERT_TRUE(reading.shape) << reading.failure;

  EXPECT_EQ(withoutHarmlessKeys(reading.unusedKeys), Strings());
  if (id != kOtherModelId) {
    EXPECT_TRUE(reading.shape == builtInShape(id));
    const std::string matched = matchModel(config["model_type"].text(), reading.shape).id;
    EXPECT_TRUE(builtInShape(matched) == builtInShape(id)) << matched;
  }
}

TEST_F(ShapeFiles, EachHasItsBuiltInShape) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(dataPath("models/shapes"))) {
    if (entry.path().extension() == ".json") {
      expectShapeOf("models/shapes/" + entry.path().filename().string(), entry.path().stem());
      ++files;
    }
  }
  EXPECT_GE(files, 22);
}

TEST_F(ShapeFiles, WholeConfigsHaveItToo) {
  const Node idsByFolder = parse(R"({
      DeepSeek-R1: deepseek-r1, DeepSeek-V3: deepseek-v3, DeepSeek-V3.1: deepseek-v3.1,
      DeepSeek-V3.2: deepseek-v3.2, DeepSeek-V4-Flash: deepseek-v4-flash, GLM-5: glm-5,
      GLM-4.5-reconstructed: glm-4.5, Kimi-K2-Instruct: kimi-k2, Kimi-K2.5: kimi-k2.5,
      Llama-3.1-70B: other, MiniMax-M2: minimax-m2, Qwen3-235B-A22B: qwen3-235b-a22b,
      Qwen3-30B-A3B: qwen3-30b-a3b, Qwen3-32B: other, Qwen3.5-397B-A17B: qwen3.5-397b-a17b,
      Qwen3-VL-235B-A22B-Instruct: qwen3-vl-235b-a22b})");
  for (const Node& id : idsByFolder) {
    expectShapeOf("models/" + id.key() + "/config.json", id.text());
  }
}

TEST(Shapes, EveryBuiltInModelHasAllItsLayersInGroups) {
  for (const std::string& id : modelIds()) {
    const ShapeReading reading = readShape(builtInConfig(id));
    ASSERT_TRUE(reading.shape) << id << ": " << reading.failure;
    EXPECT_EQ(withoutHarmlessKeys(reading.unusedKeys), Strings()) << id;

    Int layers = 0;
    for (const LayerGroup& group : reading.shape->groups) {
      layers += group.layers;
    }
    EXPECT_EQ(layers, reading.shape->layers) << id;
  }
}

std::vector<Int> groupSizesOf(std::string_view id) {
  const ModelShape shape = builtInShape(id).value();
  std::vector<Int> sizes;
  for (const LayerGroup& group : shape.groups) {
    sizes.push_back(group.layers);
  }
  return sizes;
}

TEST(Shapes, CompactKeysGiveTheGroups) {
  using Sizes = std::vector<Int>;
  EXPECT_EQ(groupSizesOf("glm-5"), Sizes({78}));
  EXPECT_EQ(groupSizesOf("glm-5.2"), Sizes({21, 57}));
  EXPECT_EQ(groupSizesOf("qwen3.5-397b-a17b"), Sizes({15, 45}));
  EXPECT_EQ(groupSizesOf("gemma-4-26b-a4b"), Sizes({5, 25}));
  EXPECT_EQ(groupSizesOf("minimax-m3"), Sizes({3, 57}));
  EXPECT_EQ(groupSizesOf("deepseek-v4-flash"), Sizes({2, 21, 20}));
}

TEST(Shapes, TheEnginesRulesSeeTheRightKind) {
  EXPECT_EQ(builtInShape("deepseek-v4-pro")->attention, Attention::Compressed);
  EXPECT_EQ(builtInShape("deepseek-v4-pro")->code, ModelCode::Other);
  EXPECT_EQ(builtInShape("gpt-oss-120b")->attention, Attention::Gqa);
  EXPECT_EQ(builtInShape("qwen3-next-80b-a3b")->attention, Attention::Gqa);
  EXPECT_EQ(builtInShape("qwen3-next-80b-a3b")->code, ModelCode::Other);
}

ShapeReading readChanged(std::string_view id, const std::string& changes) {
  Node config = builtInConfig(id);
  merge(config, parse(changes));
  return readShape(config);
}

TEST(Shapes, AnUnknownArchitectureGivesAReason) {
  struct Case {
    std::string id;
    std::string changes;
    std::string reason;
  };
  const std::vector<Case> cases{
      {"mixtral-8x7b", "{num_hidden_layers: 1, layer_types: [chunked_attention]}", "unknown kind"},
      {"mixtral-8x7b", "{layer_types: [full_attention]}", "does not list every layer"},
      {"mixtral-8x7b", "{attn_type_list: [0, 1]}", "unknown kind"},
      {"mixtral-8x7b", "{sliding_window: 4096}", "which layers"},
      {"mixtral-8x7b", "{mamba_d_state: 16}", "state-space"},
      {"mixtral-8x7b", "{moe_layer_freq: [0, 1, 0]}", "not contiguous"},
      {"mixtral-8x7b", "{num_local_experts: null, moe_experts: 8}", "unknown keys"},
      {"mixtral-8x7b", "{full_attention_interval: 4}", "no linear_num_key_heads"},
      {"qwen3-next-80b-a3b", "{full_attention_interval: 49}", "unknown mix"},
      {"kimi-k2", "{linear_attn_config: {head_dim: 128}}", "linear-attention"},
      {"kimi-k2", "{full_attention_interval: 4}", "mixes MLA"},
      {"deepseek-v4-flash", "{num_hidden_layers: 1, compress_ratios: [16]}", "unknown ratio"}};

  for (const Case& each : cases) {
    const ShapeReading reading = readChanged(each.id, each.changes);
    EXPECT_FALSE(reading.shape) << each.changes;
    EXPECT_TRUE(contains(reading.failure, each.reason)) << each.changes << reading.failure;
  }
}

TEST(Shapes, OnlyKeysThatAreSetAndMayMatterCountAsUnread) {
  const ShapeReading reading =
      readChanged("gemma-4-26b-a4b",
                  "{num_kv_shared_layers: 10, hidden_size_per_layer_input: 0, rms_norm_eps: 0.1, "
                  "vision_config: {hidden_size: null}}");
  EXPECT_EQ(withoutHarmlessKeys(reading.unusedKeys),
            Strings({"vision_config", "num_kv_shared_layers"}));
}

TEST(Shapes, TpMustSplitEveryKindOfHead) {
  const auto unevenName = [](std::string_view id, Int tp) {
    return unevenHeads(*builtInShape(id), tp).value_or(HeadCount()).name;
  };

  EXPECT_EQ(unevenName("qwen3.5-397b-a17b", 16), "");
  EXPECT_EQ(unevenName("qwen3.5-397b-a17b", 32), "key heads of linear attention");
  EXPECT_EQ(unevenName("deepseek-v4-flash", 16), "groups of attention heads (o_groups)");
  EXPECT_EQ(unevenName("deepseek-v4-pro", 16), "");
  EXPECT_EQ(unevenName("glm-4.7", 12), "KV heads");
  EXPECT_EQ(unevenName("glm-5", 12), "attention heads");
}

TEST(Shapes, AnotherFamilyGetsNoDeepSeekSection) {
  const Sandbox box;
  box.write("next.json", R"({"model_type": "qwen3_next", "num_attention_heads": 16,
      "num_experts": 512, "max_position_embeddings": 262144, "full_attention_interval": 4})");
  box.write("spec.yaml",
            "{name: hy, hardware: A2, maxSeqLen: 8k, mixed: {tp: 4, nodesPerInstance: 1}, "
            "model: {config: next.json, quantization: bf16, path: /w}, tls: false, "
            "hosts: [192.0.2.1]}");
  box.write("run.sh", "vllm serve /m -tp 3 --max-model-len 999999\n");

  const Outcome rendered = box.run("render spec.yaml");
  EXPECT_EQ(rendered.status, 0) << rendered.err;
  EXPECT_FALSE(contains(rendered.out, "deepseekv2"));
  EXPECT_EQ(rulesOf(box.check("run.sh --model-config next.json --hardware A3")),
            Strings({"attention-heads", "model-context"}));
}

TEST(Shapes, TheEstimateSaysWhatItLeavesOut) {
  const Sandbox box;
  box.write("config.json", R"({"num_hidden_layers": 2, "hidden_size": 64, "vocab_size": 99,
      "num_attention_heads": 4, "intermediate_size": 256, "ngram_table_size": 1000})");
  box.write("run.sh", R"(vllm serve /m --max-model-len 4096 --speculative-config \
      '{"method": "eagle3", "model": "/draft", "num_speculative_tokens": 3}')");

  for (const std::string command : {"check", "estimate", "estimate --format json"}) {
    const Outcome outcome =
        box.run(command + " run.sh --model-config config.json --hardware A3 --quantization bf16");
    const std::string& text = command == "check" ? outcome.out + outcome.err : outcome.out;
    EXPECT_TRUE(contains(text, "'ngram_table_size'")) << command << text << outcome.err;
    EXPECT_TRUE(contains(text, "the draft model's weights")) << command << text;
  }
}

}  // namespace
}  // namespace moeconf::test::sizing
