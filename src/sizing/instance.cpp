#include "sizing/instance.hpp"

namespace moeconf {
namespace {

constexpr Int kLargestDegree = Int{1} << 16U;

/// Remembers the first fact that was needed and not usable.
class Needs {
 public:
  const std::string& missing() const { return missing_; }

  void require(bool known, std::string_view name) {
    if (!known && missing_.empty()) {
      missing_ = name;
    }
  }

  /// `fallback` stands for a fact that is not given; 0 means that there is none.
  Int count(const Count& fact, std::string_view name, Int fallback, Int largest = kLargestDegree) {
    const Int value = fact.valueOr(fact.given() ? 0 : fallback);
    require(value >= 1 && value <= largest, name);
    return std::clamp<Int>(value, 1, largest);
  }

 private:
  std::string missing_;
};

/// For limits that only move estimated figures, so that not knowing one does not hide a certain
/// verdict.
Int limitOr(const Count& limit, Int fallback) {
  return limit.above(0) ? std::min(*limit, kLargestLimit) : fallback;
}

void readDegrees(const Role& role, Needs& needs, Instance& instance) {
  instance.dp = needs.count(role.dp, "dp", 0);
  instance.tp = needs.count(role.tp, "tp", 0);
  instance.cp = needs.count(role.cp, "cp", 1);
  instance.sp = needs.count(role.sp, "sp", 1);
  instance.pp = needs.count(role.pp, "pp", 1);
  if (!instance.shape.isMoe()) {
    return;
  }
  instance.moeEp = needs.count(role.moeEp, "moe_ep", 0);
  instance.moeTp =
      needs.count(role.moeTp, "moe_tp", std::max<Int>(instance.devices() / instance.moeEp, 1));
  if (instance.runtime.takes("ep_level")) {
    instance.epLevel = role.epLevel.valueOr(0);
  }
  if (role.routingCutoff.is(true)) {
    instance.routedShare = std::clamp(role.topkScaling.valueOr(1), 0.0, 1.0);
  }
}

void readDrafts(const Role& role, Needs& needs, Instance& instance) {
  instance.draftTokens = std::clamp<Int>(role.draftTokens(), 0, kLargestDegree);
  const Text& method = role.speculativeMethod;
  if (instance.shape.mtpLayers == 0 || (method && !contains(*method, "mtp"))) {
    return;
  }
  needs.require(role.mtp || !role.mtp.given(), "whether MTP is on");
  instance.mtpLayer = instance.draftTokens > 0;
  needs.require(!instance.mtpLayer || method || !method.given(), "the speculative method");
}

void readLimits(const Role& role, Needs& needs, Instance& instance) {
  const RuntimeTraits& runtime = instance.runtime;
  const StockLimits& defaults = runtime.stockLimits;
  if (!instance.tuning.fixedCacheBytes) {
    instance.memoryFraction =
        role.memoryFraction.valueOr(role.memoryFraction.given() ? 0 : defaults.memoryFraction);
    needs.require(instance.memoryFraction > 0 && instance.memoryFraction <= 1,
                  "the memory fraction");
  }
  instance.requestTokens =
      needs.count(role.maxSeqLen, "the longest sequence",
                  runtime.takesLengthFromModel ? instance.shape.longestContext : 0, kLargestLimit);
  instance.batchLimit = limitOr(role.maxBatchSize, defaults.batchSize);
  instance.stepTokens = limitOr(
      runtime.chunksPrefill ? role.maxBatchedTokens : role.maxPrefillTokens, defaults.stepTokens);
  if (runtime.chunksPrefill) {
    return;
  }
  instance.requestTokens =
      std::min(instance.requestTokens, limitOr(role.maxInputTokenLen, kLargestLimit) +
                                           limitOr(role.maxIterTimes, kLargestLimit));
  if (role.kind == RoleKind::Decode) {
    instance.stepTokens = instance.batchLimit * (1 + instance.draftTokens);
  }
}

}  // namespace

InstanceReading readInstance(const Deployment& deployment, const Role& role) {
  const Model& model = deployment.model;
  if (!model.shape) {
    return {std::nullopt, "the model's shape"};
  }
  if (!deployment.hardware) {
    return {std::nullopt, "the hardware"};
  }
  if (!model.quantization) {
    return {std::nullopt, "the model's quantization"};
  }
  if (model.quantization.is(Quantization::Fp8)) {
    return {std::nullopt, "the size of FP8 weights on a device"};
  }
  if (model.quantization.is(Quantization::Other)) {
    return {std::nullopt, "the size of this quantization"};
  }
  if (!role.tuning.unmodelled.empty()) {
    return {std::nullopt, "the effect of " + role.tuning.unmodelled};
  }

  Instance instance{.shape = *model.shape,
                    .hardware = *deployment.hardware,
                    .tuning = role.tuning,
                    .runtime = deployment.runtime(),
                    .calibration = readCalibration(deployment.calibration),
                    .kind = role.kind,
                    .quantization = *model.quantization,
                    .int8Cache = model.hasInt8Cache() || role.tuning.int8Cache};
  Needs needs;
  readDegrees(role, needs, instance);
  readDrafts(role, needs, instance);
  readLimits(role, needs, instance);
  if (!needs.missing().empty()) {
    return {std::nullopt, needs.missing()};
  }
  return {instance, {}};
}

}  // namespace moeconf
