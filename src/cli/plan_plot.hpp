#pragma once

#include "pipeline/plan.hpp"

namespace moeconf::cli {

/// An SVG of each candidate's throughput per device against its time per output token, as the load
/// rises.
std::string planPlot(const Plan& plan);

}  // namespace moeconf::cli
