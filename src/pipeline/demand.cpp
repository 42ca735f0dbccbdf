#include "pipeline/demand.hpp"

#include <cmath>

#include "catalog/engine_catalog.hpp"
#include "pipeline/hardware_guess.hpp"

namespace moeconf {
namespace {

/// Where the hardware is not known, a trace is compared with the buckets of the smallest family.
const std::string& familyForBuckets(const Deployment& deployment) {
  if (deployment.hardware == nullptr) {
    return guessHardware({}).family;
  }
  return deployment.hardware->family;
}

/// The buckets of the default engine's presets, and the deployment's own limit.
std::vector<LengthLimit> lengthLimitsFor(const Deployment& deployment, const Presets& presets) {
  const std::string& runtime = defaultEngine().runtime->name;

  std::vector<LengthLimit> limits;
  for (const Preset* preset : presets.forTarget(runtime, familyForBuckets(deployment))) {
    if (preset->length) {
      limits.push_back({preset->bucket, *preset->length});
    }
  }

  if (!deployment.roles.empty() && deployment.roles.back().maxSeqLen) {
    limits.push_back({"maxSeqLen", *deployment.roles.back().maxSeqLen});
  }
  return limits;
}

std::vector<Int> lengthsOf(const std::vector<LengthLimit>& limits) {
  std::vector<Int> lengths;
  std::ranges::transform(limits, std::back_inserter(lengths), &LengthLimit::length);
  return lengths;
}

Int meanTokens(const LengthSummary& lengths) {
  return std::max<Int>(std::llround(lengths.mean), 1);
}

}  // namespace

Demand demandOf(const Deployment& deployment, const Workspace& workspace, Findings& findings) {
  const Workload& workload = deployment.workload;
  Count input = workload.inputTokens;
  Count output = workload.outputTokens;
  Demand demand;

  if (workload.trace) {
    demand.buckets = lengthLimitsFor(deployment, workspace.presets);
    demand.trace = readTrace(workload.trace, lengthsOf(demand.buckets), workspace.reader, findings);
    if (!demand.trace) {
      return demand;
    }
    input.fill(meanTokens(demand.trace->input));
    output.fill(meanTokens(demand.trace->output));
  }

  if (input && output) {
    demand.load = Load{.inputTokens = *input,
                       .outputTokens = *output,
                       .concurrency = workload.concurrency.value,
                       .tpotTargetMs = workload.tpotMs.value,
                       .ttftTargetMs = workload.ttftMs.value};
  } else if (input.given() != output.given()) {
    findings.add("missing-value", {input, output},
                 "a workload needs both inputTokens and outputTokens, or a trace");
  }
  return demand;
}

}  // namespace moeconf
