#pragma once

#include "logs/figures.hpp"
#include "sizing/memory.hpp"

// Holds the memory figures of a start-up log against the estimate.
namespace moeconf {

using FiguresByRole = std::map<RoleKind, logs::Figures>;

struct RoleComparison {
  RoleKind role = RoleKind::Mixed;
  logs::Figures logged;
  /// Its verdict is `Unknown` if the role cannot be sized.
  MemoryEstimate estimated;
  /// The estimate's cache with the new calibration, if there is one.
  std::optional<double> calibratedCacheGiB;
};

struct LogCalibration {
  std::vector<RoleComparison> roles;
  /// What to set under the spec's `calibration`. Absent if there is nothing to calibrate with.
  Node values;
  /// Why the log seems to be that of another deployment. There are then no values.
  std::optional<std::string> mismatch;
};

LogCalibration calibrateFromLog(const Deployment& deployment, const FiguresByRole& figures);

}  // namespace moeconf
