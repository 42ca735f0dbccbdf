#include "sizing/calibration.hpp"

#include "catalog/catalog.hpp"

namespace moeconf {
namespace {

constexpr double kLargestConstant = 1e6;
constexpr double kSmallestFraction = 1 / kLargestConstant;

double calibratedAmount(const Node& site, std::string_view key) {
  static const Node& fitted = builtIn("sizing.json");

  const std::optional<double> own = site[key].number();
  const double value = own ? *own : fitted[key].number().value();
  return std::clamp(value, 0.0, kLargestConstant);
}

double calibratedFraction(const Node& site, std::string_view key) {
  return std::clamp(calibratedAmount(site, key), kSmallestFraction, 1.0);
}

Calibration calibrationWith(const Node& site) {
  Calibration calibration{
      .runtimeGiB = calibratedAmount(site, "runtimeGiB"),
      .prefillGiB = calibratedAmount(site, "prefillGiB"),
      .singleDeviceRuntimeGiB = calibratedAmount(site, "singleDeviceRuntimeGiB"),
      .activationBytes = calibratedAmount(site, "activationBytes"),
      .marginGiB = calibratedAmount(site, "marginGiB"),
      .computeEfficiency = calibratedFraction(site, "computeEfficiency"),
      .memoryEfficiency = calibratedFraction(site, "memoryEfficiency"),
      .linkEfficiency = calibratedFraction(site, "linkEfficiency"),
      .layerMs = calibratedAmount(site, "layerMs"),
      .servingLayerMs = calibratedAmount(site, "servingLayerMs"),
      .servingTokenMs = calibratedAmount(site, "servingTokenMs"),
      .eagerLayerMs = calibratedAmount(site, "eagerLayerMs"),
      .firstTokenMs = calibratedAmount(site, "firstTokenMs"),
      .queueExponent = calibratedFraction(site, "queueExponent"),
      .firstDraftAcceptance = calibratedFraction(site, "firstDraftAcceptance"),
      .laterDraftAcceptance = calibratedFraction(site, "laterDraftAcceptance"),
  };

  if (site["overheadGiB"].number()) {
    calibration.overheadGiB = calibratedAmount(site, "overheadGiB");
  }
  return calibration;
}

}  // namespace

Calibration readCalibration(const Node& site) {
  // `plan` asks thousands of times, and few sites have constants of their own.
  static const Calibration kFitted = calibrationWith(Node());
  return site.size() == 0 ? kFitted : calibrationWith(site);
}

}  // namespace moeconf
