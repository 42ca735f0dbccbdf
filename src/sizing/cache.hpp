#pragma once

#include "sizing/instance.hpp"

// The size of the KV cache.
namespace moeconf {

/// The cache of one token in one layer, on a device that holds it.
struct CacheEntry {
  double attentionBytes = 0;
  double indexerBytes = 0;

  double bytes() const { return attentionBytes + indexerBytes; }
};

CacheEntry cacheEntry(const Instance& instance);

/// The tokens that a dp group reserves for a request. Each device that shares the request's cache
/// reserves whole blocks.
Int reservedTokens(const Instance& instance, Int tokens);

/// The tokens that a dp group holds in whole blocks, if each device has `budgetBytes` for them.
Int tokensWithin(const Instance& instance, double budgetBytes, double bytesPerToken);

}  // namespace moeconf
