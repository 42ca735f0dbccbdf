#pragma once

#include "pipeline/demand.hpp"
#include "sizing/memory.hpp"

namespace moeconf {

struct Volume {
  /// Output tokens to serve.
  std::optional<double> tokens;
  /// The share of the time in which the deployment is busy.
  double utilization = 1;
};

struct Cost {
  std::optional<double> perHour;
  std::optional<double> perMillionOutputTokens;
  std::optional<double> hours;
  std::optional<double> total;
};

struct Estimate {
  /// In the order of the deployment's roles.
  std::vector<MemoryEstimate> memory;
  std::optional<SpeedEstimate> speed;
  /// Why there is a load and no speed.
  std::string noSpeedBecause;
  /// The workload's targets that it misses.
  Strings missed;
  Int devices = 0;
  Cost cost;
};

Estimate estimate(const Deployment& deployment, const Demand& demand, const Volume& volume);

/// The targets by their keys under the spec's `workload`.
Strings missedTargets(const Workload& workload, const SpeedEstimate& speed);

/// What `estimate --format json` prints.
Node estimateTree(const Deployment& deployment, const Demand& demand, const Estimate& estimate);

}  // namespace moeconf
