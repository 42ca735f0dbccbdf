#pragma once

#include <map>

#include "deployment/fact.hpp"
#include "document/reader.hpp"

namespace moeconf {

struct LengthSummary {
  double mean = 0;
  Int p50 = 0;
  Int p90 = 0;
  Int p99 = 0;
  Int longest = 0;
};

struct TraceSummary {
  Int requests = 0;
  LengthSummary input;
  LengthSummary output;
  /// Input plus output.
  LengthSummary total;
  /// For each of the `limits` given to `readTrace`, the number of requests whose total is above it.
  std::map<Int, Int> above;
};

/// Reads a JSON Lines or CSV trace of request lengths as a stream. Returns nothing after an error.
std::optional<TraceSummary> readTrace(const Text& path, const std::vector<Int>& limits,
                                      const Reader& reader, Findings& findings);

}  // namespace moeconf
