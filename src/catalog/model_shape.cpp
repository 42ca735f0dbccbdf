#include "catalog/model_shape.hpp"

namespace moeconf {
namespace {

/// Far above any model, and low enough that products of a few sizes stay exact.
constexpr Int kLargestSize = Int{1} << 24U;

class SizeReader {
 public:
  explicit SizeReader(const Node& config) : config_(config) {}
  const std::string& failure() const { return failure_; }

  /// The first of `keys` that the config has, or `fallback`.
  Int optional(Words keys, Int fallback = 0) {
    for (const std::string_view key : keys) {
      const Count size(config_[key]);
      if (!size.given()) {
        continue;
      }
      if (size && *size >= 0 && *size <= kLargestSize) {
        return *size;
      }
      if (failure_.empty()) {
        failure_ = formatted("its {} is not a usable size", key);
      }
    }
    return fallback;
  }

  Int required(Words keys) {
    const Int size = optional(keys);
    if (size == 0 && failure_.empty()) {
      failure_ = formatted("it has no {}", *keys.begin());
    }
    return std::max<Int>(size, 1);
  }

 private:
  const Node& config_;
  std::string failure_;
};

/// A feature that changes how weights or cache are counted.
std::string uncoveredFeature(const Node& config) {
  const auto any = [&](std::string_view key, auto predicate) {
    return std::ranges::any_of(config[key], predicate);
  };
  if (any("layer_types", [](const Node& type) { return type.text() != "full_attention"; }) ||
      any("attn_type_list", [](const Node& type) { return type.integer() != 1; })) {
    return "it mixes kinds of attention layer";
  }
  if (config["compress_ratios"].present()) {
    return "it compresses its attention";
  }
  if (config["use_sliding_window"].isTrue() ||
      (config["sliding_window"].integer() && !config["use_sliding_window"].present())) {
    return "it has sliding-window attention";
  }
  if (config["decoder_sparse_step"].integer().value_or(1) != 1 ||
      config["mlp_only_layers"].size() > 0 || config["moe_layer_freq"].isArray() ||
      config["moe_layer_freq"].integer().value_or(1) != 1) {
    return "its expert layers are not contiguous";
  }
  for (const Node& entry : config) {
    const bool hybrid = entry.key().starts_with("mamba") || entry.key().starts_with("linear_") ||
                        oneOf(entry.key(), {"full_attention_interval", "hybrid_override_pattern",
                                            "hybrid_layer_pattern"});
    if (hybrid && !entry.isNull()) {
      return "it has linear-attention or state-space layers";
    }
  }
  return {};
}

void readAttention(const Node& config, SizeReader& size, ModelShape& shape) {
  shape.heads = size.required({"num_attention_heads"});
  shape.kvRank = size.optional({"kv_lora_rank"});
  if (shape.kvRank == 0) {
    shape.kvHeads = std::max<Int>(size.optional({"num_key_value_heads"}, shape.heads), 1);
    shape.headSize = std::max<Int>(size.optional({"head_dim"}, shape.hidden / shape.heads), 1);
    return;
  }
  shape.attention = config["index_head_dim"].integer() ? Attention::SparseMla : Attention::Mla;
  shape.queryRank = size.optional({"q_lora_rank"});
  shape.nopeSize = size.required({"qk_nope_head_dim"});
  shape.ropeSize = size.required({"qk_rope_head_dim"});
  shape.valueSize = size.required({"v_head_dim"});
  if (shape.attention != Attention::SparseMla) {
    return;
  }
  shape.indexHeads = size.required({"index_n_heads"});
  shape.indexSize = size.required({"index_head_dim"});
  shape.indexTopK = size.required({"index_topk"});
}

void readExperts(SizeReader& size, ModelShape& shape) {
  shape.experts = size.optional({"n_routed_experts", "num_experts", "num_local_experts"});
  shape.denseLayers = shape.isMoe()
                          ? std::min(size.optional({"first_k_dense_replace"}), shape.layers)
                          : shape.layers;
  if (shape.denseLayers > 0) {
    shape.denseWidth = size.required({"intermediate_size"});
  }
  if (!shape.isMoe()) {
    return;
  }
  shape.expertsPerToken = std::min(size.required({"num_experts_per_tok"}), shape.experts);
  shape.expertWidth = size.required({"moe_intermediate_size", "intermediate_size"});
  const Int sharedWidth =
      size.optional({"shared_expert_intermediate_size", "shared_intermediate_size"});
  shape.sharedExperts =
      size.optional({"n_shared_experts"}, divideRoundingUp(sharedWidth, shape.expertWidth));
}

ModelFamily familyOf(const std::string& type, const ModelShape& shape) {
  // For MindIE people edit model_type to deepseekv2, in Kimi's config too; its 384 experts still
  // tell.
  constexpr Int kKimiExperts = 384;
  const bool deepSeek = type.starts_with("deepseek");
  if (shape.attention == Attention::Mla &&
      (type.starts_with("kimi") || (deepSeek && shape.experts == kKimiExperts))) {
    return ModelFamily::Kimi;
  }
  if (deepSeek && shape.attention == Attention::Mla) {
    return ModelFamily::DeepSeek;
  }
  if (deepSeek && shape.attention == Attention::SparseMla) {
    return ModelFamily::DeepSeekSparse;
  }
  return type.starts_with("qwen") && shape.isMoe() ? ModelFamily::QwenMoe : ModelFamily::Other;
}

}  // namespace

ShapeReading readShape(const Node& config) {
  const Node& text = textConfig(config);
  if (std::string feature = uncoveredFeature(text); !feature.empty()) {
    return {std::nullopt, feature};
  }
  SizeReader size(text);
  ModelShape shape;
  shape.layers = size.required({"num_hidden_layers"});
  shape.mtpLayers = size.optional({"num_nextn_predict_layers"});
  shape.hidden = size.required({"hidden_size"});
  shape.vocabulary = size.required({"vocab_size"});
  shape.tiedEmbedding = text["tie_word_embeddings"].isTrue();
  shape.longestContext = size.optional({"max_position_embeddings"});
  readAttention(text, size, shape);
  readExperts(size, shape);
  if (!size.failure().empty()) {
    return {std::nullopt, size.failure()};
  }
  // Experts under a key that we do not know would be counted as a small dense model.
  const auto namesExperts = [](const Node& entry) {
    return contains(entry.key(), "expert") && entry.integer() > 1;
  };
  if (!shape.isMoe() && std::ranges::any_of(text, namesExperts)) {
    return {std::nullopt, "its experts have unknown keys"};
  }
  shape.family = familyOf(lower(text["model_type"].text()), shape);
  return {shape, {}};
}

}  // namespace moeconf
