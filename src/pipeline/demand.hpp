#pragma once

#include "pipeline/compile.hpp"
#include "sizing/speed.hpp"
#include "sizing/trace.hpp"

namespace moeconf {

/// A limit on the length of a request, such as a preset's bucket.
struct LengthLimit {
  std::string name;
  Int length = 0;
};

/// A workload in the terms of the speed model.
struct Demand {
  std::optional<Load> load;
  std::optional<TraceSummary> trace;
  /// For each of these, the trace's summary counts the requests that are longer.
  std::vector<LengthLimit> buckets;
};

/// Reads the trace, if there is one. Without lengths there is no load.
Demand demandOf(const Deployment& deployment, const Workspace& workspace, Findings& findings);

}  // namespace moeconf
