#include "pipeline/hardware_guess.hpp"

#include "catalog/hardware_catalog.hpp"

namespace moeconf {

const Hardware& guessHardware(const HardwareClues& clues) {
  std::vector<const Hardware*> families = hardwareFamilies();
  // So little is known of such hardware that it must be named.
  std::erase_if(families, [](const Hardware* family) { return !family->canBeSized(); });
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
