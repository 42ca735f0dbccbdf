#pragma once

#include "deployment/fact.hpp"

namespace moeconf {

enum class Generation { A2, A3 };
template <>
inline constexpr std::array<std::string_view, 2> kNames<Generation> = {"A2", "A3"};

/// One kind of node. Figures are per logical device; an A3 card holds two.
struct Hardware {
  std::string name;
  /// The name under which presets list it: a chip variant shares its family's.
  std::string family;
  Generation generation = Generation::A2;
  Int devicesPerNode = 0;
  /// What the engine sees, which is about 3 GiB less than the nominal size.
  double visibleBytes = 0;
  double memoryBytesPerSecond = 0;
  double bf16OpsPerSecond = 0;
  double int8OpsPerSecond = 0;
  double linkInNodeBytesPerSecond = 0;
  double linkBetweenNodesBytesPerSecond = 0;
};

/// As Kubernetes deploy scripts spell it.
inline std::string atlasName(Generation generation) {
  return formatted("800I_{}", nameOf(generation));
}

}  // namespace moeconf
