#include "sizing/weights.hpp"

#include <cmath>

#include "sizing/attention_weights.hpp"

namespace moeconf {
namespace {

Tensors meanAttentionTensors(const Instance& instance) {
  Tensors mean;
  for (const LayerGroup& group : instance.shape.groups) {
    const double share = real(group.layers) / real(instance.shape.layers);
    mean = mean + share * attentionTensors(instance, group);
  }
  return mean;
}

// MLPs and experts.

double mlpParameters(const ModelShape& shape, Int width) {
  return kMlpMatrices * real(shape.hidden) * real(width);
}

Tensors denseMlpTensors(const Instance& instance) {
  const double parameters = mlpParameters(instance.shape, instance.shape.denseWidth);
  return splitOverTp(inModelType(instance, parameters), instance.tp, instance.tuning.denseTp);
}

/// The router and the shared experts. In a model without experts, this is the dense MLP.
Tensors expertMlpTensors(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  if (!shape.isMoe()) {
    return denseMlpTensors(instance);
  }

  const Tensors router = inBf16(real(shape.hidden) * real(shape.experts));
  const Tensors shared = inModelTypeUnlessHybrid(
      instance, mlpParameters(shape, shape.sharedExperts * shape.expertWidth));
  return router + splitOverTp(shared, instance.tp, instance.tuning.sharedExpertTp);
}

struct ExpertFormat {
  double bytesPerParameter = 0;
  /// For the scales of each output channel.
  double bytesPerChannel = 0;
};

/// The MTP layer's experts are never INT4.
ExpertFormat mtpExpertFormat(const Instance& instance) {
  if (!instance.quantized()) {
    return {.bytesPerParameter = kBf16Bytes};
  }
  return {.bytesPerParameter = kInt8Bytes, .bytesPerChannel = kFp32Bytes};
}

ExpertFormat expertFormat(const Instance& instance) {
  // W4A8 keeps a scale, an offset and a bias.
  constexpr double kValuesPerChannel = 3;
  // Kimi's own weights have a scale for each group of this many parameters.
  constexpr double kScaleGroup = 32;

  switch (instance.quantization) {
    case Quantization::W4A8:
    case Quantization::W4A8C8:
      return {.bytesPerParameter = kInt4Bytes, .bytesPerChannel = kValuesPerChannel * kFp32Bytes};
    case Quantization::W4A16:
      return {.bytesPerParameter = kInt4Bytes + kBf16Bytes / kScaleGroup};
    default:
      return mtpExpertFormat(instance);
  }
}

/// The routed experts of one layer.
double routedExpertBytes(const Instance& instance, const ExpertFormat& format) {
  const ModelShape& shape = instance.shape;
  if (!shape.isMoe()) {
    return 0;
  }

  const double hidden = real(shape.hidden);
  const double width = real(shape.expertWidth) / real(instance.moeTp);
  const double matrixBytes = kMlpMatrices * hidden * width * format.bytesPerParameter;

  // These are the output channels of its gate, up and down matrices.
  const double scaleBytes = (width + width + hidden) * format.bytesPerChannel;

  const Int redundantExperts = std::max<Int>(instance.tuning.redundantExperts, 0);
  const double experts = real(shape.experts) + real(redundantExperts);
  const double expertsPerDevice = std::ceil(experts / real(instance.moeEp));
  return expertsPerDevice * (matrixBytes + scaleBytes);
}

// What takes memory, but adds no time to a step.

/// No recipe quantizes a tower.
double visionTowerBytes(const Instance& instance) {
  constexpr double kAttentionMatrices = 4;
  constexpr double kVisionMlpMatrices = 2;
  constexpr double kPatchesPerToken = 4;

  const std::optional<VisionTower>& tower = instance.shape.vision;
  const VisionWeights placement = instance.tuning.visionWeights;
  if (!tower || placement == VisionWeights::NotLoaded) {
    return 0;
  }

  const double width = real(tower->width);
  const double layer =
      width * (kAttentionMatrices * width + kVisionMlpMatrices * real(tower->mlpWidth));
  const double mergedWidth = kPatchesPerToken * width;
  const double merger = mergedWidth * (mergedWidth + real(instance.shape.hidden));

  const double bytes = kBf16Bytes * (real(tower->layers) * layer + real(tower->mergers) * merger);
  return placement == VisionWeights::Whole ? bytes : bytes / real(instance.tp);
}

/// The tables and buffers that a model with compressed attention allocates with its weights.
double persistentBufferBytes(const Instance& instance) {
  // Cosines and sines, for the window and for the compressed entries.
  constexpr double kRopeTables = 4;

  const ModelShape& shape = instance.shape;
  if (shape.attention != Attention::Compressed) {
    return 0;
  }

  const double positions = real(shape.longestContext.value_or(instance.requestTokens));
  const double ropeBytes = kRopeTables * positions * real(shape.ropeSize) * kFp32Bytes;

  // For each token of a step: the streams that the MTP layer reads, and what the indexer picked.
  const double streamBytes = kBf16Bytes * real(shape.residualStreams * shape.hidden);
  const double indexBytes = kFp32Bytes * real(shape.indexTopK);
  return ropeBytes + real(instance.stepTokens) * (streamBytes + indexBytes);
}

/// The MTP module's own embedding and head, where the runtime does not drop them.
double mtpVocabularyBytes(const Instance& instance, const Weights& weights) {
  if (!instance.tuning.mtpLoadsVocabulary) {
    return 0;
  }

  // The head is dropped only if it equals the model's. Logs of models with an indexer show it.
  const Attention attention = instance.shape.attention;
  const bool keepsHead = attention == Attention::SparseMla || attention == Attention::Compressed;
  const bool keepsEmbedding = attention == Attention::Compressed || instance.pp > 1;
  return (keepsHead ? weights.head.bytes : 0) + (keepsEmbedding ? weights.embedding.bytes : 0);
}

// Pipeline stages.

/// The stage that has the layers from `first` up to, but not including, `end`.
Stage stageOf(const Instance& instance, const Weights& weights, Int first, Int end) {
  const ModelShape& shape = instance.shape;
  const bool isFirstStage = first == 0;
  const bool isLastStage = end == shape.layers;
  const double copiedBytes = copiedAttentionBytes(instance);

  const Int layers = end - first;
  const Int denseLayers = std::clamp(shape.denseLayers, first, end) - first;
  const double denseBytes = real(denseLayers) * weights.denseLayer.bytes;
  const double expertBytes =
      real(layers - denseLayers) * (weights.expertLayer.bytes + weights.routedExpertBytes);
  double bytes =
      denseBytes + expertBytes + real(layers) * copiedBytes + persistentBufferBytes(instance);

  if (isFirstStage) {
    bytes += weights.embedding.bytes + visionTowerBytes(instance);
  }

  const bool headReusesEmbedding = isFirstStage && shape.tiedEmbedding;
  if (isLastStage && !headReusesEmbedding) {
    bytes += weights.head.bytes;
  }

  const bool hasMtpLayer = isLastStage && instance.usesMtpLayer;
  if (hasMtpLayer) {
    bytes += weights.mtpLayer.bytes + weights.mtpRoutedExpertBytes + copiedBytes +
             mtpVocabularyBytes(instance, weights);
  }
  return {.weightBytes = bytes, .layers = layers, .hasMtpLayer = hasMtpLayer};
}

}  // namespace

Weights weightsOf(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const Tuning& tuning = instance.tuning;
  const double hidden = real(shape.hidden);

  const Tensors vocabularyMatrix = inBf16(real(shape.vocabulary) * hidden);
  const Tensors attention = meanAttentionTensors(instance);
  const Tensors expertMlp = expertMlpTensors(instance);

  // The MTP layer's input is a hidden state joined to the next token's embedding.
  const Tensors mtpProjection = inBf16((hidden + hidden) * hidden);

  return {.embedding = splitOverTp(vocabularyMatrix, instance.tp, tuning.embeddingTp),
          .head = splitOverTp(vocabularyMatrix, instance.tp, tuning.headTp),
          .denseLayer = attention + denseMlpTensors(instance),
          .expertLayer = attention + expertMlp,
          .routedExpertBytes = routedExpertBytes(instance, expertFormat(instance)),
          .mtpLayer = mtpProjection + attentionTensors(instance, shape.mtpAttention) + expertMlp,
          .mtpRoutedExpertBytes = routedExpertBytes(instance, mtpExpertFormat(instance))};
}

Stage heaviestStage(const Instance& instance, const Weights& weights) {
  const Int layers = instance.shape.layers;
  const Int stages = std::min(instance.pp, layers);

  const Int lastStageStart = layers - layers / stages;
  const Stage last = stageOf(instance, weights, lastStageStart, layers);
  if (stages == 1) {
    return last;
  }

  // If the layers do not divide evenly, the stage before the last is the first to get one more.
  const Int previousStageStart = lastStageStart - divideRoundingUp(layers, stages);
  const Stage previous = stageOf(instance, weights, previousStageStart, lastStageStart);
  return previous.weightBytes > last.weightBytes ? previous : last;
}

}  // namespace moeconf
