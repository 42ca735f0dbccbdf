#pragma once

#include "document/node.hpp"

namespace moeconf {

/// The keys of configs/sizing.json, which says what each means.
struct Calibration {
  double runtimeGiB = 0;
  double singleDeviceRuntimeGiB = 0;
  double activationBytes = 0;
  double marginGiB = 0;
  double computeEfficiency = 0;
  double memoryEfficiency = 0;
  double linkEfficiency = 0;
  double layerMs = 0;
  double servingLayerMs = 0;
  double firstDraftAcceptance = 0;
  double laterDraftAcceptance = 0;
  /// A site's own figure, in place of the formula.
  std::optional<double> overheadGiB;
};

/// Keys that `site` lacks take their built-in values. All are held to a range in which no formula
/// can divide by zero or overflow.
Calibration readCalibration(const Node& site);

}  // namespace moeconf
