// Rules on whether the weights and one request fit in a device's memory.
#include "rules/rules.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

/// Whether the cache holds one request of the longest length, which the engine needs to start.
bool holdsOneRequest(const MemoryEstimate& estimate) {
  return estimate.verdict != Verdict::Unknown && estimate.kvTokens >= estimate.requestTokens;
}

// Remedies. Each is found by estimating a changed copy of the role or the model.

/// A shorter length also shrinks the prefill batch. That can free enough activation memory for a
/// cache where there was none.
std::optional<Int> halvedLengthThatFits(const Deployment& deployment, Role role) {
  constexpr Int kShortestUsefulLength = 2048;
  if (!role.maxSeqLen) {
    return std::nullopt;
  }

  for (Int length = *role.maxSeqLen / 2; length >= kShortestUsefulLength; length /= 2) {
    for (Count* limit : {&role.maxSeqLen, &role.maxInputTokenLen, &role.maxPrefillTokens}) {
      if (limit->above(length)) {
        limit->value = length;
      }
    }
    if (holdsOneRequest(estimateMemory(deployment, role))) {
      return length;
    }
  }
  return std::nullopt;
}

std::optional<Int> lengthThatFits(const Deployment& deployment, const Role& role,
                                  const MemoryEstimate& estimate) {
  if (estimate.kvTokens > 0) {
    return estimate.kvTokens;
  }
  return halvedLengthThatFits(deployment, role);
}

/// The role on `factor` times as many devices, with its weights spread over all of them.
Role enlarged(Role role, const ModelShape& shape, Int factor) {
  const auto multiply = [factor](Count& degree) { degree.value = *degree * factor; };

  if (shape.isMoe()) {
    multiply(role.cp.above(1) ? role.cp : role.dp);
    multiply(role.moeEp);
  } else {
    multiply(role.tp);
    multiply(role.moeTp);
  }
  return role;
}

/// The smallest factor by which the instance must grow.
std::optional<Int> growthThatFits(const Deployment& deployment, const Role& role) {
  constexpr std::array<Int, 4> kGrowthFactors{2, 4, 8, 16};
  const ModelShape& shape = *deployment.model.shape;

  for (const Int factor : kGrowthFactors) {
    const Role larger = enlarged(role, shape, factor);
    if (shape.isMoe() && shape.experts % *larger.moeEp != 0) {
      return std::nullopt;
    }
    if (holdsOneRequest(estimateMemory(deployment, larger))) {
      return factor;
    }
  }
  return std::nullopt;
}

std::string sizeAfterGrowth(const Deployment& deployment, const Role& role, Int factor) {
  const bool usesWholeNodes =
      role.nodesPerInstance && role.devicesPerNode.is(deployment.hardware->devicesPerNode);
  if (usesWholeNodes) {
    return formatted("{} nodes", *role.nodesPerInstance * factor);
  }
  return formatted("{} devices", *instanceDevices(deployment, role) * factor);
}

std::optional<Quantization> quantizationThatFits(const Deployment& deployment, const Role& role) {
  // This copies only what the estimate reads.
  Deployment quantized{.engine = deployment.engine,
                       .hardware = deployment.hardware,
                       .model = deployment.model,
                       .calibration = deployment.calibration};

  for (const Quantization candidate : {Quantization::W8A8, Quantization::W4A8}) {
    // The enum lists larger weights first.
    const bool isSmaller = candidate > *deployment.model.quantization;
    quantized.model.quantization.value = candidate;
    if (isSmaller && holdsOneRequest(estimateMemory(quantized, role))) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::string remedies(const Deployment& deployment, const Role& role,
                     const MemoryEstimate& estimate) {
  Strings changes;
  if (const auto length = lengthThatFits(deployment, role, estimate)) {
    changes.push_back(formatted("{} maxSeqLen {} or less", role.name(), *length));
  }
  if (const auto factor = growthThatFits(deployment, role)) {
    changes.push_back(formatted("{} an instance (and degrees that fill them)",
                                sizeAfterGrowth(deployment, role, *factor)));
  }
  if (const auto quantization = quantizationThatFits(deployment, role)) {
    changes.push_back(formatted("{} weights", nameOf(*quantization)));
  }

  if (changes.empty()) {
    return "raise tp, or use larger devices; moeconf plan searches for a layout";
  }
  return "it would fit with " + join(changes, ", or ");
}

// The rules.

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

  const std::string help = holdsOneRequest(estimate)
                               ? "moeconf estimate shows where the memory goes"
                               : remedies(deployment, role, estimate);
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
      .warningIf(fractionInDoubt || lengthInDoubt)
      .help(remedies(deployment, role, estimate));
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
