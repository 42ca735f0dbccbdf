#include "sizing/calibration.hpp"

#include "catalog/catalog.hpp"

namespace moeconf {

Calibration readCalibration(const Node& site) {
  constexpr double kLargest = 1e6;
  static const Node& fitted = builtIn("sizing.json");
  const auto amount = [&](std::string_view key) {
    const std::optional<double> own = site[key].number();
    return std::clamp(own ? *own : fitted[key].number().value(), 0.0, kLargest);
  };
  const auto share = [&](std::string_view key) {
    return std::clamp(amount(key), 1 / kLargest, 1.0);
  };
  return {.runtimeGiB = amount("runtimeGiB"),
          .singleDeviceRuntimeGiB = amount("singleDeviceRuntimeGiB"),
          .activationBytes = amount("activationBytes"),
          .marginGiB = amount("marginGiB"),
          .computeEfficiency = share("computeEfficiency"),
          .memoryEfficiency = share("memoryEfficiency"),
          .linkEfficiency = share("linkEfficiency"),
          .layerMs = amount("layerMs"),
          .servingLayerMs = amount("servingLayerMs"),
          .firstDraftAcceptance = share("firstDraftAcceptance"),
          .laterDraftAcceptance = share("laterDraftAcceptance"),
          .overheadGiB =
              site["overheadGiB"].number() ? std::optional(amount("overheadGiB")) : std::nullopt};
}

}  // namespace moeconf
