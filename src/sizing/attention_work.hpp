#pragma once

#include "sizing/step_time.hpp"

// What each kind of attention reads and computes in a step, apart from its weights.
namespace moeconf {

/// What one device reads and computes.
struct DeviceWork {
  double bytesRead = 0;
  double bf16Multiplications = 0;
  double int8Multiplications = 0;
};

/// For one layer.
struct AttentionWork {
  DeviceWork heads;
  /// Empty without an indexer.
  DeviceWork indexer;
  /// The bytes that a device has for each token, and that those which share the cache need too.
  double sharedBytesPerToken = 0;
};

/// `groupRequests` are the step's requests in one dp group.
AttentionWork attentionWork(const Instance& instance, const LayerGroup& group, const Step& step,
                            double groupRequests);

}  // namespace moeconf
