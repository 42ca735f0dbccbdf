#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

enum class Attention {
  Gqa,
  Mla,
  /// MLA with an indexer (DeepSeek-V3.2, GLM-5), also called SFA.
  SparseMla,
};

/// Models whose engine code differs.
enum class ModelFamily { DeepSeek, DeepSeekSparse, Kimi, QwenMoe, Other };

struct ModelShape {
  ModelFamily family = ModelFamily::Other;
  Attention attention = Attention::Gqa;
  Int layers = 0;
  /// Leading layers without experts; all of them in a dense model.
  Int denseLayers = 0;
  Int mtpLayers = 0;
  Int hidden = 0;
  Int vocabulary = 0;
  bool tiedEmbedding = false;
  Int heads = 0;

  // GQA only.
  Int kvHeads = 0;
  Int headSize = 0;

  // MLA only. Without a query rank, the query projection is a plain one.
  std::optional<Int> queryRank;
  Int kvRank = 0;
  Int nopeSize = 0;
  Int ropeSize = 0;
  Int valueSize = 0;
  Int indexHeads = 0;
  Int indexSize = 0;
  Int indexTopK = 0;

  // A dense model has no experts.
  Int experts = 0;
  Int expertsPerToken = 0;
  Int sharedExperts = 0;
  Int denseWidth = 0;
  Int expertWidth = 0;

  /// Nothing if the config does not say.
  std::optional<Int> longestContext;

  bool operator==(const ModelShape&) const = default;
  bool isMoe() const { return experts > 0; }
};

/// The C8 kinds also keep the KV cache in INT8.
enum class Quantization { Bf16, W8A8, W8A8C8, W4A8, W4A8C8, Fp8, Other };
template <>
inline constexpr std::array<std::string_view, 7> kNames<Quantization> = {
    "bf16", "w8a8", "w8a8c8", "w4a8", "w4a8c8", "fp8", "other"};

/// What the model's own files say, where they could be read.
struct WeightFacts {
  /// Set when the shape comes from a config.json and not from the built-in table.
  Origin config;
  /// That config.json lies in the weight folder, so it is the one that the engine will read.
  bool inWeightFolder = false;
  /// That config has no RoPE scaling that goes beyond its longest context.
  bool fixedContext = false;
  /// Set when the config declares FP8 weights.
  Origin fp8;
  /// The weight folder has its tensors, but no `quant_model_description.json`.
  bool lacksDescription = false;
  /// From `quant_model_description.json`, or the config's `quantize`.
  Fact<Quantization> quantization;
  Switch hasMtpLayer;
  Fact<Quantization> sharedExpertQuantization;
};

/// What a config.json tells even of a model whose shape we do not understand.
struct ModelOutline {
  /// Its `model_type`.
  std::string type;
  std::optional<Int> heads;
  /// Some of its layers keep a state in place of a KV cache.
  bool isHybrid = false;
};

/// The `model.id` of a model whose shape is not built in.
inline constexpr std::string_view kOtherModelId = "other";

struct Model {
  /// A built-in id, or `other`.
  Text id;
  std::optional<ModelShape> shape;
  /// Nothing unless a config was read.
  std::optional<ModelOutline> outline;
  /// Why there is no shape although a config was read.
  std::string unknownBecause;
  Fact<Quantization> quantization;
  Text path;
  Text mount;
  Text servedName;
  Text expertMap;
  WeightFacts weights;

  bool is(ModelFamily family) const { return shape && shape->family == family; }
  bool hasInt8Cache() const {
    return quantization.is(Quantization::W8A8C8) || quantization.is(Quantization::W4A8C8);
  }
};

}  // namespace moeconf
