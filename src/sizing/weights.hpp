#pragma once

#include "sizing/instance.hpp"

// The size of the weights on one device.
namespace moeconf {

/// An MLP has a gate, an up and a down matrix.
inline constexpr double kMlpMatrices = 3;

/// One device's part of some tensors.
struct Tensors {
  double bytes = 0;
  /// The multiplications that the device does for each token of its dp group, by number type.
  double bf16Multiplications = 0;
  double int8Multiplications = 0;
};

/// What one device holds of each part of the model.
struct Weights {
  Tensors embedding;
  Tensors head;

  /// One whole layer, without its routed experts.
  Tensors denseLayer;
  Tensors expertLayer;
  double routedExpertBytes = 0;

  /// An MTP layer is this projection and an expert layer, with routed experts of its own size.
  Tensors mtpProjection;
  double mtpRoutedExpertBytes = 0;

  /// A second copy of a tensor in each layer. It takes memory, but adds no time to a step.
  double copiedBytes = 0;
};

Weights weightsOf(const Instance& instance);

/// What one device of a pipeline stage holds.
struct Stage {
  double weightBytes = 0;
  /// This includes the MTP layer.
  Int layers = 0;
};

/// The stage with the largest weights. The engine sizes every cache for the rank that has the least
/// free memory.
Stage heaviestStage(const Instance& instance);

}  // namespace moeconf
