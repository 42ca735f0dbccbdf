// The memory of each kind of layer, and the options of vLLM that change it.
#include "runtimes/vllm/vllm.hpp"
#include "sizing/speed.hpp"
#include "sizing_support.hpp"

namespace moeconf::test::sizing {
namespace {

MemoryEstimate tunedMemory(std::string_view model, Quantization quantization, Role role,
                           const std::string& options = "{}", const std::string& release = "0.23") {
  role.options = parse(options);
  Deployment deployment = deploymentOf(model, quantization, {std::move(role)});
  deployment.engineVersion = known(release);
  vllm::tune(deployment);
  return memoryOf(deployment);
}

Role roleWithDrafts(Int dp, Int tp, Int draftTokens, RoleKind kind = RoleKind::Mixed) {
  Role role = roleOf(dp, tp, kind);
  setDraftTokens(role, draftTokens);
  return role;
}

TEST(SparseLayers, OnlyTheKeysTurnOnTheInt8Cache) {
  Role role = roleWithDrafts(1, 16, 3);
  const auto bytesWith = [&](const std::string& keys, const std::string& release = "0.23") {
    const std::string options = "additional-config: {" + keys + "}";
    return tunedMemory("glm-5.2", Quantization::W4A8C8, role, options, release).kvBytesPerToken;
  };

  // With the MTP layer, 22 of 79 layers have an indexer.
  EXPECT_EQ(bytesWith(""), 79 * 1152 + 22 * 256);
  EXPECT_EQ(bytesWith("enable_sparse_sfa_c8: true, enable_sparse_li_c8: true"),
            79 * 656 + 22 * 130);
  EXPECT_EQ(bytesWith("enable_sparse_c8: true", "0.22"), 79 * (1152 + 130));

  role.sp = count(16);
  EXPECT_EQ(bytesWith("enable_sparse_li_c8: true"), 79 * 1152 / 16 + 22 * 130);
}

TEST(SparseLayers, DsaContextParallelismKeepsProjectionsWhole) {
  const auto weightsWith = [](RoleKind kind, const std::string& keys) {
    const std::string options = "additional-config: {enable_mlapo: false, " + keys + "}";
    return tunedMemory("deepseek-v3.2", Quantization::W8A8, roleOf(4, 8, kind), options).weights;
  };
  const auto bytesAddedBy = [&](RoleKind kind, const std::string& keys) {
    return weightsWith(kind, keys) - weightsWith(kind, "");
  };

  // What the other seven devices of the tp group would hold, in all layers.
  constexpr double kOthersShare = 61 * 7.0 / 8;
  constexpr double kQuery = kOthersShare * 1536 * 128 * 192;
  constexpr double kKeysAndValues = kOthersShare * 2 * 512 * 128 * 256;
  constexpr double kOutput = kOthersShare * 7168 * 128 * 128;

  const std::string plain = "enable_dsa_cp: true";
  const std::string sharded = plain + ", layer_sharding: [q_b_proj, o_proj]";
  EXPECT_DOUBLE_EQ(bytesAddedBy(RoleKind::Mixed, plain), kQuery + kKeysAndValues);
  EXPECT_DOUBLE_EQ(bytesAddedBy(RoleKind::Mixed, sharded), kQuery + kKeysAndValues);
  EXPECT_DOUBLE_EQ(bytesAddedBy(RoleKind::Prefill, plain), kQuery + kKeysAndValues + kOutput);
  EXPECT_DOUBLE_EQ(bytesAddedBy(RoleKind::Prefill, sharded), kKeysAndValues);
}

TEST(HybridLayers, ARequestTakesPagesForItsTokensAndItsStates) {
  // At tp 8, one layer's state is as large as the keys of 1024 tokens.
  constexpr double kPageTokens = 1024;
  constexpr double kConvolutionBytes = 2.0 * (3 + 3) * (2 * 16 + 64) * 128 / 8;
  constexpr double kBlockBytes = (15 + 1) * (kPageTokens * 4 * 256 + kConvolutionBytes);

  const MemoryEstimate memory =
      tunedMemory("qwen3.5-397b-a17b", Quantization::W4A8, roleWithDrafts(1, 8, 3));
  EXPECT_DOUBLE_EQ(memory.kvBytesPerToken, kBlockBytes / kPageTokens);
  EXPECT_DOUBLE_EQ(memory.kvBytesPerRequest, 3 * (1 + 3) * kBlockBytes);
  EXPECT_DOUBLE_EQ(memory.requestBytes, memory.kvBytesPerRequest + 16 * kBlockBytes);
}

TEST(CompressedLayers, EachTokenOfAStepTakesCache) {
  Role role = roleWithDrafts(16, 1, 1);
  role.maxSeqLen = count(524288);
  role.maxBatchedTokens = count(23552);

  // This run started with 16.04 GiB, and failed with a step of 24,576 tokens.
  role.options = Node::object({{"kv-cache-memory", 16.04 * kGibibyte}});
  const auto memoryOfRun = [&] {
    Deployment deployment = deploymentOf("deepseek-v4-flash", Quantization::W8A8, {role});
    vllm::tune(deployment);
    return memoryOf(deployment);
  };
  EXPECT_NEAR(memoryOfRun().requestBytes / kGibibyte, 15.5, 0.05);
  EXPECT_GE(memoryOfRun().kvTokens, 524288);

  role.maxBatchedTokens = count(25600);
  EXPECT_EQ(memoryOfRun().verdict, Verdict::DoesNotFit);
  EXPECT_LT(memoryOfRun().kvTokens, 524288);
}

TEST(CompressedLayers, ABlockHasASlotForEachLayerOfTheLargestGroup) {
  Role role = roleOf(1, 8);
  role.pp = count(2);
  role.maxSeqLen = count(8192);
  role.maxBatchedTokens = count(8192);

  // A user's engine reported that this request needs 3.14 GiB.
  const MemoryEstimate memory = tunedMemory("deepseek-v4-pro", Quantization::W4A8, role);
  EXPECT_NEAR(memory.requestBytes / kGibibyte, 3.14, 0.01);
}

TEST(WindowLayers, HoldOnlyTheWindowAndOneStep) {
  constexpr double kBytesPerToken = 18 * 4 * 2 * 64;
  Role role = roleOf(1, 4);
  role.maxBatchedTokens = count(2048);

  // 127 + 2048 tokens take 17 blocks, and one more.
  const MemoryEstimate memory = tunedMemory("gpt-oss-120b", Quantization::Bf16, role);
  EXPECT_DOUBLE_EQ(memory.kvBytesPerToken, kBytesPerToken);
  EXPECT_DOUBLE_EQ(memory.kvBytesPerRequest, 18 * 128 * kBytesPerToken);
}

TEST(BlockSparseLayers, AddAnIndexThatTpDoesNotDivide) {
  const MemoryEstimate memory = tunedMemory("minimax-m3", Quantization::W8A8, roleOf(1, 16));
  EXPECT_EQ(memory.kvBytesPerToken, 60 * 4 * 128 + 57 * 256);
}

TEST(VisionTowers, AreSplitCopiedOrLeftOut) {
  const auto towerGiB = [](std::string_view model, const std::string& options) {
    const auto weightsWith = [&](const std::string& given) {
      return tunedMemory(model, Quantization::W4A8, roleOf(2, 8), given).weights;
    };
    return (weightsWith(options) - weightsWith("language-model-only: true")) / kGibibyte;
  };

  EXPECT_NEAR(towerGiB("qwen3-vl-235b-a22b", "mm-encoder-tp-mode: data"), 1.06, 0.01);
  EXPECT_NEAR(towerGiB("kimi-k2.5", "mm-encoder-tp-mode: data"), 0.87, 0.01);
  EXPECT_NEAR(towerGiB("kimi-k2.5", "{}"), 0.87 / 8, 0.01);
  EXPECT_EQ(towerGiB("kimi-k2.5", "limit-mm-per-prompt: {image: 0, video: 0}"), 0);
}

TEST(Models, HaveTheSizeThatTheirNamesGive) {
  const Node billionsById = parse(
      "{gemma-4-26b-a4b: 26, qwen3-next-80b-a3b: 80, qwen3.5-122b-a10b: 122, "
      "qwen3.5-397b-a17b: 397, qwen3.6-35b-a3b: 35, gpt-oss-120b: 120}");
  for (const Node& billions : billionsById) {
    const double bytes = tunedMemory(billions.key(), Quantization::Bf16, roleOf(1, 1)).weights;
    EXPECT_NEAR(bytes / kBf16Bytes / 1e9 / *billions.number(), 1, 0.03) << billions.key();
  }
}

TEST(Models, W4A16ShrinksOnlyTheRoutedExperts) {
  const auto weightsIn = [](Quantization quantization) {
    return tunedMemory("kimi-k2", quantization, roleOf(1, 16)).weights;
  };

  // Each group of 32 parameters has a BF16 scale.
  constexpr double kExpertParameters = 60.0 * 384 / 16 * 3 * 7168 * 2048;
  EXPECT_DOUBLE_EQ(weightsIn(Quantization::Bf16) - weightsIn(Quantization::W4A16),
                   kExpertParameters * (2 - 0.5 - 2.0 / 32));
}

TEST(Models, LessAttentionMakesALongContextCheaper) {
  const auto addedTpotMs = [](const Node& config) {
    Deployment deployment = deploymentOf("", Quantization::W8A8, {roleOf(1, 8)});
    deployment.model.shape = readShape(config).shape;
    const auto tpotAt = [&](Int tokens) {
      const Load load{.inputTokens = tokens, .outputTokens = 100, .concurrency = 1};
      return estimateSpeed(deployment, load).value().tpotMs;
    };
    return tpotAt(100000) - tpotAt(10000);
  };

  // Only the layers of full attention read the whole context.
  for (const auto& [id, key, fullShare] :
       {std::tuple("qwen3-next-80b-a3b", "full_attention_interval", 0.25),
        std::tuple("gpt-oss-120b", "sliding_window_pattern", 0.5)}) {
    Node allFull = builtInConfig(id);
    allFull.eraseIf([](const Node& member) { return member.key().starts_with("linear_"); });
    allFull.set(key, 1);
    EXPECT_NEAR(addedTpotMs(builtInConfig(id)) / addedTpotMs(allFull), fullShare, 1e-6) << id;
  }
}

}  // namespace
}  // namespace moeconf::test::sizing
