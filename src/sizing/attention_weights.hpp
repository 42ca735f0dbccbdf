#pragma once

#include "sizing/tensors.hpp"

// The weights of each kind of attention on one device.
namespace moeconf {

/// For one layer of the group.
Tensors attentionTensors(const Instance& instance, const LayerGroup& group);

/// The second copies that the runtime keeps of tensors of one layer.
double copiedAttentionBytes(const Instance& instance);

}  // namespace moeconf
