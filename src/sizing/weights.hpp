#pragma once

#include "sizing/instance.hpp"

namespace moeconf {

inline constexpr double kBf16Bytes = 2;
/// Gate, up and down.
inline constexpr double kMlpMatrices = 3;

/// One device's part of some tensors.
struct Tensors {
  double bytes = 0;
  /// The parameters that it multiplies with each token of its dp group, by the type of the
  /// arithmetic.
  double bf16Work = 0;
  double int8Work = 0;
};

/// What one device holds of each part of the model.
struct Weights {
  Tensors embedding;
  Tensors head;
  /// Whole layers, the routed experts apart.
  Tensors denseLayer;
  Tensors expertLayer;
  double routedExpertBytes = 0;
  /// What an MTP layer has in front of an ordinary layer, and its routed experts.
  Tensors mtpProjection;
  double mtpRoutedExpertBytes = 0;
  /// In each layer: a copy that takes memory but is not read in addition.
  double spareBytes = 0;
};

Weights weightsOf(const Instance& instance);

/// What one device of a pipeline stage holds.
struct Stage {
  double weightBytes = 0;
  /// With the MTP layer.
  Int layers = 0;
};

/// The stage with the most weights: the engine sizes every cache by its worst rank.
Stage heaviestStage(const Instance& instance);

}  // namespace moeconf
