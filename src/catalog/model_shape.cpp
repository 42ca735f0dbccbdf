#include "catalog/model_shape.hpp"

#include "catalog/catalog.hpp"
#include "catalog/model_attention.hpp"

namespace moeconf {
namespace {

// MLPs and experts.

/// For a list with an item for each layer. Only the first layers may be dense.
Int leadingDenseLayers(ConfigReader& config, const Node& list, std::string_view denseItem) {
  const auto isDense = [&](const Node& item) { return item.text() == denseItem; };
  const auto firstWithExperts = std::ranges::find_if_not(list, isDense);
  if (std::any_of(firstWithExperts, list.end(), isDense)) {
    config.fail("its expert layers are not contiguous");
  }
  return firstWithExperts - list.begin();
}

Int denseLayersOfMoe(ConfigReader& config) {
  const Node& frequency = config["moe_layer_freq"];
  const bool skipsByFrequency = frequency.integer().value_or(1) != 1;
  const bool skipsByStep = config["decoder_sparse_step"].integer().value_or(1) != 1;
  const bool listsDenseLayers = config["mlp_only_layers"].size() > 0;
  if (skipsByFrequency || skipsByStep || listsDenseLayers) {
    config.fail("its expert layers are not contiguous");
  }

  return std::max({config.find({"first_k_dense_replace"}).value_or(0),
                   leadingDenseLayers(config, frequency, "0"),
                   leadingDenseLayers(config, config["mlp_layer_types"], "dense")});
}

void readExperts(ConfigReader& config, ModelShape& shape) {
  const Int expertsPerToken = config.require({"num_experts_per_tok", "top_k_experts"});
  shape.expertsPerToken = std::min(expertsPerToken, shape.experts);
  shape.expertWidth = config.require({"moe_intermediate_size", "intermediate_size"});

  // Some configs give the width of all shared experts together, and not their number.
  Int sharedWidth =
      config.find({"shared_expert_intermediate_size", "shared_intermediate_size"}).value_or(0);

  // Gemma 4 runs a dense MLP beside the experts, which comes to the same.
  if (config["enable_moe_block"].isTrue()) {
    sharedWidth = config.require({"intermediate_size"});
  }
  shape.sharedExperts = config.find({"n_shared_experts", "num_shared_experts"})
                            .value_or(divideRoundingUp(sharedWidth, shape.expertWidth));
}

void readFeedForward(ConfigReader& config, ModelShape& shape) {
  shape.experts = config.find({"n_routed_experts", "num_experts", "num_local_experts"}).value_or(0);

  shape.denseLayers = shape.layers;
  if (shape.isMoe()) {
    shape.denseLayers = std::min(denseLayersOfMoe(config), shape.layers);
    readExperts(config, shape);
  }
  if (shape.denseLayers > 0) {
    const auto ownWidth = aboveZero(config.find({"dense_intermediate_size"}));
    shape.denseWidth = ownWidth ? *ownWidth : config.require({"intermediate_size"});
  }
}

// The vision tower.

std::optional<VisionTower> readVisionTower(const Node& section) {
  ConfigReader config(section);
  const auto deepMergers = static_cast<Int>(config["deepstack_visual_indexes"].size());
  const VisionTower tower{
      .layers = config.require({"depth", "num_hidden_layers", "vt_num_hidden_layers"}),
      .width = config.require({"hidden_size", "vt_hidden_size"}),
      .mlpWidth = config.require({"intermediate_size", "vt_intermediate_size"}),
      .mergers = 1 + deepMergers};
  return config.failure() ? std::nullopt : std::optional(tower);
}

// What the formulas do not cover.

bool describesOtherLayers(const std::string& key) {
  const bool sizesSuchLayers = key.starts_with("mamba") || key.starts_with("linear_");
  return sizesSuchLayers || oneOf(key, {"hybrid_override_pattern", "hybrid_layer_pattern"});
}

bool looksLikeExpertCount(const Node& member) {
  return contains(member.key(), "expert") && member.integer() > 1;
}

/// With such keys, the shape would be wrong by far more than a note could excuse.
std::optional<std::string> findUnknownArchitecture(const Node& text, const ModelShape& shape,
                                                   const Strings& unusedKeys) {
  if (!shape.linear && std::ranges::any_of(unusedKeys, describesOtherLayers)) {
    return "it has an unknown kind of linear-attention or state-space layer";
  }
  if (!shape.isMoe() && std::ranges::any_of(text, looksLikeExpertCount)) {
    return "its experts have unknown keys";
  }
  return std::nullopt;
}

// The engine's code.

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
  if (type.starts_with("qwen") && shape.isMoe() && !shape.linear) {
    return ModelCode::QwenMoe;
  }
  return ModelCode::Other;
}

ModelShape readLanguageModel(ConfigReader& config) {
  ModelShape shape;
  shape.layers = config.require({"num_hidden_layers"});
  shape.hidden = config.require({"hidden_size"});
  shape.vocabulary = config.require({"vocab_size"});
  shape.tiedEmbedding = config["tie_word_embeddings"].isTrue();
  shape.longestContext = aboveZero(config.find({"max_position_embeddings"}));
  readAttention(config, shape);
  readFeedForward(config, shape);

  // Qwen3-Next has an MTP layer, and its config does not say so.
  const Int usualMtpLayers = shape.linear ? 1 : 0;
  shape.mtpLayers =
      config.find({"num_nextn_predict_layers", "mtp_num_hidden_layers"}).value_or(usualMtpLayers);

  shape.code = codeOf(lower(config["model_type"].text()), shape);
  return shape;
}

/// A pattern may start or end with `*`.
bool matchesKeyPattern(std::string_view key, std::string_view pattern) {
  if (pattern.starts_with('*')) {
    return key.ends_with(pattern.substr(1));
  }
  if (pattern.ends_with('*')) {
    return key.starts_with(pattern.substr(0, pattern.size() - 1));
  }
  return key == pattern;
}

}  // namespace

