#pragma once

#include "deployment/hardware.hpp"

namespace moeconf {

/// What an engine's files show about nodes whose hardware they do not name.
struct HardwareClues {
  Int devicesPerNode = 1;
  bool superPods = false;
};

/// The smallest family that fits the clues, or the largest if none does. Families are ordered by
/// their devices in a node, and then by the memory of a device.
const Hardware& guessHardware(const HardwareClues& clues);

}  // namespace moeconf
