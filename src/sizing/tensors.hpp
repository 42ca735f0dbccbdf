#pragma once

#include "sizing/instance.hpp"

namespace moeconf {

/// One device's part of some tensors.
struct Tensors {
  double bytes = 0;
  /// The multiplications that the device does for each token of its dp group, by number type.
  double bf16Multiplications = 0;
  double int8Multiplications = 0;
};

inline Tensors operator+(const Tensors& a, const Tensors& b) {
  return {.bytes = a.bytes + b.bytes,
          .bf16Multiplications = a.bf16Multiplications + b.bf16Multiplications,
          .int8Multiplications = a.int8Multiplications + b.int8Multiplications};
}

inline Tensors operator*(double factor, const Tensors& tensors) {
  return {.bytes = factor * tensors.bytes,
          .bf16Multiplications = factor * tensors.bf16Multiplications,
          .int8Multiplications = factor * tensors.int8Multiplications};
}

inline Tensors inBf16(double parameters) {
  return {.bytes = parameters * kBf16Bytes, .bf16Multiplications = parameters};
}

/// In a quantized model, these tensors are INT8. W4A8 makes only the routed experts smaller.
inline Tensors inModelType(const Instance& instance, double parameters) {
  if (!instance.quantized()) {
    return inBf16(parameters);
  }
  return {.bytes = parameters * kInt8Bytes, .int8Multiplications = parameters};
}

/// For the tensors that msModelSlim's recipe for Qwen3.5 leaves in BF16.
inline Tensors inModelTypeUnlessHybrid(const Instance& instance, double parameters) {
  return instance.shape.linear ? inBf16(parameters) : inModelType(instance, parameters);
}

inline Tensors splitOver(const Tensors& whole, Int devices) {
  return {.bytes = whole.bytes / real(devices),
          .bf16Multiplications = whole.bf16Multiplications / real(devices),
          .int8Multiplications = whole.int8Multiplications / real(devices)};
}

/// If `localDegree` is set, it changes what a device stores. It does not change the device's work,
/// because the device then serves that many more or fewer tokens.
inline Tensors splitOverTp(const Tensors& whole, Int tp, std::optional<Int> localDegree) {
  Tensors part = splitOver(whole, tp);
  if (localDegree) {
    part.bytes = whole.bytes / real(*localDegree);
  }
  return part;
}

}  // namespace moeconf
