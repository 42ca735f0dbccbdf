#include "catalog/model_attention.hpp"

#include <utility>

namespace moeconf {
namespace {

void addGroup(ModelShape& shape, LayerGroup group, Int layers) {
  if (layers > 0) {
    group.layers = layers;
    shape.groups.push_back(group);
  }
}

/// Counts the layers whose item in the list under `key` is `value`. Items after the last layer
/// describe MTP layers.
Int countLayers(ConfigReader& config, std::string_view key, const Node& list,
                const ModelShape& shape, std::string_view value) {
  if (!list.isArray() || std::cmp_less(list.size(), shape.layers)) {
    config.fail(formatted("its {} does not list every layer", key));
    return 0;
  }
  return std::count_if(list.begin(), list.begin() + shape.layers,
                       [&](const Node& item) { return item.text() == value; });
}

Int countLayers(ConfigReader& config, std::string_view key, const ModelShape& shape,
                std::string_view value) {
  return countLayers(config, key, config[key], shape, value);
}

void readIndexer(ConfigReader& config, ModelShape& shape) {
  shape.indexHeads = config.require({"index_n_heads"});
  shape.indexSize = config.require({"index_head_dim"});
  shape.indexTopK = config.require({"index_topk"});
}

// GQA, and the kinds of layer that are mixed with it.

/// The layers that do not have full attention.
struct PartialLayers {
  Int linear = 0;
  Int window = 0;
};

PartialLayers listedPartialLayers(ConfigReader& config, const ModelShape& shape) {
  constexpr std::string_view kKey = "layer_types";
  const PartialLayers layers{.linear = countLayers(config, kKey, shape, "linear_attention"),
                             .window = countLayers(config, kKey, shape, "sliding_attention")};

  const Int full = countLayers(config, kKey, shape, "full_attention");
  if (full + layers.linear + layers.window != shape.layers) {
    config.fail("its layer_types has an unknown kind of attention");
  }
  return layers;
}

PartialLayers partialLayers(ConfigReader& config, const ModelShape& shape) {
  // Both say that every Nth layer has full attention.
  const auto linearPeriod = aboveZero(config.find({"full_attention_interval"}));
  const auto windowPeriod = aboveZero(config.find({"sliding_window_pattern"}));

  // Some configs give a window's size and turn the window off.
  const Node& usesWindow = config["use_sliding_window"];
  const bool hasWindowSize = config["sliding_window"].integer().has_value();
  const bool hasWindow = usesWindow.present() ? usesWindow.isTrue() : hasWindowSize;

  if (config["layer_types"].size() > 0) {
    return listedPartialLayers(config, shape);
  }
  if (linearPeriod) {
    return {.linear = shape.layers - shape.layers / *linearPeriod};
  }
  if (hasWindow && windowPeriod) {
    return {.window = shape.layers - shape.layers / *windowPeriod};
  }
  if (hasWindow) {
    config.fail("it does not say which layers have its sliding window");
  }
  return {};
}

LinearAttention readLinearAttention(ConfigReader& config) {
  constexpr Int kUsualConvolutionWidth = 4;
  return {.keyHeads = config.require({"linear_num_key_heads"}),
          .keySize = config.require({"linear_key_head_dim"}),
          .valueHeads = config.require({"linear_num_value_heads"}),
          .valueSize = config.require({"linear_value_head_dim"}),
          .convolutionWidth =
              aboveZero(config.find({"linear_conv_kernel_dim"})).value_or(kUsualConvolutionWidth),
          .hasFp32State = config["mamba_ssm_dtype"].text() == "float32"};
}

/// Returns the number of layers that have it.
Int readBlockSparseAttention(ConfigReader& config, ModelShape& shape) {
  constexpr std::string_view kLayersKey = "sparse_attention_freq";
  const Node& section = config["sparse_attention_config"];
  if (!section["use_sparse_attention"].isTrue()) {
    return 0;
  }

  ConfigReader sparse(section);
  shape.indexHeads = sparse.require({"sparse_num_index_heads"});
  shape.indexSize = sparse.require({"sparse_index_dim"});
  shape.indexTopK = sparse.require({"sparse_topk_blocks"}) * sparse.require({"sparse_block_size"});
  if (sparse.failure()) {
    config.fail(*sparse.failure());
  }
  return countLayers(config, kLayersKey, section[kLayersKey], shape, "1");
}

/// Gemma 4 gives its layers of full attention other sizes than those with a window.
LayerGroup fullAttentionOf(ConfigReader& config, const ModelShape& shape) {
  const auto kvHeads = aboveZero(config.find({"num_global_key_value_heads"}));
  const auto headSize = aboveZero(config.find({"global_head_dim"}));
  return {.kind = LayerKind::Gqa,
          .layers = 1,
          .kvHeads = kvHeads.value_or(shape.kvHeads),
          .headSize = headSize.value_or(shape.headSize),
          .sharesKeyAndValue = config["attention_k_eq_v"].isTrue()};
}

void readGqa(ConfigReader& config, ModelShape& shape) {
  const Int kvHeads = config.find({"num_key_value_heads"}).value_or(shape.heads);
  const Int headSize = config.find({"head_dim"}).value_or(shape.hidden / shape.heads);
  shape.attention = Attention::Gqa;
  shape.kvHeads = std::max<Int>(kvHeads, 1);
  shape.headSize = std::max<Int>(headSize, 1);

  const PartialLayers partial = partialLayers(config, shape);
  const Int sparseLayers = readBlockSparseAttention(config, shape);
  const Int fullLayers = shape.layers - partial.linear - partial.window - sparseLayers;

  // The cache of a hybrid is laid out by its layers of full attention.
  const bool mixesThreeKinds = (partial.linear > 0) + (partial.window > 0) + (sparseLayers > 0) > 1;
  if (mixesThreeKinds || (partial.linear > 0 && fullLayers == 0)) {
    config.fail("it has an unknown mix of attention layers");
  }

  if (partial.linear > 0) {
    shape.linear = readLinearAttention(config);
  }
  if (partial.window > 0) {
    shape.window = config.require({"sliding_window"});
  }
  shape.gatesOutput = config["attn_output_gate"].boolean().value_or(shape.linear.has_value());

  shape.mtpAttention = fullAttentionOf(config, shape);
  addGroup(shape, shape.mtpAttention, fullLayers);
  addGroup(shape, {.kind = LayerKind::GatedDelta}, partial.linear);
  addGroup(shape,
           {.kind = LayerKind::SlidingWindow, .kvHeads = shape.kvHeads, .headSize = shape.headSize},
           partial.window);
  addGroup(shape,
           {.kind = LayerKind::BlockSparse,
            .kvHeads = shape.kvHeads,
            .headSize = shape.headSize,
            .hasIndexer = true},
           sparseLayers);
}

// MLA.

Int layersWithSharedIndexer(ConfigReader& config, const ModelShape& shape) {
  // The first `offset` layers have their own, and after them every `period`th.
  constexpr Int kUsualOffset = 2;
  const Int period = aboveZero(config.find({"index_topk_freq"})).value_or(1);
  const Int offset = config.find({"index_skip_topk_offset"}).value_or(kUsualOffset);

  // This makes layers reuse results at run time, although each has an indexer.
  const bool onlySkipsWork = config["use_index_cache"].isTrue();

  if (config["indexer_types"].size() > 0) {
    return countLayers(config, "indexer_types", shape, "shared");
  }
  const Int laterLayers = std::max<Int>(shape.layers - offset, 0);
  return onlySkipsWork ? 0 : laterLayers - laterLayers / period;
}

void readMla(ConfigReader& config, ModelShape& shape) {
  shape.queryRank = aboveZero(config.find({"q_lora_rank"}));
  shape.nopeSize = config.require({"qk_nope_head_dim"});
  shape.ropeSize = config.require({"qk_rope_head_dim"});
  shape.valueSize = config.require({"v_head_dim"});

  const PartialLayers partial = partialLayers(config, shape);
  if (partial.linear > 0 || partial.window > 0) {
    config.fail("it mixes MLA with other kinds of attention layer");
  }

  if (!config["index_head_dim"].integer()) {
    shape.attention = Attention::Mla;
    shape.mtpAttention = {.kind = LayerKind::Mla, .layers = 1};
    addGroup(shape, shape.mtpAttention, shape.layers);
    return;
  }

  readIndexer(config, shape);
  const Int sharingLayers = layersWithSharedIndexer(config, shape);
  shape.attention = Attention::SparseMla;
  shape.mtpAttention = {.kind = LayerKind::SparseMla, .layers = 1, .hasIndexer = true};
  addGroup(shape, shape.mtpAttention, shape.layers - sharingLayers);
  addGroup(shape, {.kind = LayerKind::SparseMla}, sharingLayers);
}

// Compressed attention.

void readCompressedAttention(ConfigReader& config, ModelShape& shape) {
  constexpr Int kUsualStreams = 4;

  shape.attention = Attention::Compressed;
  shape.kvHeads = 1;
  shape.headSize = config.require({"head_dim"});
  shape.window = config.require({"sliding_window"});
  shape.queryRank = config.require({"q_lora_rank"});
  shape.ropeSize = config.require({"qk_rope_head_dim"});
  shape.outputGroups = config.require({"o_groups"});
  shape.outputRank = config.require({"o_lora_rank"});
  shape.residualStreams = config.find({"hc_mult"}).value_or(kUsualStreams);
  readIndexer(config, shape);

  Int knownLayers = 0;
  for (const Int ratio : {Int{0}, kLightCompression, kHeavyCompression}) {
    const Int layers = countLayers(config, "compress_ratios", shape, std::to_string(ratio));
    const LayerGroup group{.kind = LayerKind::Compressed,
                           .hasIndexer = ratio == kLightCompression,
                           .compression = ratio};
    addGroup(shape, group, layers);
    knownLayers += layers;
  }
  if (knownLayers != shape.layers) {
    config.fail("its compress_ratios has an unknown ratio");
  }
  shape.mtpAttention = {.kind = LayerKind::Compressed, .layers = 1};
}

}  // namespace

void readAttention(ConfigReader& config, ModelShape& shape) {
  // `attn_type_list` has a number for each layer.
  const auto isFullAttention = [](const Node& type) { return type.integer() == 1; };
  if (!std::ranges::all_of(config["attn_type_list"], isFullAttention)) {
    config.fail("its attn_type_list has an unknown kind of attention");
  }

  shape.heads = config.require({"num_attention_heads"});
  if (config["compress_ratios"].present()) {
    readCompressedAttention(config, shape);
    return;
  }

  shape.kvRank = config.find({"kv_lora_rank"}).value_or(0);
  if (shape.kvRank > 0) {
    readMla(config, shape);
  } else {
    readGqa(config, shape);
  }
}

}  // namespace moeconf
