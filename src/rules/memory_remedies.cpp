// Each remedy is found by estimating a changed copy of the role or the model.
#include "rules/memory_remedies.hpp"

#include "rules/advice.hpp"

namespace moeconf {
namespace {

using Remedy = std::optional<std::string>;

/// A limit that has no effect above maxSeqLen.
struct LengthLimit {
  std::string_view key;
  Count Role::*fact;
};

constexpr std::array kLengthLimits{LengthLimit{"maxInputTokenLen", &Role::maxInputTokenLen},
                                   LengthLimit{"maxPrefillTokens", &Role::maxPrefillTokens},
                                   LengthLimit{"maxIterTimes", &Role::maxIterTimes}};

class RemedySearch {
 public:
  RemedySearch(const Deployment& deployment, const Role& role, Headroom goal)
      : deployment_(deployment), role_(role), goal_(goal) {}

  Remedy shorterLength() const {
    const std::optional<Int> length = longestLength();
    if (!length) {
      return std::nullopt;
    }

    Strings limits{keyInInput(deployment_, "maxSeqLen")};
    for (const LengthLimit& limit : kLengthLimits) {
      const Count& value = role_.*limit.fact;
      const bool followsLength = value.origin.standing == Standing::Derived;
      const bool limitsNothing = role_.kind == RoleKind::Prefill && limit.key == "maxIterTimes";
      if (value.above(*length) && !followsLength && !limitsNothing) {
        limits.emplace_back(limit.key);
      }
    }
    return formatted("{} {} {} or less", role_.name(), listed(limits, "and"), *length);
  }

  Remedy largerFraction() const {
    // The vendor's recipes go no higher.
    constexpr std::array kUsualFractions{0.9, 0.92, 0.95};

    Role changed = role_;
    for (const double fraction : kUsualFractions) {
      changed.memoryFraction.value = fraction;
      if (!role_.memoryFraction.above(fraction) && reachesGoal(deployment_, changed)) {
        return keySetTo(deployment_, "memoryFraction", fraction);
      }
    }
    return std::nullopt;
  }

  /// Only where a step's tokens take cache too, as in a window. Elsewhere this frees little.
  Remedy smallerStep() const {
    constexpr Int kSmallestUsefulStep = 1024;

    const ModelShape& shape = *deployment_.model.shape;
    if (shape.window == 0 || !role_.maxBatchedTokens) {
      return std::nullopt;
    }

    Role changed = role_;
    for (Int tokens = *role_.maxBatchedTokens / 2; tokens >= kSmallestUsefulStep; tokens /= 2) {
      changed.maxBatchedTokens.value = tokens;
      if (reachesGoal(deployment_, changed)) {
        return keySetTo(deployment_, "maxBatchedTokens", tokens);
      }
    }
    return std::nullopt;
  }

  Remedy unfixedCache() const {
    if (!role_.tuning.fixedCacheBytes) {
      return std::nullopt;
    }

    Role changed = role_;
    changed.tuning.fixedCacheBytes.reset();
    if (!reachesGoal(deployment_, changed)) {
      return std::nullopt;
    }
    return "no " + optionInInput(deployment_, role_.tuning.fixedCacheOption);
  }

  Remedy otherLayout() const {
    const std::optional<InstanceLayout> current = layoutOf(deployment_, role_);
    Role changed = role_;
    const auto isEnough = [&](const InstanceLayout& layout) {
      if (!spreadsFurther(layout, *current)) {
        return false;
      }
      applyLayout(layout, changed);
      return reachesGoal(deployment_, changed);
    };

    const auto nearest = nearestLayout(deployment_, role_, isEnough);
    if (!nearest) {
      return std::nullopt;
    }
    return layoutChange(deployment_, role_, nearest->layout);
  }

  Remedy smallerWeights() const {
    // This copies only what the estimate reads.
    Deployment quantized{.engine = deployment_.engine,
                         .hardware = deployment_.hardware,
                         .model = deployment_.model,
                         .calibration = deployment_.calibration};

    for (const Quantization candidate : {Quantization::W8A8, Quantization::W4A8}) {
      // The enum lists larger weights first. W4A16 comes later, and gains little from either.
      const bool isSmaller = candidate > *deployment_.model.quantization;
      quantized.model.quantization.value = candidate;
      if (isSmaller && reachesGoal(quantized, role_)) {
        return formatted("{} weights", nameOf(candidate));
      }
    }
    return std::nullopt;
  }

 private:
  bool reachesGoal(const Deployment& deployment, const Role& role) const {
    const MemoryEstimate memory = estimateMemory(deployment, role);
    return memory.verdict != Verdict::Unknown && memory.headroom() >= goal_;
  }

  /// Other changes of a layout go against the vendor's advice, or save nothing.
  bool spreadsFurther(const InstanceLayout& layout, const InstanceLayout& current) const {
    const bool mayRaiseTp = role_.kind != RoleKind::Decode || current.tp > 1;
    const bool tpIsAllowed = layout.tp == current.tp || mayRaiseTp;
    const bool keepsLevel = layout.epLevel == current.epLevel;
    return layout.devices() >= current.devices() && tpIsAllowed && keepsLevel;
  }

  /// A shorter length also shrinks the prefill batch. That can free enough activation memory for a
  /// cache where there was none.
  std::optional<Int> longestLength() const {
    constexpr Int kBlockTokens = 128;
    constexpr Int kShortestUsefulLength = 1024;

    Role changed = role_;
    const auto isShortEnough = [&](Int blocks) {
      const Int length = blocks * kBlockTokens;
      changed.maxSeqLen.value = length;
      for (const LengthLimit& limit : kLengthLimits) {
        const Count& value = role_.*limit.fact;
        (changed.*limit.fact).value = value.above(length) ? length : value.value;
      }
      return reachesGoal(deployment_, changed);
    };

    const Int fitting = kShortestUsefulLength / kBlockTokens;
    const Int tooLong =
        divideRoundingUp(estimateMemory(deployment_, role_).requestTokens, kBlockTokens);
    if (fitting >= tooLong || !isShortEnough(fitting)) {
      return std::nullopt;
    }
    return lastPassing(fitting, tooLong, isShortEnough) * kBlockTokens;
  }

  const Deployment& deployment_;
  const Role& role_;
  Headroom goal_;
};

}  // namespace

std::string memoryRemedies(const Deployment& deployment, const Role& role, Headroom goal) {
  const RemedySearch search(deployment, role, goal);

  Strings changes;
  for (const Remedy& remedy :
       {search.shorterLength(), search.smallerStep(), search.largerFraction(),
        search.unfixedCache(), search.otherLayout(), search.smallerWeights()}) {
    if (remedy) {
      changes.push_back(*remedy);
    }
  }

  if (changes.empty()) {
    return "no single change is enough: combine more devices, smaller weights, a shorter length "
           "and a larger share of the memory; moeconf plan searches for a layout";
  }
  return "it would fit with " + join(changes, ", or ");
}

}  // namespace moeconf
