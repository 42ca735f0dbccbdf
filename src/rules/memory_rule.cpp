#include "rules/rules.hpp"
#include "sizing/memory.hpp"

namespace moeconf {
namespace {

bool starts(const Deployment& deployment, const Role& role) {
  const MemoryEstimate estimate = estimateMemory(deployment, role);
  return estimate.verdict != Verdict::Unknown && estimate.kvTokens >= estimate.requestTokens;
}

/// The smallest multiple of this instance, with its experts spread further, that has room.
std::optional<Int> growthThatFits(const Deployment& deployment, const Role& role) {
  const ModelShape& shape = *deployment.model.shape;
  for (const Int factor : {2, 4, 8, 16}) {
    Role larger = role;
    const auto grow = [&](Count& degree) { degree.value = *degree * factor; };
    grow(shape.isMoe() ? (role.cp.above(1) ? larger.cp : larger.dp) : larger.tp);
    grow(shape.isMoe() ? larger.moeEp : larger.moeTp);
    if (shape.isMoe() && shape.experts % *larger.moeEp != 0) {
      break;
    }
    if (starts(deployment, larger)) {
      return factor;
    }
  }
  return std::nullopt;
}

/// A shorter length also shrinks the prefill batch, whose workspace may be what leaves no cache. 0
/// if none helps.
Int lengthThatFits(const Deployment& deployment, Role role) {
  constexpr Int kShortest = 2048;
  for (Int length = role.maxSeqLen.valueOr(0) / 2; length >= kShortest; length /= 2) {
    for (Count* limit : {&role.maxSeqLen, &role.maxInputTokenLen, &role.maxPrefillTokens}) {
      if (limit->above(length)) {
        limit->value = length;
      }
    }
    if (starts(deployment, role)) {
      return length;
    }
  }
  return 0;
}

std::string remedies(const Deployment& deployment, const Role& role,
                     const MemoryEstimate& estimate) {
  Strings options;
  if (const Int length =
          estimate.kvTokens > 0 ? estimate.kvTokens : lengthThatFits(deployment, role);
      length > 0) {
    options.push_back(formatted("{} maxSeqLen {} or less", role.name(), length));
  }
  if (const auto factor = growthThatFits(deployment, role)) {
    options.push_back(role.nodesPerInstance &&
                              role.devicesPerNode.is(deployment.hardware->devicesPerNode)
                          ? formatted("{} nodes an instance (and degrees that fill them)",
                                      *role.nodesPerInstance * *factor)
                          : formatted("{} devices an instance (and degrees that fill them)",
                                      *instanceDevices(deployment, role) * *factor));
  }
  Deployment smaller{
      .engine = deployment.engine, .hardware = deployment.hardware, .model = deployment.model};
  smaller.calibration = deployment.calibration;
  for (const Quantization kind : {Quantization::W8A8, Quantization::W4A8}) {
    smaller.model.quantization.value = kind;
    if (kind <= *deployment.model.quantization || !starts(smaller, role)) {
      continue;
    }
    options.push_back(formatted("{} weights", nameOf(kind)));
    break;
  }
  return options.empty() ? "raise tp, or use larger devices; moeconf plan searches for a layout"
                         : "it would fit with " + join(options, ", or ");
}

}  // namespace

void checkMemory(const Deployment& deployment, Findings& findings) {
  if (!deployment.model.shape) {
    return;  // The model rules have said so.
  }
  for (const Role& role : deployment.roles) {
    if (!layoutHolds(deployment, role)) {
      continue;
    }
    if (!deployment.hardware) {
      return findings.skipped("memory", "name the hardware with --hardware");
    }
    if (!deployment.model.quantization.given()) {
      return findings.skipped("memory", "name the weights' type with --quantization");
    }
    const MemoryEstimate estimate = estimateMemory(deployment, role);
    if (estimate.verdict == Verdict::Unknown) {
      findings.skipped("memory", "the estimate lacks " + estimate.unknownBecause);
    }
    if (estimate.verdict != Verdict::Tight && estimate.verdict != Verdict::DoesNotFit) {
      continue;
    }
    const std::string need = formatted(
        "{} needs {:.1f} GiB a device for weights and {:.1f} GiB for one request of {} tokens",
        role.name(), estimate.weights / kGibibyte, estimate.requestBytes / kGibibyte,
        estimate.requestTokens);
    if (estimate.verdict == Verdict::Tight) {
      findings
          .add("memory-tight", {role.maxSeqLen},
               formatted("{}; with about {:.1f} GiB of overhead, that is tight in {:.1f} GiB", need,
                         estimate.overhead / kGibibyte, estimate.limit / kGibibyte))
          .help(starts(deployment, role) ? "moeconf estimate shows where the memory goes"
                                         : remedies(deployment, role, estimate));
      continue;
    }
    // Without its environment, the engine's memory fraction is a guess.
    const bool fractionGuessed =
        !role.env.present() && deployment.runtime().memoryFractionIsVariable;
    const bool lengthToBlame = estimate.weights < estimate.limit;
    findings
        .add("memory-fit",
             lengthToBlame ? Suspects{role.maxSeqLen, role.memoryFraction,
                                      deployment.requestedSeqLen.origin.derived()}
                           : Suspects{role.memoryFraction, deployment.model.quantization,
                                      role.nodesPerInstance, role.tp, deployment.hardwareOrigin},
             formatted("{}, but may use {:.1f} GiB", need, estimate.limit / kGibibyte))
        .warningIf(
            (fractionGuessed && estimate.weights + estimate.requestBytes <= estimate.visible) ||
            (lengthToBlame && !role.maxSeqLen))
        .help(remedies(deployment, role, estimate));
  }
}

}  // namespace moeconf
