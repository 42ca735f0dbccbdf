#include "sizing/attention_weights.hpp"

namespace moeconf {
namespace {

/// The devices over which a projection is stored, where that is not tp. Split by layers, a device
/// holds as much as if it were split by heads.
std::optional<Int> degreeOf(const Instance& instance, ProjectionSplit TokenSplit::*projection) {
  const std::optional<TokenSplit>& split = instance.tuning.tokenSplit;
  const bool isWhole = split && (*split).*projection == ProjectionSplit::Whole;
  return isWhole ? std::optional<Int>(1) : std::nullopt;
}

/// `o_proj`.
Tensors outputProjection(const Instance& instance, Int valueSize) {
  const ModelShape& shape = instance.shape;
  const double parameters = real(shape.hidden) * real(shape.heads) * real(valueSize);

  std::optional<Int> degree = instance.tuning.outputProjectionTp;
  if (!degree) {
    degree = degreeOf(instance, &TokenSplit::output);
  }
  return splitOverTp(inModelTypeUnlessHybrid(instance, parameters), instance.tp, degree);
}

/// The width of the vector that queries are made from.
double queryInputWidth(const ModelShape& shape) {
  return real(shape.queryRank.value_or(shape.hidden));
}

/// `q_b_proj`, which makes the queries of MLA and of compressed attention.
Tensors queryUpProjection(const Instance& instance, Int querySize) {
  const ModelShape& shape = instance.shape;
  const double parameters = queryInputWidth(shape) * real(shape.heads) * real(querySize);
  return splitOverTp(inModelType(instance, parameters), instance.tp,
                     degreeOf(instance, &TokenSplit::query));
}

double indexerQueryParameters(const ModelShape& shape) {
  return queryInputWidth(shape) * real(shape.indexHeads * shape.indexSize);
}

// GQA.

Tensors gqaTensors(const Instance& instance, const LayerGroup& group) {
  const ModelShape& shape = instance.shape;
  const double headParameters = real(shape.hidden) * real(group.headSize);

  const Tensors query = inModelType(instance, headParameters * real(shape.heads));
  const Tensors gate = shape.gatesOutput ? query : Tensors();
  const Tensors key = inModelType(instance, headParameters * real(group.kvHeads));
  const Tensors value = group.sharesKeyAndValue ? Tensors() : key;

  // A KV head is never split: a larger tp copies it.
  const Int kvDevices = std::min(instance.tp, group.kvHeads);
  return splitOver(query + gate, instance.tp) + splitOver(key + value, kvDevices) +
         outputProjection(instance, group.headSize);
}

/// Its heads share one key.
Tensors blockIndexerTensors(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const Tensors queries = inBf16(indexerQueryParameters(shape));
  const Tensors key = inBf16(real(shape.hidden) * real(shape.indexSize));
  return splitOver(queries, std::min(instance.tp, shape.indexHeads)) + key;
}

Tensors gatedDeltaTensors(const Instance& instance) {
  const LinearAttention& linear = *instance.shape.linear;
  const double hidden = real(instance.shape.hidden);
  const double values = real(linear.valueHeads * linear.valueSize);

  // Beside queries, keys and values, it makes an output gate, and two rates for each head.
  const double inputs = hidden * (real(linear.channels()) + values + 2 * real(linear.valueHeads));
  const double convolution = real(linear.convolutionWidth) * real(linear.channels());
  const double output = values * hidden;
  return splitOver(inBf16(inputs + convolution + output), instance.tp);
}

// MLA.

/// Every device holds them whole.
Tensors downProjections(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double compressedWidth = real(shape.queryRank.value_or(0) + shape.kvRank + shape.ropeSize);
  return inModelType(instance, real(shape.hidden) * compressedWidth);
}

Tensors mlaInputTensors(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  return downProjections(instance) + queryUpProjection(instance, shape.nopeSize + shape.ropeSize);
}

/// `kv_b_proj`, which expands the cached latent vector to keys and values. No recipe quantizes it.
Tensors kvUpProjection(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double keyAndValueSize = real(shape.nopeSize + shape.valueSize);
  const double parameters = real(shape.kvRank) * real(shape.heads) * keyAndValueSize;

  const Int degree = instance.tuning.tokenSplit ? 1 : instance.tp;
  return splitOverTp(inBf16(parameters), instance.tp, degree);
}

/// Every device holds it whole.
Tensors mlaIndexerTensors(const ModelShape& shape) {
  const double keysAndHeadWeights = real(shape.hidden) * real(shape.indexSize + shape.indexHeads);
  return inBf16(indexerQueryParameters(shape) + keysAndHeadWeights);
}

Tensors mlaTensors(const Instance& instance, const LayerGroup& group) {
  const Tensors indexer = group.hasIndexer ? mlaIndexerTensors(instance.shape) : Tensors();
  return mlaInputTensors(instance) + kvUpProjection(instance) +
         outputProjection(instance, instance.shape.valueSize) + indexer;
}

// Compressed attention. The types are those of msModelSlim's recipe for DeepSeek-V4-Flash.

/// It makes entries of `size` values with a value and a gate matrix.
Tensors compressorTensors(const ModelShape& shape, const LayerGroup& group, Int size) {
  if (group.compression == 0) {
    return {};
  }

  // At the light rate, each token goes into two overlapping entries.
  const double overlap = group.compression == kLightCompression ? 2 : 1;
  const Tensors values = inBf16(overlap * real(shape.hidden) * real(size));
  const Tensors gate = values;
  return values + gate;
}

Tensors compressedIndexerTensors(const Instance& instance, const LayerGroup& group) {
  const ModelShape& shape = instance.shape;
  const Tensors headWeights = inBf16(real(shape.hidden) * real(shape.indexHeads));
  return inModelType(instance, indexerQueryParameters(shape)) + headWeights +
         compressorTensors(shape, group, shape.indexSize);
}

/// They mix the residual streams, once around the attention and once around the MLP.
Tensors hyperConnectionTensors(const ModelShape& shape) {
  constexpr double kMixesPerLayer = 2;

  // Each stream has a weight into the block, one out of it, and one to each stream.
  const double streams = real(shape.residualStreams);
  const double parameters = kMixesPerLayer * streams * (2 + streams) * streams * real(shape.hidden);
  return {.bytes = parameters * kFp32Bytes, .bf16Multiplications = parameters};
}

Tensors compressedTensors(const Instance& instance, const LayerGroup& group) {
  const ModelShape& shape = instance.shape;
  const double hidden = real(shape.hidden);

  const Tensors down =
      inModelType(instance, hidden * (queryInputWidth(shape) + real(shape.headSize)));
  const Tensors indexer = group.hasIndexer ? compressedIndexerTensors(instance, group) : Tensors();
  const Tensors whole = down + compressorTensors(shape, group, shape.headSize) + indexer +
                        hyperConnectionTensors(shape);

  const double outputDown = real(shape.heads * shape.headSize) * real(shape.outputRank);
  const double outputUp = real(shape.outputGroups * shape.outputRank) * hidden;
  const Tensors output =
      splitOverTp(inBf16(outputDown + outputUp), instance.tp, instance.tuning.outputProjectionTp);
  return whole + queryUpProjection(instance, shape.headSize) + output;
}

}  // namespace

Tensors attentionTensors(const Instance& instance, const LayerGroup& group) {
  switch (group.kind) {
    case LayerKind::Gqa:
    case LayerKind::SlidingWindow:
      return gqaTensors(instance, group);
    case LayerKind::BlockSparse:
      return gqaTensors(instance, group) + blockIndexerTensors(instance);
    case LayerKind::GatedDelta:
      return gatedDeltaTensors(instance);
    case LayerKind::Mla:
    case LayerKind::SparseMla:
      return mlaTensors(instance, group);
    case LayerKind::Compressed:
      return compressedTensors(instance, group);
  }
  return {};
}

double copiedAttentionBytes(const Instance& instance) {
  if (instance.shape.attention == Attention::Mla && instance.runtime.copiesKvProjection) {
    return kvUpProjection(instance).bytes;
  }

  // The fused operator takes only this format.
  const bool isW8A8 =
      instance.quantization == Quantization::W8A8 || instance.quantization == Quantization::W8A8C8;
  return instance.tuning.copiesMlaInputs && isW8A8 ? mlaInputTensors(instance).bytes : 0;
}

}  // namespace moeconf