const Node& textConfig(const Node& config) {
  const Node& nested = config["text_config"];
  return nested.isObject() ? nested : config;
}

ShapeReading readShape(const Node& config) {
  constexpr std::string_view kVisionKey = "vision_config";

  const Node& text = textConfig(config);
  ConfigReader reader(text);
  ModelShape shape = readLanguageModel(reader);
  if (reader.failure()) {
    return {.failure = *reader.failure()};
  }

  Strings unusedKeys = reader.unusedKeys();
  if (const auto reason = findUnknownArchitecture(text, shape, unusedKeys)) {
    return {.failure = *reason};
  }

  // The outer object often repeats keys of the language model.
  if (&text != &config) {
    for (std::string& key : ConfigReader(config).unusedKeys()) {
      if (key != "text_config" && !text[key].present()) {
        unusedKeys.push_back(std::move(key));
      }
    }
  }

  if (config[kVisionKey].isObject()) {
    shape.vision = readVisionTower(config[kVisionKey]);
  }
  if (shape.vision) {
    std::erase(unusedKeys, kVisionKey);
  }
  return {.shape = std::move(shape), .unusedKeys = std::move(unusedKeys)};
}

Strings withoutHarmlessKeys(Strings keys) {
  for (const Node& patterns : builtIn("harmless-model-keys.json")) {
    for (const Node& pattern : patterns) {
      std::erase_if(keys,
                    [&](const std::string& key) { return matchesKeyPattern(key, pattern.text()); });
    }
  }
  return keys;
}

bool isUnlikeDeepSeek(const Node& config) {
  const std::string type = folded(config["model_type"].text());
  const auto startsWith = [&](std::string_view prefix) { return type.starts_with(prefix); };
  return !type.empty() &&
         std::ranges::none_of(Words{"deepseekv2", "deepseekv3", "kimik2"}, startsWith);
}

}  // namespace moeconf
