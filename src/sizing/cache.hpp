#pragma once

#include "sizing/instance.hpp"

namespace moeconf {

/// What one token takes in one layer, on a device that holds it.
struct CacheEntry {
  double attentionBytes = 0;
  double indexerBytes = 0;

  double bytes() const { return attentionBytes + indexerBytes; }
};

CacheEntry cacheEntry(const Instance& instance);
/// The tokens that a dp group sets aside for a request: whole blocks, on each device that shares
/// it.
Int reservedTokens(const Instance& instance, Int tokens);
/// The tokens in the whole blocks that `budget` bytes on each device provide.
Int tokensWithin(const Instance& instance, double budget, double bytesPerToken);

}  // namespace moeconf
