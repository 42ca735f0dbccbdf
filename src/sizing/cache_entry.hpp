#pragma once

#include "sizing/instance.hpp"

// What one layer caches, on a device that holds it.
namespace moeconf {

/// The cache of one token, or of one compressed entry.
struct CacheEntry {
  double attentionBytes = 0;
  double indexerBytes = 0;

  double bytes() const { return attentionBytes + indexerBytes; }
};

/// It is empty for a layer that keeps a state.
CacheEntry cacheEntry(const Instance& instance, const LayerGroup& group);

/// What a gated-delta layer keeps for one request.
struct LinearState {
  double recurrentBytes = 0;
  double convolutionBytes = 0;
};

/// The model must have such layers.
LinearState linearState(const Instance& instance);

}  // namespace moeconf
