#include "sizing/cache.hpp"

#include <cmath>

#include "sizing/cache_entry.hpp"

namespace moeconf {
namespace {

/// The tokens in one block of one device, unless linear attention needs more.
constexpr double kBlockTokens = 128;

Int wholeCount(double count) {
  // This many can still be multiplied by any dp without overflow.
  constexpr double kLargestCount = real(Int{1} << 44U);
  return static_cast<Int>(std::clamp(count, 0.0, kLargestCount));
}

/// Each stage is taken to have the same mix of layers.
double layersInStage(const Instance& instance, const Stage& stage, const LayerGroup& group) {
  return real(group.layers) * real(stage.layers) / real(instance.shape.layers);
}

double mtpLayersInStage(const Stage& stage) {
  return stage.hasMtpLayer ? 1 : 0;
}

}  // namespace

CacheLayout::CacheLayout(const Instance& instance, const Stage& stage)
    : stepTokens_(instance.stepTokens),
      decodeTokens_(std::min(instance.decodeTokens(), stepTokens_)) {
  if (instance.shape.attention == Attention::Compressed) {
    addCompressedLayers(instance, stage);
  } else if (instance.shape.linear) {
    addHybridLayers(instance, stage);
  } else {
    addPagedLayers(instance, stage);
  }
}

/// Each layer has blocks of its own. All devices that share a request's cache take a block at once.
void CacheLayout::addPagedLayers(const Instance& instance, const Stage& stage) {
  const std::optional<SparseCache>& sparse = instance.tuning.sparseCache;
  const double indexerCopies = sparse && sparse->indexerIsWhole ? real(instance.sp) : 1;
  const auto layerBlockBytes = [&](const LayerGroup& group) {
    const CacheEntry entry = cacheEntry(instance, group);
    return kBlockTokens * (entry.attentionBytes + indexerCopies * entry.indexerBytes);
  };

  const double blockTokens = kBlockTokens * real(instance.cacheDevices());
  double keptBytes = mtpLayersInStage(stage) * layerBlockBytes(instance.shape.mtpAttention);
  for (const LayerGroup& group : instance.shape.groups) {
    const double bytes = layersInStage(instance, stage, group) * layerBlockBytes(group);
    if (group.kind == LayerKind::SlidingWindow) {
      add({.blockBytes = bytes, .blockTokens = blockTokens, .window = instance.shape.window});
    } else {
      keptBytes += bytes;
    }
  }
  add({.blockBytes = keptBytes, .blockTokens = blockTokens});
}

/// A block has one page for each layer of full attention. A page holds either keys and values, or
/// one layer's state, which is as large as the keys (the engine's patch_mamba_config.py).
void CacheLayout::addHybridLayers(const Instance& instance, const Stage& stage) {
  double fullLayers = mtpLayersInStage(stage);
  double linearLayers = 0;
  for (const LayerGroup& group : instance.shape.groups) {
    double& layers = group.kind == LayerKind::GatedDelta ? linearLayers : fullLayers;
    layers += layersInStage(instance, stage, group);
  }

  const LinearState state = linearState(instance);
  const double entryBytes = cacheEntry(instance, instance.shape.mtpAttention).bytes();
  const double keyBytes = entryBytes / 2;
  const double pageTokens =
      kBlockTokens * std::ceil(state.recurrentBytes / (kBlockTokens * keyBytes));
  const double blockBytes = fullLayers * (pageTokens * entryBytes + state.convolutionBytes);
  add({.blockBytes = blockBytes, .blockTokens = pageTokens * real(instance.cacheDevices())});

  // Each draft token needs a state of its own, because it may be rejected.
  const double blocksPerState = std::ceil(linearLayers / fullLayers);
  stateBytes_ = blocksPerState * real(instance.decodeTokens()) * blockBytes;
}

/// All caches take blocks of one size from one pool (the engine's patch_kv_cache_utils.py and
/// get_dsv4_block_sizes). A block has a slot for each layer of the largest group.
void CacheLayout::addCompressedLayers(const Instance& instance, const Stage& stage) {
  const ModelShape& shape = instance.shape;

  double slots = 0;
  for (const LayerGroup& group : shape.groups) {
    slots = std::max(slots, std::ceil(layersInStage(instance, stage, group)));
  }
  slots += mtpLayersInStage(stage);

  const LayerGroup largest{.kind = LayerKind::Compressed, .hasIndexer = true};
  const double blockBytes = slots * kBlockTokens * cacheEntry(instance, largest).bytes();
  const double entriesPerBlock = kBlockTokens * real(instance.cacheDevices());
  add({.blockBytes = blockBytes, .blockTokens = entriesPerBlock * real(kLightCompression)});
  add({.blockBytes = blockBytes, .blockTokens = entriesPerBlock * real(kHeavyCompression)});

  // Every layer has a window, and there are about twice as many layers as slots.
  add({.blockBytes = 2 * blockBytes, .blockTokens = kBlockTokens, .window = shape.window});

  // A compressor keeps a large state for each token that is not yet in an entry. At the light rate,
  // an entry overlaps the one before it.
  constexpr double kLightStatesPerBlock = 8;
  constexpr double kHeavyStatesPerBlock = 32;
  add({.blockBytes = blockBytes,
       .blockTokens = kLightStatesPerBlock,
       .window = 2 * kLightCompression});
  add({.blockBytes = blockBytes, .blockTokens = kHeavyStatesPerBlock, .window = kHeavyCompression});
}

double CacheLayout::bytesPerToken() const {
  double bytes = 0;
  for (const Part& part : parts()) {
    if (part.window == 0) {
      bytes += part.blockBytes / part.blockTokens;
    }
  }
  return bytes;
}

double CacheLayout::fixedBytesWith(Int tokens, Int newTokens) const {
  double bytes = stateBytes_;
  for (const Part& part : parts()) {
    if (part.window > 0) {
      // A window need not start where a block does, so it takes one more.
      const Int heldTokens = std::min(part.window - 1 + newTokens, tokens);
      bytes += (std::ceil(real(heldTokens) / part.blockTokens) + 1) * part.blockBytes;
    }
  }
  return bytes;
}

double CacheLayout::bytesWith(Int tokens, Int newTokens) const {
  double bytes = fixedBytesWith(tokens, newTokens);
  for (const Part& part : parts()) {
    if (part.window == 0) {
      bytes += std::ceil(real(tokens) / part.blockTokens) * part.blockBytes;
    }
  }
  return bytes;
}

Int CacheLayout::requestsWithin(double budgetBytes, Int tokens) const {
  // The requests of a step share its tokens, so only one needs room for all of them.
  const double spareBytes = budgetBytes - requestBytes(tokens);
  return spareBytes < 0 ? 0 : 1 + wholeCount(spareBytes / decodingBytes(tokens));
}

Int CacheLayout::longestRequest(double budgetBytes) const {
  if (partCount_ == 1) {
    const Part& part = parts_.front();
    return wholeCount(std::floor((budgetBytes - stateBytes_) / part.blockBytes) * part.blockTokens);
  }

  // A model whose layers all have a window has no bytes a token.
  const Int tooLong = 1 + wholeCount(budgetBytes / std::max(bytesPerToken(), 1.0));
  return lastPassing(0, tooLong, [&](Int tokens) { return requestBytes(tokens) <= budgetBytes; });
}

}  // namespace moeconf
