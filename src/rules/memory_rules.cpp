// Rules on whether the weights and one request fit in a device's memory.
#include "rules/advice.hpp"
#include "rules/memory_remedies.hpp"
#include "rules/rules.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

std::string memoryNeeded(const Role& role, const MemoryEstimate& estimate) {
  return formatted(
      "{} needs {:.1f} GiB a device for weights and {:.1f} GiB for one request of {} tokens",
      role.name(), estimate.weights / kGibibyte, estimate.requestBytes / kGibibyte,
      estimate.requestTokens);
}

void memoryTight(const Deployment& deployment, const Role& role, const MemoryEstimate& estimate,
                 Findings& findings) {
  if (estimate.verdict != Verdict::Tight) {
    return;
  }

  const std::string help = estimate.headroom() == Headroom::Tight
                               ? "moeconf estimate shows where the memory goes"
                               : memoryRemedies(deployment, role, Headroom::Ample);
  findings
      .add("memory-tight", {role.maxSeqLen},
           formatted("{}; with about {:.1f} GiB of overhead, that is tight in {:.1f} GiB",
                     memoryNeeded(role, estimate), estimate.overhead / kGibibyte,
                     estimate.limit / kGibibyte))
      .help(help);
}

Suspects lengthSuspects(const Deployment& deployment, const Role& role) {
  return {role.maxSeqLen, role.memoryFraction, deployment.requestedSeqLen.origin.derived()};
}

Suspects weightSuspects(const Deployment& deployment, const Role& role) {
  return {role.memoryFraction, deployment.model.quantization, role.nodesPerInstance, role.tp,
          deployment.hardwareOrigin};
}

std::string fixedCacheNote(const Deployment& deployment, const Role& role) {
  const Tuning& tuning = role.tuning;
  if (!tuning.fixedCacheBytes) {
    return {};
  }
  return formatted("{} fixes the cache at {:.1f} GiB",
                   optionInInput(deployment, tuning.fixedCacheOption),
                   *tuning.fixedCacheBytes / kGibibyte);
}

void memoryFit(const Deployment& deployment, const Role& role, const MemoryEstimate& estimate,
               Findings& findings) {
  if (estimate.verdict != Verdict::DoesNotFit) {
    return;
  }

  const bool weightsFit = estimate.weights < estimate.limit;
  const Suspects suspects =
      weightsFit ? lengthSuspects(deployment, role) : weightSuspects(deployment, role);

  // The finding is only a warning if it rests on a value that the files do not give.
  const bool fractionIsGuessed =
      deployment.runtime().memoryFractionIsVariable && !role.env.present();
  const bool fitsWholeDevice = estimate.weights + estimate.requestBytes <= estimate.visible;
  const bool fractionInDoubt = fractionIsGuessed && fitsWholeDevice;
  const bool lengthInDoubt = weightsFit && !role.maxSeqLen;

  findings
      .add("memory-fit", suspects,
           formatted("{}, but may use {:.1f} GiB", memoryNeeded(role, estimate),
                     estimate.limit / kGibibyte))
      .note(fixedCacheNote(deployment, role))
      .warningIf(fractionInDoubt || lengthInDoubt)
      .help(memoryRemedies(deployment, role, Headroom::Tight));
}

void checkRoleMemory(const Deployment& deployment, const Role& role, Findings& findings) {
  if (deployment.hardware == nullptr) {
    findings.skipped("memory", "name the hardware with --hardware");
    return;
  }
  if (!deployment.model.quantization.given()) {
    findings.skipped("memory", "name the weights' type with --quantization");
    return;
  }

  const MemoryEstimate estimate = estimateMemory(deployment, role);
  if (estimate.verdict == Verdict::Unknown) {
    findings.skipped("memory", "the estimate lacks " + estimate.unknownBecause);
    return;
  }

  for (const std::string& part : uncountedParts(deployment, role)) {
    findings.skipped(part, "leave room for that: the estimate of the memory does not count it");
  }
  memoryTight(deployment, role, estimate, findings);
  memoryFit(deployment, role, estimate, findings);
}

}  // namespace

void checkMemory(const Deployment& deployment, Findings& findings) {
  // Without a shape, `checkModel` reports that memory was not checked.
  if (!deployment.model.shape) {
    return;
  }

  for (const Role& role : deployment.roles) {
    if (layoutHolds(deployment, role)) {
      checkRoleMemory(deployment, role, findings);
    }
  }
}

}  // namespace moeconf
