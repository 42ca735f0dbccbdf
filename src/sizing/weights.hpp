#pragma once

#include "sizing/tensors.hpp"

// The size of the weights on one device.
namespace moeconf {

/// An MLP has a gate, an up and a down matrix.
inline constexpr double kMlpMatrices = 3;

/// What one device holds of each part of the model.
struct Weights {
  Tensors embedding;
  Tensors head;

  /// One whole layer, without its routed experts. Its attention is the mean of all layers'.
  Tensors denseLayer;
  Tensors expertLayer;
  double routedExpertBytes = 0;

  /// An MTP layer is a projection and an expert layer, with routed experts of its own size.
  Tensors mtpLayer;
  double mtpRoutedExpertBytes = 0;
};

Weights weightsOf(const Instance& instance);

/// What one device of a pipeline stage holds.
struct Stage {
  double weightBytes = 0;
  /// This leaves out the MTP layer.
  Int layers = 0;
  bool hasMtpLayer = false;
};

/// The stage with the largest weights. The engine sizes every cache for the rank that has the least
/// free memory.
Stage heaviestStage(const Instance& instance, const Weights& weights);

}  // namespace moeconf
