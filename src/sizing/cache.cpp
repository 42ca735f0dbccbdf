#include "sizing/cache.hpp"

#include "sizing/weights.hpp"

namespace moeconf {
namespace {

Int blockTokens(const Instance& instance) {
  constexpr Int kTokensOnOneDevice = 128;
  return kTokensOnOneDevice * instance.cacheSpread();
}

}  // namespace

CacheEntry cacheEntry(const Instance& instance) {
  const ModelShape& shape = instance.shape;
  const double valueBytes = instance.int8Cache ? 1 : kBf16Bytes;
  if (shape.attention == Attention::Gqa) {
    return {2 * valueBytes * real(shape.headSize * divideRoundingUp(shape.kvHeads, instance.tp)),
            0};
  }
  return {valueBytes * real(shape.kvRank) + kBf16Bytes * real(shape.ropeSize),
          kBf16Bytes * real(shape.indexSize)};
}

Int reservedTokens(const Instance& instance, Int tokens) {
  return divideRoundingUp(tokens, blockTokens(instance)) * blockTokens(instance);
}

Int tokensWithin(const Instance& instance, double budget, double bytesPerToken) {
  // Leaves room to multiply by any dp.
  constexpr double kMostTokens = real(Int{1} << 44U);
  const auto tokens = static_cast<Int>(std::clamp(budget / bytesPerToken, 0.0, kMostTokens));
  return tokens - tokens % blockTokens(instance);
}

}  // namespace moeconf
