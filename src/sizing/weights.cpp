#include "sizing/weights.hpp"

#include <cmath>

namespace moeconf {
namespace {

Tensors operator+(const Tensors& a, const Tensors& b) {
  return {.bytes = a.bytes + b.bytes,
          .bf16Multiplications = a.bf16Multiplications + b.bf16Multiplications,
          .int8Multiplications = a.int8Multiplications + b.int8Multiplications};
}

Tensors inBf16(double parameters) {
  return {.bytes = parameters * kBf16Bytes, .bf16Multiplications = parameters};
}

/// In a quantized model, these tensors are INT8. W4A8 makes only the routed experts smaller.
Tensors inModelType(const Instance& instance, double parameters) {
  if (!instance.quantized()) {
    return inBf16(parameters);
  }
  return {.bytes = parameters * kInt8Bytes, .int8Multiplications = parameters};
}

Tensors splitOver(const Tensors& whole, Int devices) {
  return {.bytes = whole.bytes / real(devices),
          .bf16Multiplications = whole.bf16Multiplications / real(devices),
          .int8Multiplications = whole.int8Multiplications / real(devices)};
}

/// `localDegree` is a field of `Tuning`. If it is set, it changes what a device stores. It does not
/// change the device's work, because the device then serves that many more tokens.
Tensors splitOverTp(const Tensors& whole, Int tp, std::optional<Int> localDegree) {
  Tensors part = splitOver(whole, tp);
  if (localDegree) {
    part.bytes = whole.bytes / real(*localDegree);
  }
  return part;
}

// Attention.

/// `o_proj`.
Tensors outputProjection(const Instance& instance, Int valueSize) {
  const ModelShape& shape = instance.shape;
  const double parameters = real(shape.hidden) * real(shape.heads) * real(valueSize);
  return splitOverTp(inModelType(instance, parameters), instance.tp,
                     instance.tuning.outputProjectionTp);
}

Tensors gqaTensors(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double hidden = real(shape.hidden);

  const Tensors query = inModelType(instance, hidden * real(shape.heads) * real(shape.headSize));
  const Tensors key = inModelType(instance, hidden * real(shape.kvHeads * shape.headSize));
  const Tensors value = key;

  // A KV head is never split: a larger tp copies it.
  const Int kvDevices = std::min(instance.tp, shape.kvHeads);
  return splitOver(query, instance.tp) + splitOver(key + value, kvDevices) +
         outputProjection(instance, shape.headSize);
}

/// `kv_b_proj`, which expands the cached latent vector to keys and values. No recipe quantizes it.
Tensors kvUpProjection(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double keyAndValueSize = real(shape.nopeSize + shape.valueSize);
  const double parameters = real(shape.kvRank) * real(shape.heads) * keyAndValueSize;
  return splitOver(inBf16(parameters), instance.tp);
}

/// The width of the vector that queries are made from.
double queryInputWidth(const ModelShape& shape) {
  return real(shape.queryRank.value_or(shape.hidden));
}

/// Empty for a model without an indexer.
Tensors indexerTensors(const ModelShape& shape) {
  const double queries = queryInputWidth(shape) * real(shape.indexHeads * shape.indexSize);
  const double keysAndHeadWeights = real(shape.hidden) * real(shape.indexSize + shape.indexHeads);
  return inBf16(queries + keysAndHeadWeights);
}

/// Every device holds the whole down projections and the whole indexer.
Tensors mlaTensors(const Instance& instance) {
  const ModelShape& shape = instance.shape;

  const double compressedWidth = real(shape.queryRank.value_or(0) + shape.kvRank + shape.ropeSize);
  const Tensors downProjections = inModelType(instance, real(shape.hidden) * compressedWidth);

  const double querySize = real(shape.nopeSize + shape.ropeSize);
  const Tensors query =
      inModelType(instance, queryInputWidth(shape) * real(shape.heads) * querySize);

  return downProjections + splitOver(query, instance.tp) + kvUpProjection(instance) +
         outputProjection(instance, shape.valueSize) + indexerTensors(shape);
}

Tensors attentionTensors(const Instance& instance) {
  return instance.shape.attention == Attention::Gqa ? gqaTensors(instance) : mlaTensors(instance);
}

// MLPs and experts.

Tensors mlpTensors(const Instance& instance, Int width, std::optional<Int> localDegree) {
  const double parameters = kMlpMatrices * real(instance.shape.hidden) * real(width);
  return splitOverTp(inModelType(instance, parameters), instance.tp, localDegree);
}

Tensors denseLayerTensors(const Instance& instance) {
  return attentionTensors(instance) +
         mlpTensors(instance, instance.shape.denseWidth, instance.tuning.denseTp);
}

/// In a model without experts, this is a dense layer.
Tensors expertLayerTensors(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  if (!shape.isMoe()) {
    return denseLayerTensors(instance);
  }

  const Tensors router = inBf16(real(shape.hidden) * real(shape.experts));
  const Tensors sharedExperts =
      mlpTensors(instance, shape.sharedExperts * shape.expertWidth, instance.tuning.sharedExpertTp);
  return attentionTensors(instance) + router + sharedExperts;
}

/// The MTP layer's experts stay in INT8 in a W4A8 model.
double mtpExpertParameterBytes(const Instance& instance) {
  return instance.quantized() ? kInt8Bytes : kBf16Bytes;
}

double expertParameterBytes(const Instance& instance) {
  const bool hasFourBitExperts =
      instance.quantization == Quantization::W4A8 || instance.quantization == Quantization::W4A8C8;
  return hasFourBitExperts ? kInt4Bytes : mtpExpertParameterBytes(instance);
}

/// The routed experts of one layer.
double routedExpertBytes(const Instance& instance, double bytesPerParameter) {
  const ModelShape& shape = instance.shape;
  if (!shape.isMoe()) {
    return 0;
  }

  const double hidden = real(shape.hidden);
  const double width = real(shape.expertWidth) / real(instance.moeTp);
  const double matrixBytes = kMlpMatrices * hidden * width * bytesPerParameter;

  // A quantized expert has a scale for each output channel of its gate, up and down matrices.
  const double outputChannels = width + width + hidden;
  const double scaleBytes = instance.quantized() ? kFp32Bytes * outputChannels : 0;

  const Int redundantExperts = std::max<Int>(instance.tuning.redundantExperts, 0);
  const double experts = real(shape.experts) + real(redundantExperts);
  const double expertsPerDevice = std::ceil(experts / real(instance.moeEp));
  return expertsPerDevice * (matrixBytes + scaleBytes);
}

// Pipeline stages.

/// The stage that has the layers from `first` up to, but not including, `end`.
Stage stageOf(const Instance& instance, const Weights& weights, Int first, Int end) {
  const ModelShape& shape = instance.shape;
  const bool isFirstStage = first == 0;
  const bool isLastStage = end == shape.layers;

  const Int layers = end - first;
  const Int denseLayers = std::clamp(shape.denseLayers, first, end) - first;
  const double denseBytes = real(denseLayers) * weights.denseLayer.bytes;
  const double expertBytes =
      real(layers - denseLayers) * (weights.expertLayer.bytes + weights.routedExpertBytes);
  Stage stage{.weightBytes = denseBytes + expertBytes, .layers = layers};

  if (isFirstStage) {
    stage.weightBytes += weights.embedding.bytes;
  }

  const bool headReusesEmbedding = isFirstStage && shape.tiedEmbedding;
  if (isLastStage && !headReusesEmbedding) {
    stage.weightBytes += weights.head.bytes;
  }

  if (isLastStage && instance.usesMtpLayer) {
    stage.weightBytes +=
        weights.mtpProjection.bytes + weights.expertLayer.bytes + weights.mtpRoutedExpertBytes;
    ++stage.layers;
  }

  stage.weightBytes += real(stage.layers) * weights.copiedBytes;
  return stage;
}

}  // namespace

Weights weightsOf(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const Tuning& tuning = instance.tuning;
  const double hidden = real(shape.hidden);

  const Tensors vocabularyMatrix = inBf16(real(shape.vocabulary) * hidden);

  // The MTP layer's input is a hidden state joined to the next token's embedding.
  const double mtpInputWidth = hidden + hidden;

  const bool copiesKvProjection =
      instance.runtime.copiesKvProjection && shape.attention == Attention::Mla;

  return {.embedding = splitOverTp(vocabularyMatrix, instance.tp, tuning.embeddingTp),
          .head = splitOverTp(vocabularyMatrix, instance.tp, tuning.headTp),
          .denseLayer = denseLayerTensors(instance),
          .expertLayer = expertLayerTensors(instance),
          .routedExpertBytes = routedExpertBytes(instance, expertParameterBytes(instance)),
          .mtpProjection = inBf16(mtpInputWidth * hidden),
          .mtpRoutedExpertBytes = routedExpertBytes(instance, mtpExpertParameterBytes(instance)),
          .copiedBytes = copiesKvProjection ? kvUpProjection(instance).bytes : 0};
}

Stage heaviestStage(const Instance& instance) {
  const Weights weights = weightsOf(instance);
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
