#include "catalog/model_shape.hpp"

namespace moeconf {
namespace {

/// Reads the sizes of a config, and remembers the first that is missing or unusable.
class SizeReader {
 public:
  explicit SizeReader(const Node& config) : config_(config) {}

  const std::optional<std::string>& failure() const { return failure_; }

  /// Returns the first usable value among `keys`, which are names for the same size.
  std::optional<Int> find(Words keys) {
    // Far above any model, and low enough that a product of a few sizes stays exact.
    constexpr Int kLargestSize = Int{1} << 24U;

    for (const std::string_view key : keys) {
      const Count size(config_[key]);
      if (!size.given()) {
        continue;
      }
      if (size && *size >= 0 && *size <= kLargestSize) {
        return *size;
      }
      fail(formatted("its {} is not a usable size", key));
    }
    return std::nullopt;
  }

  /// For a size that must be above 0. After a failure it returns 1, which is safe to divide by.
  Int require(Words keys) {
    const auto size = find(keys);
    if (!size || *size == 0) {
      fail(formatted("it has no {}", *keys.begin()));
      return 1;
    }
    return *size;
  }

 private:
  void fail(std::string reason) {
    if (!failure_) {
      failure_ = std::move(reason);
    }
  }

  const Node& config_;
  std::optional<std::string> failure_;
};

bool mixesAttentionKinds(const Node& config) {
  // `attn_type_list` has a number for each layer.
  static constexpr Int kFullAttention = 1;

  const auto isOtherName = [](const Node& type) { return type.text() != "full_attention"; };
  const auto isOtherNumber = [](const Node& type) { return type.integer() != kFullAttention; };
  return std::ranges::any_of(config["layer_types"], isOtherName) ||
         std::ranges::any_of(config["attn_type_list"], isOtherNumber);
}

bool hasSlidingWindow(const Node& config) {
  // Some configs give a window's size and turn the window off.
  const Node& isUsed = config["use_sliding_window"];
  if (isUsed.present()) {
    return isUsed.isTrue();
  }
  return config["sliding_window"].integer().has_value();
}

bool hasGapsBetweenExpertLayers(const Node& config) {
  const Node& frequency = config["moe_layer_freq"];
  const bool skipsByFrequency = frequency.isArray() || frequency.integer().value_or(1) != 1;
  const bool skipsByStep = config["decoder_sparse_step"].integer().value_or(1) != 1;
  const bool listsDenseLayers = config["mlp_only_layers"].size() > 0;
  return skipsByFrequency || skipsByStep || listsDenseLayers;
}

bool describesHybridLayers(const Node& member) {
  const std::string& key = member.key();
  const bool sizesSuchLayers = key.starts_with("mamba") || key.starts_with("linear_");
  const bool placesSuchLayers =
      oneOf(key, {"full_attention_interval", "hybrid_override_pattern", "hybrid_layer_pattern"});
  return (sizesSuchLayers || placesSuchLayers) && !member.isNull();
}

/// Finds a feature that changes how weights or cache are counted, and that the formulas lack.
std::optional<std::string> findUncoveredFeature(const Node& config) {
  if (mixesAttentionKinds(config)) {
    return "it mixes kinds of attention layer";
  }
  if (config["compress_ratios"].present()) {
    return "it compresses its attention";
  }
  if (hasSlidingWindow(config)) {
    return "it has sliding-window attention";
  }
  if (hasGapsBetweenExpertLayers(config)) {
    return "its expert layers are not contiguous";
  }
  if (std::ranges::any_of(config, describesHybridLayers)) {
    return "it has linear-attention or state-space layers";
  }
  return std::nullopt;
}

void readGqa(SizeReader& sizes, ModelShape& shape) {
  const Int kvHeads = sizes.find({"num_key_value_heads"}).value_or(shape.heads);
  const Int headSize = sizes.find({"head_dim"}).value_or(shape.hidden / shape.heads);

  shape.attention = Attention::Gqa;
  shape.kvHeads = std::max<Int>(kvHeads, 1);
  shape.headSize = std::max<Int>(headSize, 1);
}

void readMla(SizeReader& sizes, ModelShape& shape) {
  shape.attention = Attention::Mla;
  shape.queryRank = aboveZero(sizes.find({"q_lora_rank"}));
  shape.nopeSize = sizes.require({"qk_nope_head_dim"});
  shape.ropeSize = sizes.require({"qk_rope_head_dim"});
  shape.valueSize = sizes.require({"v_head_dim"});
}

void readIndexer(SizeReader& sizes, ModelShape& shape) {
  shape.attention = Attention::SparseMla;
  shape.indexHeads = sizes.require({"index_n_heads"});
  shape.indexSize = sizes.require({"index_head_dim"});
  shape.indexTopK = sizes.require({"index_topk"});
}

void readAttention(const Node& config, SizeReader& sizes, ModelShape& shape) {
  shape.heads = sizes.require({"num_attention_heads"});
  shape.kvRank = sizes.find({"kv_lora_rank"}).value_or(0);
  if (shape.kvRank == 0) {
    readGqa(sizes, shape);
    return;
  }

  readMla(sizes, shape);
  if (config["index_head_dim"].integer()) {
    readIndexer(sizes, shape);
  }
}

void readExperts(SizeReader& sizes, ModelShape& shape) {
  shape.expertsPerToken = std::min(sizes.require({"num_experts_per_tok"}), shape.experts);
  shape.expertWidth = sizes.require({"moe_intermediate_size", "intermediate_size"});

  // Some configs give the width of all shared experts together, and not their number.
  const Int sharedWidth =
      sizes.find({"shared_expert_intermediate_size", "shared_intermediate_size"}).value_or(0);
  shape.sharedExperts =
      sizes.find({"n_shared_experts"}).value_or(divideRoundingUp(sharedWidth, shape.expertWidth));
}

void readFeedForward(SizeReader& sizes, ModelShape& shape) {
  shape.experts = sizes.find({"n_routed_experts", "num_experts", "num_local_experts"}).value_or(0);

  shape.denseLayers = shape.layers;
  if (shape.isMoe()) {
    shape.denseLayers = std::min(sizes.find({"first_k_dense_replace"}).value_or(0), shape.layers);
  }

  if (shape.denseLayers > 0) {
    shape.denseWidth = sizes.require({"intermediate_size"});
  }
  if (shape.isMoe()) {
    readExperts(sizes, shape);
  }
}

bool looksLikeExpertCount(const Node& member) {
  return contains(member.key(), "expert") && member.integer() > 1;
}

/// `type` is the config's `model_type`, in lower case.
ModelCode codeOf(std::string_view type, const ModelShape& shape) {
  // One runtime needs model_type to be edited to deepseekv2, also in Kimi's config. The number of
  // experts then still tells Kimi from DeepSeek.
  constexpr Int kKimiExperts = 384;
  const bool saysDeepSeek = type.starts_with("deepseek");
  const bool isKimi = type.starts_with("kimi") || (saysDeepSeek && shape.experts == kKimiExperts);

  if (isKimi && shape.attention == Attention::Mla) {
    return ModelCode::Kimi;
  }
  if (saysDeepSeek && shape.attention == Attention::Mla) {
    return ModelCode::DeepSeek;
  }
  if (saysDeepSeek && shape.attention == Attention::SparseMla) {
    return ModelCode::DeepSeekSparse;
  }
  if (type.starts_with("qwen") && shape.isMoe()) {
    return ModelCode::QwenMoe;
  }
  return ModelCode::Other;
}

}  // namespace

const Node& textConfig(const Node& config) {
  const Node& nested = config["text_config"];
  return nested.isObject() ? nested : config;
}

ShapeReading readShape(const Node& config) {
  const Node& text = textConfig(config);
  if (const auto feature = findUncoveredFeature(text)) {
    return {.failure = *feature};
  }

  SizeReader sizes(text);
  ModelShape shape;
  shape.layers = sizes.require({"num_hidden_layers"});
  shape.mtpLayers = sizes.find({"num_nextn_predict_layers"}).value_or(0);
  shape.hidden = sizes.require({"hidden_size"});
  shape.vocabulary = sizes.require({"vocab_size"});
  shape.tiedEmbedding = text["tie_word_embeddings"].isTrue();
  shape.longestContext = aboveZero(sizes.find({"max_position_embeddings"}));
  readAttention(text, sizes, shape);
  readFeedForward(sizes, shape);
  if (sizes.failure()) {
    return {.failure = *sizes.failure()};
  }

  // A model with experts under an unknown key would be counted as a small dense model.
  if (!shape.isMoe() && std::ranges::any_of(text, looksLikeExpertCount)) {
    return {.failure = "its experts have unknown keys"};
  }

  shape.code = codeOf(lower(text["model_type"].text()), shape);
  return {.shape = shape};
}

}  // namespace moeconf
