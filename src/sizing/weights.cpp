#include "sizing/weights.hpp"

#include <cmath>

namespace moeconf {
namespace {

Tensors operator+(const Tensors& a, const Tensors& b) {
  return {a.bytes + b.bytes, a.bf16Work + b.bf16Work, a.int8Work + b.int8Work};
}

Tensors inBf16(double parameters) {
  return {parameters * kBf16Bytes, parameters, 0};
}

Tensors inModelType(const Instance& instance, double parameters) {
  return instance.quantized() ? Tensors{parameters, 0, parameters} : inBf16(parameters);
}

/// A local degree changes what a device stores but not its work, since it then serves that many
/// more tokens.
Tensors divided(const Tensors& whole, Int degree, Int localDegree = 0) {
  return {whole.bytes / real(localDegree > 0 ? localDegree : degree), whole.bf16Work / real(degree),
          whole.int8Work / real(degree)};
}

/// `kv_b_proj`, which no recipe quantizes.
Tensors cacheExpansion(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  return divided(
      inBf16(real(shape.kvRank) * real(shape.heads) * real(shape.nopeSize + shape.valueSize)),
      instance.tp);
}

Tensors attention(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double hidden = real(shape.hidden);
  const double heads = real(shape.heads);
  const bool gqa = shape.attention == Attention::Gqa;
  const Tensors ofHeads =
      inModelType(instance, hidden * heads * real(gqa ? shape.headSize : shape.valueSize));
  const Tensors output = divided(ofHeads, instance.tp, instance.tuning.outputProjectionTp);
  if (gqa) {
    const Tensors keyAndValue =
        inModelType(instance, 2 * hidden * real(shape.kvHeads * shape.headSize));
    return divided(ofHeads, instance.tp) +
           divided(keyAndValue, std::min(instance.tp, shape.kvHeads)) + output;
  }
  const double queryWidth = shape.queryRank > 0 ? real(shape.queryRank) : hidden;
  const Tensors down =
      inModelType(instance, hidden * real(shape.queryRank + shape.kvRank + shape.ropeSize));
  const Tensors query =
      inModelType(instance, queryWidth * heads * real(shape.nopeSize + shape.ropeSize));
  const Tensors indexer = inBf16(queryWidth * real(shape.indexHeads * shape.indexSize) +
                                 hidden * real(shape.indexSize + shape.indexHeads));
  return down + divided(query, instance.tp) + cacheExpansion(instance) + output + indexer;
}

double routedExpertBytes(const Instance& instance, double bytesPerParameter) {
  constexpr double kScaleBytes = 4;
  const ModelShape& shape = instance.shape;
  if (!shape.isMoe()) {
    return 0;
  }
  const double width = real(shape.expertWidth) / real(instance.moeTp);
  const double hidden = real(shape.hidden);
  const double scales = instance.quantized() ? kScaleBytes * (2 * width + hidden) : 0;
  const double experts =
      real(shape.experts) + real(std::max<Int>(instance.tuning.redundantExperts, 0));
  return std::ceil(experts / real(instance.moeEp)) *
         (kMlpMatrices * hidden * width * bytesPerParameter + scales);
}

/// Layers from `first` up to `end`, with what stands before or after them in the model.
Stage stageOf(const Instance& instance, const Weights& weights, Int first, Int end) {
  const ModelShape& shape = instance.shape;
  const Int dense = std::clamp(shape.denseLayers, first, end) - first;
  Stage stage{
      real(dense) * weights.denseLayer.bytes +
          real(end - first - dense) * (weights.expertLayer.bytes + weights.routedExpertBytes),
      end - first};
  if (first == 0) {
    stage.weightBytes += weights.embedding.bytes;
  }
  if (end == shape.layers && !(first == 0 && shape.tiedEmbedding)) {
    stage.weightBytes += weights.head.bytes;
  }
  if (end == shape.layers && instance.mtpLayer) {
    stage.weightBytes +=
        weights.mtpProjection.bytes + weights.expertLayer.bytes + weights.mtpRoutedExpertBytes;
    ++stage.layers;
  }
  stage.weightBytes += real(stage.layers) * weights.spareBytes;
  return stage;
}

}  // namespace

Weights weightsOf(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const Tuning& tuning = instance.tuning;
  const double hidden = real(shape.hidden);
  const auto mlp = [&](Int width, Int localDegree) {
    return divided(inModelType(instance, kMlpMatrices * hidden * real(width)), instance.tp,
                   localDegree);
  };
  const Tensors vocabulary = inBf16(real(shape.vocabulary) * hidden);
  const Tensors ofAttention = attention(instance);
  const Tensors denseLayer = ofAttention + mlp(shape.denseWidth, tuning.denseTp);
  const Tensors expertLayer = ofAttention + inBf16(hidden * real(shape.experts)) +
                              mlp(shape.sharedExperts * shape.expertWidth, tuning.sharedExpertTp);
  const double parameterBytes = inModelType(instance, 1).bytes;
  const bool fourBits =
      holds(std::array{Quantization::W4A8, Quantization::W4A8C8}, instance.quantization);
  const bool keepsCopy = instance.runtime.copiesKvProjection && shape.attention == Attention::Mla;
  return {.embedding = divided(vocabulary, instance.tp, tuning.embeddingTp),
          .head = divided(vocabulary, instance.tp, tuning.headTp),
          .denseLayer = denseLayer,
          .expertLayer = shape.isMoe() ? expertLayer : denseLayer,
          .routedExpertBytes =
              routedExpertBytes(instance, fourBits ? parameterBytes / 2 : parameterBytes),
          .mtpProjection = inBf16(2 * hidden * hidden),
          .mtpRoutedExpertBytes = routedExpertBytes(instance, parameterBytes),
          .spareBytes = keepsCopy ? cacheExpansion(instance).bytes : 0};
}

Stage heaviestStage(const Instance& instance) {
  const Weights weights = weightsOf(instance);
  const Int layers = instance.shape.layers;
  const Int stages = std::min(instance.pp, layers);
  const Int lastStart = layers - layers / stages;
  const Stage last = stageOf(instance, weights, lastStart, layers);
  if (stages == 1) {
    return last;
  }
  // Layers that are left over go to the stages before the last, starting with its neighbour.
  const Stage before =
      stageOf(instance, weights, lastStart - divideRoundingUp(layers, stages), lastStart);
  return before.weightBytes > last.weightBytes ? before : last;
}

}  // namespace moeconf
