#include "pipeline/log_calibration.hpp"

#include <cmath>

#include "sizing/calibration.hpp"
#include "sizing/units.hpp"

namespace moeconf {
namespace {

/// The estimate of the weights has been within a few percent of every published figure.
constexpr double kMostWeightError = 0.15;
constexpr double kHundredths = 100;

std::optional<std::string> mismatchOf(const RoleComparison& each) {
  const logs::Figures& logged = each.logged;
  const MemoryEstimate& estimated = each.estimated;

  const double weightsGiB = estimated.weights / kGibibyte;
  if (logged.weightsGiB && std::abs(*logged.weightsGiB / weightsGiB - 1) > kMostWeightError) {
    return formatted("a {} device holds {:.1f} GiB of weights in the log, and {:.1f} by the spec",
                     nameOf(each.role), *logged.weightsGiB, weightsGiB);
  }

  if (std::abs(*logged.cacheGiB) * kGibibyte > estimated.visible + estimated.weights) {
    return formatted("no {} device of the spec can have a cache of {:g} GiB", nameOf(each.role),
                     *logged.cacheGiB);
  }

  const double fraction = estimated.limit / estimated.visible;
  if (logged.fraction && std::abs(*logged.fraction - fraction) * kHundredths > 0.1) {
    return formatted("{} has the memory fraction {} in the log, and {:g} in the spec",
                     nameOf(each.role), *logged.fraction, fraction);
  }
  return std::nullopt;
}

/// The overhead that the estimate lacks. It takes up any error of the weights too, so that the
/// cache comes out right.
double missingGiB(const RoleComparison& each) {
  return each.estimated.kvBudget / kGibibyte - *each.logged.cacheGiB;
}

/// Rounded up, because a cache that is too small in the estimate does less harm.
Node amount(double gibibytes) {
  return std::ceil(std::max(gibibytes, 0.0) * kHundredths) / kHundredths;
}

Node valuesFor(const std::vector<RoleComparison*>& measured, const Deployment& deployment) {
  const Calibration present = readCalibration(deployment.calibration);

  double largestOverhead = 0;
  std::map<RoleKind, double> missing;
  for (const RoleComparison* each : measured) {
    missing[each->role] = missingGiB(*each);
    largestOverhead =
        std::max(largestOverhead, each->estimated.overhead / kGibibyte + missingGiB(*each));
  }

  // One figure for the whole overhead would be wrong for the other role. Decode has the runtime's
  // part alone, and prefill one of its own besides.
  const double runtimeGiB = present.runtimeGiB + missing[RoleKind::Decode];
  const double prefillGiB =
      present.prefillGiB + missing[RoleKind::Prefill] - missing[RoleKind::Decode];
  if (!deployment.isMixed() && !present.overheadGiB && runtimeGiB >= 0 && prefillGiB >= 0) {
    return Node::object({{"runtimeGiB", amount(runtimeGiB)}, {"prefillGiB", amount(prefillGiB)}});
  }
  return Node::object({{"overheadGiB", amount(largestOverhead)}});
}

}  // namespace

LogCalibration calibrateFromLog(const Deployment& deployment, const FiguresByRole& figures) {
  LogCalibration result;
  for (const Role& role : deployment.roles) {
    const auto logged = figures.find(role.kind);
    if (logged != figures.end()) {
      result.roles.push_back({role.kind, logged->second, estimateMemory(deployment, role)});
    }
  }

  std::vector<RoleComparison*> measured;
  for (RoleComparison& each : result.roles) {
    if (each.estimated.verdict == Verdict::Unknown) {
      continue;
    }

    // A cache of a fixed size says nothing about the overhead.
    const bool isFixed = deployment.role(each.role)->tuning.fixedCacheBytes.has_value();
    if (each.logged.cacheGiB && !isFixed) {
      measured.push_back(&each);
      result.mismatch = result.mismatch ? result.mismatch : mismatchOf(each);
    }
  }
  if (measured.empty() || result.mismatch) {
    return result;
  }

  result.values = valuesFor(measured, deployment);

  Deployment calibrated = deployment;
  merge(calibrated.calibration, result.values);
  for (RoleComparison* each : measured) {
    const MemoryEstimate memory = estimateMemory(calibrated, *calibrated.role(each->role));
    each->calibratedCacheGiB = memory.kvBudget / kGibibyte;
  }
  return result;
}

}  // namespace moeconf
