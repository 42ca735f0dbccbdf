#include "sizing/cache_entry.hpp"

namespace moeconf {
namespace {

double cacheValueBytes(bool isInt8) {
  return isInt8 ? kInt8Bytes : kBf16Bytes;
}

double indexerKeyBytes(const ModelShape& shape, bool isInt8) {
  const double scaleBytes = isInt8 ? kBf16Bytes : 0;
  return cacheValueBytes(isInt8) * real(shape.indexSize) + scaleBytes;
}

CacheEntry gqaEntry(const Instance& instance, const LayerGroup& group) {
  const Int headsPerDevice = divideRoundingUp(group.kvHeads, instance.tp);
  const double keyBytes =
      cacheValueBytes(instance.int8Cache) * real(group.headSize * headsPerDevice);
  const double valueBytes = keyBytes;
  return {.attentionBytes = keyBytes + valueBytes,
          .indexerBytes = group.hasIndexer ? indexerKeyBytes(instance.shape, false) : 0};
}

/// All heads share one latent vector, so tp does not divide it. Only that vector is quantized.
double latentBytes(const ModelShape& shape, bool isInt8) {
  return cacheValueBytes(isInt8) * real(shape.kvRank) + kBf16Bytes * real(shape.ropeSize);
}

CacheEntry sparseMlaEntry(const Instance& instance, const LayerGroup& group) {
  // The packed INT8 form has a scale for each tile of the latent vector.
  constexpr double kTileValues = 128;

  const ModelShape& shape = instance.shape;
  const std::optional<SparseCache>& cache = instance.tuning.sparseCache;
  if (!cache) {
    return {.attentionBytes = latentBytes(shape, instance.int8Cache),
            .indexerBytes = group.hasIndexer ? indexerKeyBytes(shape, false) : 0};
  }

  const double scaleBytes = cache->int8Latent ? kFp32Bytes * real(shape.kvRank) / kTileValues : 0;
  const bool cachesIndexer = group.hasIndexer || cache->coversSharedIndexers;
  return {.attentionBytes = latentBytes(shape, cache->int8Latent) + scaleBytes,
          .indexerBytes = cachesIndexer ? indexerKeyBytes(shape, cache->int8Indexer) : 0};
}

/// One vector is both key and value. The indexer's cache is always INT8.
CacheEntry compressedEntry(const ModelShape& shape, const LayerGroup& group) {
  return {.attentionBytes = kBf16Bytes * real(shape.headSize),
          .indexerBytes = group.hasIndexer ? indexerKeyBytes(shape, true) : 0};
}

}  // namespace

CacheEntry cacheEntry(const Instance& instance, const LayerGroup& group) {
  switch (group.kind) {
    case LayerKind::Gqa:
    case LayerKind::SlidingWindow:
    case LayerKind::BlockSparse:
      return gqaEntry(instance, group);
    case LayerKind::GatedDelta:
      return {};
    case LayerKind::Mla:
      return {.attentionBytes = latentBytes(instance.shape, instance.int8Cache)};
    case LayerKind::SparseMla:
      return sparseMlaEntry(instance, group);
    case LayerKind::Compressed:
      return compressedEntry(instance.shape, group);
  }
  return {};
}

LinearState linearState(const Instance& instance) {
  const LinearAttention& linear = *instance.shape.linear;
  const bool isFp32 = instance.tuning.hasFp32State.value_or(linear.hasFp32State);
  const double values = real(linear.valueHeads) * real(linear.keySize * linear.valueSize);

  // The convolution keeps the inputs before this token, and those of the draft tokens.
  const double keptTokens = real(linear.convolutionWidth - 1 + instance.draftTokens);
  return {
      .recurrentBytes = (isFp32 ? kFp32Bytes : kBf16Bytes) * values / real(instance.tp),
      .convolutionBytes = kBf16Bytes * keptTokens * real(linear.channels()) / real(instance.tp)};
}

}  // namespace moeconf
