#include "sizing/instance.hpp"

namespace moeconf {
namespace {

/// Far above any real degree, and small enough that a product of three cannot overflow.
constexpr Int kLargestDegree = Int{1} << 16U;

/// Returns nothing for a fact that is given but unknown: the engine will not use its default then.
template <class T>
std::optional<T> valueOrDefault(const Fact<T>& fact, std::optional<T> engineDefault) {
  if (fact || fact.given()) {
    return fact.value;
  }
  return engineDefault;
}

/// Reads facts, and remembers the first one that is needed but not usable.
class RequiredFacts {
 public:
  const std::optional<std::string>& firstMissing() const { return firstMissing_; }

  void require(bool usable, std::string_view name) {
    if (!usable && !firstMissing_) {
      firstMissing_ = name;
    }
  }

  /// Returns 1 for a value that is not usable, so that reading can continue.
  Int count(std::optional<Int> value, std::string_view name, Int largest) {
    const bool usable = value && *value >= 1 && *value <= largest;
    require(usable, name);
    return usable ? *value : 1;
  }

  Int degree(const Count& fact, std::string_view name,
             std::optional<Int> engineDefault = std::nullopt) {
    return count(valueOrDefault(fact, engineDefault), name, kLargestDegree);
  }

 private:
  std::optional<std::string> firstMissing_;
};

std::optional<EpLevel> epLevelOf(const Role& role) {
  for (const EpLevel level : {EpLevel::AllGather, EpLevel::AllToAll}) {
    if (role.epLevel.is(static_cast<Int>(level))) {
      return level;
    }
  }
  return std::nullopt;
}

void readAttentionDegrees(const Deployment& deployment, const Role& role, RequiredFacts& facts,
                          Instance& instance) {
  instance.dp = facts.degree(role.dp, "dp");
  instance.tp = facts.degree(role.tp, "tp");
  instance.cp = facts.degree(role.cp, "cp", 1);
  instance.sp = facts.degree(role.sp, "sp", 1);
  instance.pp = facts.degree(deployment.runtime().stagesOf(role), "pp", 1);
}

void readExpertSettings(const Role& role, RequiredFacts& facts, Instance& instance) {
  if (!instance.shape.isMoe()) {
    return;
  }

  instance.moeEp = facts.degree(role.moeEp, "moe_ep");
  const Int devicesPerExpertRank = std::max<Int>(instance.devices() / instance.moeEp, 1);
  instance.moeTp = facts.degree(role.moeTp, "moe_tp", devicesPerExpertRank);

  if (instance.runtime.takes("ep_level")) {
    instance.epLevel = epLevelOf(role);
  }
  if (role.routingCutoff.is(true)) {
    instance.routedFraction = std::clamp(role.topkScaling.valueOr(1), 0.0, 1.0);
  }
}

void readDrafts(const Role& role, RequiredFacts& facts, Instance& instance) {
  instance.draftTokens = std::clamp<Int>(role.draftTokens(), 0, kLargestDegree);

  const Text& method = role.speculativeMethod;
  const bool usesOtherMethod = method && !isMtpMethod(*method);
  if (instance.shape.mtpLayers == 0 || usesOtherMethod) {
    return;
  }

  facts.require(role.mtp || !role.mtp.given(), "whether MTP is on");
  instance.usesMtpLayer = instance.draftTokens > 0;
  if (instance.usesMtpLayer) {
    facts.require(method || !method.given(), "the speculative method");
  }
}

void readMemoryFraction(const Role& role, RequiredFacts& facts, Instance& instance) {
  if (instance.tuning.fixedCacheBytes) {
    return;
  }

  const double stockFraction =
      instance.tuning.stockMemoryFraction.value_or(instance.runtime.stockLimits.memoryFraction);
  const std::optional<double> fraction = valueOrDefault<double>(role.memoryFraction, stockFraction);
  facts.require(fraction && *fraction > 0 && *fraction <= 1, "the memory fraction");
  instance.memoryFraction = fraction.value_or(1);
}

/// For a limit that changes only estimated figures. If it were required, not knowing it would hide
/// a verdict that is certain.
Int limitOr(const Count& limit, Int fallback) {
  return limit.above(0) ? std::min(*limit, kLargestLimit) : fallback;
}

void readRequestLength(const Role& role, RequiredFacts& facts, Instance& instance) {
  std::optional<Int> defaultLength;
  if (instance.runtime.takesLengthFromModel) {
    defaultLength = instance.shape.longestContext;
  }
  instance.requestTokens = facts.count(valueOrDefault(role.maxSeqLen, defaultLength),
                                       "the longest sequence", kLargestLimit);

  // A runtime that takes prompts whole also limits the prompt and the answer separately.
  if (!instance.runtime.chunksPrefill) {
    const Int longestPrompt = limitOr(role.maxInputTokenLen, kLargestLimit);
    const Int longestAnswer = limitOr(role.maxIterTimes, kLargestLimit);
    instance.requestTokens = std::min(instance.requestTokens, longestPrompt + longestAnswer);
  }
}

void readStepLimits(const Role& role, Instance& instance) {
  const StockLimits& defaults = instance.runtime.stockLimits;
  instance.batchLimit = limitOr(role.maxBatchSize, defaults.batchSize);

  if (instance.runtime.chunksPrefill) {
    instance.stepTokens = limitOr(role.maxBatchedTokens, defaults.stepTokens);
  } else if (role.kind == RoleKind::Decode) {
    instance.stepTokens = instance.batchLimit * instance.decodeTokens();
  } else {
    instance.stepTokens = limitOr(role.maxPrefillTokens, defaults.stepTokens);
  }
}

/// Names the first fact without which no formula applies.
std::optional<std::string> missingBasicFact(const Deployment& deployment, const Role& role) {
  const Model& model = deployment.model;
  if (!model.shape) {
    return "the model's shape";
  }
  if (deployment.hardware == nullptr) {
    return "the hardware";
  }
  if (!model.quantization) {
    return "the model's quantization";
  }
  if (!deployment.hardware->canBeSized()) {
    return "the memory that " + deployment.hardware->name + " devices have for the engine";
  }
  if (needsFp8(*model.quantization)) {
    return "the size of FP8 weights on a device";
  }
  if (model.quantization.is(Quantization::Other)) {
    return "the size of this quantization";
  }
  if (role.tuning.unmodelled) {
    return "the effect of " + *role.tuning.unmodelled;
  }
  return std::nullopt;
}

}  // namespace

InstanceReading readInstance(const Deployment& deployment, const Role& role) {
  if (const auto missing = missingBasicFact(deployment, role)) {
    return {.missing = *missing};
  }

  const Model& model = deployment.model;
  Instance instance{.shape = *model.shape,
                    .hardware = *deployment.hardware,
                    .tuning = role.tuning,
                    .runtime = deployment.runtime(),
                    .calibration = readCalibration(deployment.calibration),
                    .kind = role.kind,
                    .quantization = *model.quantization,
                    .int8Cache = model.hasInt8Cache() || role.tuning.int8Cache};

  RequiredFacts facts;
  readAttentionDegrees(deployment, role, facts, instance);
  readExpertSettings(role, facts, instance);
  readDrafts(role, facts, instance);
  readMemoryFraction(role, facts, instance);
  readRequestLength(role, facts, instance);
  readStepLimits(role, instance);

  if (facts.firstMissing()) {
    return {.missing = *facts.firstMissing()};
  }
  return {.instance = instance};
}

}  // namespace moeconf
