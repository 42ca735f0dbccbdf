#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

/// The kind of attention by which an engine chooses its code for a model.
enum class Attention {
  /// Also if only some layers have it, and the others have a window, an indexer or a state.
  Gqa,
  Mla,
  /// MLA with an indexer (DeepSeek-V3.2, GLM-5), also called SFA.
  SparseMla,
  /// DeepSeek-V4's.
  Compressed,
};

/// The attention of one layer.
enum class LayerKind {
  Gqa,
  /// GQA over the latest tokens only.
  SlidingWindow,
  /// GQA over the blocks that an indexer picks (MiniMax-M3).
  BlockSparse,
  /// Linear attention, which keeps a state of fixed size in place of a KV cache.
  GatedDelta,
  Mla,
  /// MLA over the tokens that an indexer picks: its own, or an earlier layer's.
  SparseMla,
  /// One KV head over a short window, and over a compressed form of all earlier tokens.
  Compressed,
};

/// The layers of a model that have the same attention. They need not be next to each other.
struct LayerGroup {
  LayerKind kind = LayerKind::Gqa;
  Int layers = 0;

  // For the kinds of GQA.
  Int kvHeads = 0;
  Int headSize = 0;
  /// One projection makes both the keys and the values.
  bool sharesKeyAndValue = false;

  /// Each layer has an indexer of its own.
  bool hasIndexer = false;
  /// The tokens that become one entry of a compressed cache. It is 0 without such a cache.
  Int compression = 0;

  bool operator==(const LayerGroup&) const = default;
};

/// DeepSeek-V4's two rates of compression. Only the light one has an indexer.
inline constexpr Int kLightCompression = 4;
inline constexpr Int kHeavyCompression = 128;

/// The sizes of a gated-delta layer.
struct LinearAttention {
  Int keyHeads = 0;
  Int keySize = 0;
  Int valueHeads = 0;
  Int valueSize = 0;
  Int convolutionWidth = 0;
  bool hasFp32State = false;

  bool operator==(const LinearAttention&) const = default;
  /// The queries, keys and values of one token.
  Int channels() const { return 2 * keyHeads * keySize + valueHeads * valueSize; }
};

/// The image encoder of a multimodal model.
struct VisionTower {
  Int layers = 0;
  Int width = 0;
  Int mlpWidth = 0;
  /// The MLPs that turn its output into tokens of the language model.
  Int mergers = 0;

  bool operator==(const VisionTower&) const = default;
};

/// Models whose engine code differs.
enum class ModelCode { DeepSeek, DeepSeekSparse, Kimi, QwenMoe, Other };

/// Two configs of one model have equal shapes, so a shape holds nothing that a copy may omit.
struct ModelShape {
  ModelCode code = ModelCode::Other;
  Attention attention = Attention::Gqa;
  Int layers = 0;
  /// Together they have all `layers`. None is empty.
  std::vector<LayerGroup> groups;
  /// Leading layers without experts; all of them in a dense model.
  Int denseLayers = 0;
  Int mtpLayers = 0;
  /// The attention of an MTP layer, as a group of one.
  LayerGroup mtpAttention;
  Int hidden = 0;
  Int vocabulary = 0;
  bool tiedEmbedding = false;
  Int heads = 0;

  // GQA and compressed attention, as the engine's checks read them. A group may have other sizes.
  Int kvHeads = 0;
  Int headSize = 0;
  /// The query projection also makes a gate for the output.
  bool gatesOutput = false;
  /// The tokens that a layer with a window attends to.
  Int window = 0;

  // MLA, and in part compressed attention. Without a query rank, the query projection is plain.
  std::optional<Int> queryRank;
  Int kvRank = 0;
  Int nopeSize = 0;
  Int ropeSize = 0;
  Int valueSize = 0;

  // The indexer.
  Int indexHeads = 0;
  Int indexSize = 0;
  /// The cache entries that it picks for a token.
  Int indexTopK = 0;

  // Compressed attention only. Its output projection has a low rank for each group of heads.
  Int outputGroups = 0;
  Int outputRank = 0;
  /// The copies of the hidden state that hyper-connections carry from layer to layer.
  Int residualStreams = 0;

  std::optional<LinearAttention> linear;
  std::optional<VisionTower> vision;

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

}  // namespace moeconf
