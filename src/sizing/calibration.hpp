#pragma once

#include "document/node.hpp"

namespace moeconf {

/// The fitted constants of the formulas. configs/sizing.json says what each one means.
struct Calibration {
  double runtimeGiB = 0;
  double prefillGiB = 0;
  double singleDeviceRuntimeGiB = 0;
  double activationBytes = 0;
  double marginGiB = 0;
  double computeEfficiency = 0;
  double memoryEfficiency = 0;
  double linkEfficiency = 0;
  double layerMs = 0;
  double servingLayerMs = 0;
  double servingTokenMs = 0;
  double eagerLayerMs = 0;
  double firstTokenMs = 0;
  double queueExponent = 0;
  double firstDraftAcceptance = 0;
  double laterDraftAcceptance = 0;
  /// A site's own figure, which replaces the overhead formula.
  std::optional<double> overheadGiB;
};

/// A key that `site` lacks takes its built-in value. Every value is clamped to a range in which no
/// formula can divide by zero or overflow.
Calibration readCalibration(const Node& site);

}  // namespace moeconf
