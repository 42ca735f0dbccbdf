#include "sizing/cache.hpp"

namespace moeconf {
namespace {

/// The tokens in one block on each of the devices that share a request's cache.
Int blockTokens(const Instance& instance) {
  constexpr Int kBlockTokensPerDevice = 128;
  return kBlockTokensPerDevice * instance.cacheDevices();
}

}  // namespace

CacheEntry cacheEntry(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double bytesPerValue = instance.int8Cache ? kInt8Bytes : kBf16Bytes;

  if (shape.attention == Attention::Gqa) {
    const Int headsPerDevice = divideRoundingUp(shape.kvHeads, instance.tp);
    const double keyBytes = bytesPerValue * real(shape.headSize * headsPerDevice);
    const double valueBytes = keyBytes;
    return {.attentionBytes = keyBytes + valueBytes};
  }

  // All heads share one latent vector, so tp does not divide it. Only that vector is quantized.
  const double latentBytes = bytesPerValue * real(shape.kvRank);
  const double ropeBytes = kBf16Bytes * real(shape.ropeSize);
  return {.attentionBytes = latentBytes + ropeBytes,
          .indexerBytes = kBf16Bytes * real(shape.indexSize)};
}

Int reservedTokens(const Instance& instance, Int tokens) {
  const Int blocks = divideRoundingUp(tokens, blockTokens(instance));
  return blocks * blockTokens(instance);
}

Int tokensWithin(const Instance& instance, double budgetBytes, double bytesPerToken) {
  // This many tokens can still be multiplied by any dp without overflow.
  constexpr double kMostTokens = real(Int{1} << 44U);

  const auto tokens = static_cast<Int>(std::clamp(budgetBytes / bytesPerToken, 0.0, kMostTokens));
  const Int wholeBlocks = tokens / blockTokens(instance);
  return wholeBlocks * blockTokens(instance);
}

}  // namespace moeconf
