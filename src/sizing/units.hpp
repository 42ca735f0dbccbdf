#pragma once

#include "document/node.hpp"

namespace moeconf {

inline constexpr double kGibibyte = 1024.0 * 1024 * 1024;
inline constexpr double kMillisecondsPerSecond = 1000;

// The bytes of one value.
inline constexpr double kFp32Bytes = 4;
inline constexpr double kBf16Bytes = 2;
inline constexpr double kInt8Bytes = 1;
inline constexpr double kInt4Bytes = 0.5;

/// The formulas use floating point, because their products of many sizes would overflow an integer.
constexpr double real(Int count) {
  return static_cast<double>(count);
}

}  // namespace moeconf
