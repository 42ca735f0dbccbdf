#include "pipeline/hardware_guess.hpp"

#include "catalog/hardware_catalog.hpp"

namespace moeconf {

const Hardware& guessHardware(const HardwareClues& clues) {
  std::vector<const Hardware*> families = hardwareFamilies();
  std::ranges::stable_sort(families, {}, [](const Hardware* family) {
    return std::pair(family->devicesPerNode, family->visibleBytes);
  });

  for (const Hardware* family : families) {
    const bool devicesFit = family->devicesPerNode >= clues.devicesPerNode;
    const bool superPodsFit = family->superPods || !clues.superPods;
    if (devicesFit && superPodsFit) {
      return *family;
    }
  }
  return *families.back();
}

}  // namespace moeconf
