#include <cmath>
#include <limits>
#include <random>

#include "catalog/catalog.hpp"
#include "sizing/speed.hpp"
#include "sizing_support.hpp"

namespace moeconf::test::sizing {
namespace {

// Sizes from the config.json of DeepSeek-R1.
namespace r1 {
constexpr double kLayers = 61;
constexpr double kDenseLayers = 3;
constexpr double kExpertLayers = kLayers - kDenseLayers;
constexpr double kHidden = 7168;
constexpr double kVocabulary = 129280;
constexpr double kHeads = 128;
constexpr double kValueSize = 128;
constexpr double kKvRank = 512;
constexpr double kRopeSize = 64;
constexpr double kDenseWidth = 18432;
constexpr double kExpertWidth = 2048;

/// One token in one layer, in BF16.
constexpr double kCacheEntryBytes = 2 * (kKvRank + kRopeSize);
}  // namespace r1

// Sizes from the config.json of Qwen3-30B-A3B.
namespace qwen {
constexpr double kLayers = 48;
constexpr double kHidden = 2048;
constexpr double kVocabulary = 151936;
constexpr double kHeads = 32;
constexpr double kKvHeads = 4;
constexpr double kHeadSize = 128;
constexpr double kExperts = 128;
constexpr double kExpertsPerToken = 8;
constexpr double kExpertWidth = 768;

// The parameters of the parts of one layer.
constexpr double kAttention = 2 * kHidden * kHeadSize * (kHeads + kKvHeads);
constexpr double kRouter = kHidden * kExperts;
constexpr double kExpert = 3 * kHidden * kExpertWidth;
}  // namespace qwen

Deployment deepSeekR1(const Role& role, std::string_view engine = "vllm") {
  return deploymentOf("deepseek-r1", Quantization::W8A8, {role}, "A3", engine);
}

InstanceSpeed speedOf(const Deployment& deployment, const Load& load) {
  return instanceSpeed(deployment, deployment.roles.back(), load).value();
}

TEST(Weights, AddUpTensorByTensor) {
  using namespace qwen;
  constexpr double kTp = 2;
  const double layer = kAttention / kTp + kRouter + kExperts / kTp * kExpert;
  const double embeddingAndHead = 2 * kVocabulary * kHidden / kTp;

  const Deployment deployment = deploymentOf("qwen3-30b-a3b", Quantization::Bf16, {roleOf(1, 2)});
  EXPECT_DOUBLE_EQ(memoryOf(deployment).weights, 2 * (kLayers * layer + embeddingAndHead));
}

TEST(Weights, FollowTheQuantization) {
  Role role = roleOf(1, 1);
  setDraftTokens(role, 1);
  const auto weightsGiB = [&](Quantization quantization) {
    const Deployment deployment = deploymentOf("deepseek-r1", quantization, {role}, "A3", "mindie");
    return memoryOf(deployment).weights / kGibibyte;
  };

  EXPECT_NEAR(weightsGiB(Quantization::Bf16), 1271.5, 0.1);
  EXPECT_NEAR(weightsGiB(Quantization::W8A8), 639.3, 0.1);
  EXPECT_NEAR(weightsGiB(Quantization::W4A8), 336.0, 0.1);
}

TEST(Weights, FollowLocalDegreesAndRedundantExperts) {
  using namespace r1;
  const auto bytesAddedBy = [](const Tuning& tuning) {
    Role role = roleOf(32, 1);
    const double usual = memoryOf(deepSeekR1(role)).weights;
    role.tuning = tuning;
    return memoryOf(deepSeekR1(role)).weights - usual;
  };

  const double expertBytes = 3 * kHidden * kExpertWidth;
  const double scaleBytes = 4 * (2 * kExpertWidth + kHidden);
  EXPECT_DOUBLE_EQ(bytesAddedBy({.redundantExperts = 1}),
                   kExpertLayers * (expertBytes + scaleBytes));

  // A local degree of 2 saves half of the tensor.
  const double outputProjectionBytes = kHeads * kValueSize * kHidden;
  const double vocabularyBytes = 2 * kVocabulary * kHidden;
  const double denseMlpBytes = 3 * kHidden * kDenseWidth;
  EXPECT_DOUBLE_EQ(bytesAddedBy({.outputProjectionTp = 2}), -kLayers * outputProjectionBytes / 2);
  EXPECT_DOUBLE_EQ(bytesAddedBy({.headTp = 2}), -vocabularyBytes / 2);
  EXPECT_DOUBLE_EQ(bytesAddedBy({.embeddingTp = 2}), -vocabularyBytes / 2);
  EXPECT_DOUBLE_EQ(bytesAddedBy({.denseTp = 2}), -kDenseLayers * denseMlpBytes / 2);
  EXPECT_DOUBLE_EQ(bytesAddedBy({.sharedExpertTp = 2}), -kExpertLayers * expertBytes / 2);
}

double cacheBytesPerToken(std::string_view model, const Role& role,
                          Quantization quantization = Quantization::W8A8) {
  return memoryOf(deploymentOf(model, quantization, {role})).kvBytesPerToken;
}

TEST(Cache, FollowsTheKindOfAttention) {
  const Role role = roleOf(2, 8);

  EXPECT_EQ(cacheBytesPerToken("deepseek-r1", role), 70272);
  EXPECT_EQ(cacheBytesPerToken("deepseek-r1", role, Quantization::W8A8C8),
            r1::kLayers * (r1::kKvRank + 2 * r1::kRopeSize));
  EXPECT_EQ(cacheBytesPerToken("deepseek-v3.2", role), 85888);

  // Each device has one of the model's four KV heads.
  EXPECT_EQ(cacheBytesPerToken("qwen3-235b-a22b", role), 192512 / 4);
}

TEST(Cache, IncludesTheMtpLayerOnlyIfItIsUsed) {
  using namespace r1;
  Role role = roleOf(2, 8);
  setDraftTokens(role, 3);
  EXPECT_EQ(cacheBytesPerToken("deepseek-r1", role), (kLayers + 1) * kCacheEntryBytes);

  // Kimi-K2 has the same cache, but no MTP layer.
  EXPECT_EQ(cacheBytesPerToken("kimi-k2", role), kLayers * kCacheEntryBytes);

  role.speculativeMethod = known<std::string>("eagle3");
  EXPECT_EQ(cacheBytesPerToken("deepseek-r1", role), kLayers * kCacheEntryBytes);
}

TEST(Cache, IsDividedBySpAndPp) {
  Role role = roleOf(2, 8);
  role.sp = count(8);
  EXPECT_EQ(cacheBytesPerToken("deepseek-r1", role), r1::kLayers * r1::kCacheEntryBytes / 8);

  constexpr double kLayersOfLargestStage = 16;
  role.pp = count(4);
  EXPECT_EQ(cacheBytesPerToken("deepseek-r1", role),
            kLayersOfLargestStage * r1::kCacheEntryBytes / 8);
}

TEST(Memory, OverheadFollowsTheStepOrTheSite) {
  Role role = roleOf(32, 1, RoleKind::Decode);
  role.maxPrefillTokens = count(18000);
  role.maxBatchedTokens = count(256);
  role.maxBatchSize = count(50);
  role.tuning.hcclBufferMiB = 512;
  setDraftTokens(role, 1);

  const Calibration fitted = readCalibration({});
  const double runtimeAndBuffers = (fitted.runtimeGiB + 1) * kGibibyte;
  const double activationsPerToken = fitted.activationBytes * r1::kHidden;
  EXPECT_DOUBLE_EQ(memoryOf(deepSeekR1(role)).overhead,
                   runtimeAndBuffers + activationsPerToken * 256);

  // MindIE's decode step has 50 requests of two tokens each.
  Deployment deployment = deepSeekR1(role, "mindie");
  EXPECT_DOUBLE_EQ(memoryOf(deployment).overhead, runtimeAndBuffers + activationsPerToken * 100);

  constexpr double kVisibleBytesOfA3 = 65787658240;
  EXPECT_DOUBLE_EQ(memoryOf(deployment).limit, 0.8 * kVisibleBytesOfA3);

  role.kind = RoleKind::Mixed;
  EXPECT_DOUBLE_EQ(memoryOf(deepSeekR1(role)).overhead,
                   runtimeAndBuffers + fitted.prefillGiB * kGibibyte + activationsPerToken * 256);

  deployment.calibration = Node::object({{"overheadGiB", 7}});
  EXPECT_DOUBLE_EQ(memoryOf(deployment).overhead, 7 * kGibibyte);
}

TEST(Memory, OnlyTheCertainCaseDoesNotFit) {
  Deployment deployment = deepSeekR1(roleOf(2, 8));
  EXPECT_EQ(memoryOf(deployment).verdict, Verdict::Fits);

  deployment.calibration = Node::object({{"overheadGiB", 60}});
  const MemoryEstimate memory = memoryOf(deployment);
  EXPECT_EQ(memory.verdict, Verdict::Tight);
  EXPECT_EQ(memory.kvTokens, 0);

  constexpr Int kBlockTokens = 128;
  const double bytesPerToken = r1::kLayers * r1::kCacheEntryBytes;
  const auto withoutOverhead = static_cast<Int>((memory.limit - memory.weights) / bytesPerToken);
  const Int longest = withoutOverhead / kBlockTokens * kBlockTokens;
  deployment.roles[0].maxSeqLen = count(longest);
  EXPECT_EQ(memoryOf(deployment).verdict, Verdict::Tight);

  deployment.roles[0].maxSeqLen = count(longest + 1);
  EXPECT_EQ(memoryOf(deployment).verdict, Verdict::DoesNotFit);
}

TEST(Memory, AFixedCacheReplacesTheBudget) {
  const auto withCacheGiB = [](double size) {
    Role role = roleOf(2, 8);
    role.memoryFraction = unknown<double>();
    role.tuning.fixedCacheBytes = size * kGibibyte;
    return memoryOf(deepSeekR1(role));
  };

  EXPECT_EQ(withCacheGiB(1).verdict, Verdict::DoesNotFit);
  EXPECT_EQ(withCacheGiB(4).verdict, Verdict::Fits);
  EXPECT_EQ(withCacheGiB(4).kvTokens, 61056);
  EXPECT_EQ(withCacheGiB(4).concurrentRequests, 6);
  EXPECT_EQ(withCacheGiB(16).verdict, Verdict::Tight);
  EXPECT_EQ(withCacheGiB(20).verdict, Verdict::DoesNotFit);
}

TEST(Memory, MindIeNeedsRoomOnlyForWhatItAccepts) {
  Role role = roleOf(2, 8);
  role.maxInputTokenLen = count(2000);
  role.maxIterTimes = count(500);

  EXPECT_EQ(memoryOf(deepSeekR1(role, "mindie")).requestTokens, 2500);
  EXPECT_EQ(memoryOf(deepSeekR1(role)).requestTokens, 16384);
}

TEST(Memory, CatchesLaunchesThatRanOutOfMemory) {
  const Deployment oneNode =
      deploymentOf("qwen3-235b-a22b", Quantization::Bf16, {roleOf(1, 8)}, "A2");
  EXPECT_EQ(memoryOf(oneNode).verdict, Verdict::DoesNotFit);

  Role role = roleOf(4, 8);
  role.maxSeqLen = count(200000);
  role.memoryFraction = known(0.95);
  const Deployment longContext = deploymentOf("glm-5", Quantization::Bf16, {role}, "A2");
  EXPECT_EQ(memoryOf(longContext).verdict, Verdict::DoesNotFit);
}

TEST(Memory, NamesWhatItDoesNotKnow) {
  struct Case {
    std::string expectedWord;
    void (*removeFact)(Deployment&);
  };
  const std::vector<Case> cases = {
      {"shape", [](Deployment& d) { d.model.shape.reset(); }},
      {"hardware", [](Deployment& d) { d.hardware = nullptr; }},
      {"quantization", [](Deployment& d) { d.model.quantization = {}; }},
      {"FP8", [](Deployment& d) { d.model.quantization = known(Quantization::Fp8); }},
      {"offload", [](Deployment& d) { d.roles[0].tuning.unmodelled = "offload"; }},
      {"tp", [](Deployment& d) { d.roles[0].tp = count(0); }},
      {"cp", [](Deployment& d) { d.roles[0].cp = unknown<Int>(); }},
      {"MTP", [](Deployment& d) { d.roles[0].mtp = unknown<bool>(); }},
      {"fraction", [](Deployment& d) { d.roles[0].memoryFraction = unknown<double>(); }},
      {"sequence", [](Deployment& d) { d.roles[0].maxSeqLen = unknown<Int>(); }}};

  for (const Case& each : cases) {
    SCOPED_TRACE(each.expectedWord);
    Deployment deployment = deepSeekR1(roleOf(2, 8));
    each.removeFact(deployment);

    EXPECT_EQ(memoryOf(deployment).verdict, Verdict::Unknown);
    EXPECT_TRUE(contains(memoryOf(deployment).unknownBecause, each.expectedWord));
    EXPECT_FALSE(estimateSpeed(deployment, {.inputTokens = 100, .outputTokens = 100}));
  }
}

TEST(Speed, OneRequestOnOneDeviceIsBoundByReading) {
  using namespace qwen;
  constexpr double kLayerMs = 0.25;
  Deployment deployment = deploymentOf("qwen3-30b-a3b", Quantization::W8A8, {roleOf(1, 1)});
  deployment.calibration = Node::object({{"memoryEfficiency", 0.5},
                                         {"layerMs", kLayerMs},
                                         {"servingLayerMs", 0.5},
                                         {"servingTokenMs", 2}});
  const Load load{.inputTokens = 1000, .outputTokens = 200, .concurrency = 1};

  // The router, the cache and the head are BF16. The other weights are INT8.
  constexpr double kMeanContext = 1100;
  const double expertBytes = kExpert + 4 * (2 * kExpertWidth + kHidden);
  const double cacheBytes = kMeanContext * 2 * 2 * kKvHeads * kHeadSize;
  const double layerBytes = kAttention + 2 * kRouter + kExpertsPerToken * expertBytes + cacheBytes;
  const double stepBytes = kLayers * layerBytes + 2 * kVocabulary * kHidden;

  // This is half of the peak rate of an A3 device.
  const double bytesPerMs = 0.8 * 1024 * kGibibyte / 1000;
  const double servingMs = kLayers * 0.5 + 2;
  EXPECT_NEAR(estimateSpeed(deployment, load)->tpotMs,
              stepBytes / bytesPerMs + kLayers * kLayerMs + servingMs, 1e-6);
}

constexpr Load kEvenLoad{.inputTokens = 1000, .outputTokens = 1000};

TEST(Speed, ConcurrencyStopsAtTheCache) {
  // The mean length of 1500 tokens takes 12 blocks.
  constexpr Int kTokensPerRequest = 1536;
  constexpr Int kDp = 2;
  const Deployment deployment = deepSeekR1(roleOf(kDp, 8));

  const InstanceSpeed speed = speedOf(deployment, kEvenLoad);
  EXPECT_EQ(speed.concurrency, memoryOf(deployment).kvTokens / kTokensPerRequest * kDp);
  EXPECT_DOUBLE_EQ(estimateSpeed(deployment, kEvenLoad)->outputTokensPerSecond,
                   speed.outputTokensPerSecond);

  EXPECT_FALSE(estimateSpeed(deployment, {.inputTokens = 1'000'000, .outputTokens = 1}));
}

TEST(Speed, ConcurrencyStopsAtTheBatchLimit) {
  Role role = roleOf(2, 8);
  role.maxBatchSize = count(4);

  EXPECT_EQ(speedOf(deepSeekR1(role), kEvenLoad).concurrency, 8);
}

TEST(Speed, ConcurrencyStopsAtTheTarget) {
  const Deployment deployment = deepSeekR1(roleOf(2, 8));
  const double targetMs = 0.8 * speedOf(deployment, kEvenLoad).tpotMs;

  Load withTarget = kEvenLoad;
  withTarget.tpotTargetMs = targetMs;
  const InstanceSpeed withinTarget = speedOf(deployment, withTarget);
  EXPECT_LE(withinTarget.tpotMs, targetMs);

  Load oneMore = kEvenLoad;
  oneMore.concurrency = withinTarget.concurrency + 1;
  EXPECT_GT(estimateSpeed(deployment, oneMore)->tpotMs, targetMs);

  withTarget.tpotTargetMs = 0.1;
  EXPECT_EQ(speedOf(deployment, withTarget).concurrency, 1);
}

TEST(Speed, TheSlowerSideLimitsASplitDeployment) {
  Deployment deployment =
      deploymentOf("deepseek-r1", Quantization::W8A8,
                   {roleOf(2, 8, RoleKind::Prefill), roleOf(32, 1, RoleKind::Decode)});
  Role& prefill = deployment.roles[0];
  const Load load{.inputTokens = 8000, .outputTokens = 500};

  const SpeedEstimate onePrefill = estimateSpeed(deployment, load).value();
  EXPECT_EQ(onePrefill.limitedBy, Phase::Prefill);
  EXPECT_DOUBLE_EQ(onePrefill.outputTokensPerSecond,
                   instanceSpeed(deployment, prefill, load)->promptsPerSecond * 500);

  prefill.instances = count(static_cast<Int>(std::ceil(*onePrefill.prefillPerDecode)));
  const SpeedEstimate enoughPrefill = estimateSpeed(deployment, load).value();
  EXPECT_EQ(enoughPrefill.limitedBy, Phase::Decode);
  EXPECT_DOUBLE_EQ(enoughPrefill.outputTokensPerSecond,
                   speedOf(deployment, load).outputTokensPerSecond);

  deployment.roles.pop_back();
  EXPECT_FALSE(estimateSpeed(deployment, load));
}

Deployment splitR1() {
  return deploymentOf("deepseek-r1", Quantization::W8A8,
                      {roleOf(2, 8, RoleKind::Prefill), roleOf(32, 1, RoleKind::Decode)});
}

TEST(Speed, LatencyAndThroughputAgree) {
  for (const Deployment& deployment : {deepSeekR1(roleOf(2, 8)), splitR1()}) {
    double lastTtftMs = 0;
    for (const Int clients : {1, 7, 64, 500, 20000}) {
      Load load = kEvenLoad;
      load.concurrency = clients;
      const SpeedEstimate speed = estimateSpeed(deployment, load).value();

      const double requestSeconds = (speed.ttftMs + 1000 * speed.tpotMs) / 1000;
      const double requestsPerSecond = speed.outputTokensPerSecond / 1000;
      EXPECT_NEAR(requestsPerSecond * requestSeconds / real(clients), 1, 1e-9) << clients;
      EXPECT_GT(speed.ttftMs, lastTtftMs) << clients;
      lastTtftMs = speed.ttftMs;
    }
  }
}

TEST(Speed, PromptsPauseTheAnswersOfAMixedInstance) {
  const Load load{.inputTokens = 4000, .outputTokens = 100, .concurrency = 32};
  const double mixedMs = estimateSpeed(deepSeekR1(roleOf(2, 8)), load)->tpotMs;

  Deployment split = splitR1();
  split.roles[1] = roleOf(2, 8, RoleKind::Decode);
  EXPECT_GT(mixedMs, 1.2 * estimateSpeed(split, load)->tpotMs);
}

TEST(Speed, TheFirstTokenWaitsForTheCacheToMove) {
  const Deployment deployment = splitR1();
  const Load load{.inputTokens = 12800, .outputTokens = 100, .concurrency = 1};
  const double prefillMs = instanceSpeed(deployment, deployment.roles[0], load)->ttftMs;

  const double bytes = 12800 * r1::kLayers * r1::kCacheEntryBytes;
  const double bytesPerMs = 0.7 * 196e6;
  EXPECT_NEAR(estimateSpeed(deployment, load)->ttftMs - prefillMs, bytes / bytesPerMs, 1e-6);
}

TEST(Speed, ConcurrencyStopsAtTheTtftTarget) {
  for (const Deployment& deployment : {deepSeekR1(roleOf(2, 8)), splitR1()}) {
    Load load = kEvenLoad;
    const SpeedEstimate unlimited = estimateSpeed(deployment, load).value();

    load.ttftTargetMs = 0.6 * unlimited.ttftMs;
    const SpeedEstimate limited = estimateSpeed(deployment, load).value();
    EXPECT_LE(limited.ttftMs, *load.ttftTargetMs);
    EXPECT_GT(limited.ttftMs, 0.9 * *load.ttftTargetMs);
    EXPECT_LT(limited.concurrency, unlimited.concurrency);
  }
}

TEST(Speed, AnEagerStepTakesAtLeastItsLaunches) {
  Deployment deployment = deepSeekR1(roleOf(2, 8));
  deployment.calibration =
      parse("{eagerLayerMs: 10, servingLayerMs: 0, servingTokenMs: 0, firstTokenMs: 0}");
  const auto speedWith = [&](EagerSteps steps) {
    deployment.roles[0].tuning.eagerSteps = steps;
    return *estimateSpeed(deployment, {.inputTokens = 10, .outputTokens = 10, .concurrency = 1});
  };

  EXPECT_LT(speedWith(EagerSteps::None).ttftMs, 100);
  EXPECT_LT(speedWith(EagerSteps::Prefill).tpotMs, 100);
  EXPECT_NEAR(speedWith(EagerSteps::Prefill).ttftMs, 10 * r1::kLayers, 1e-6);
  EXPECT_NEAR(speedWith(EagerSteps::All).tpotMs, 10 * r1::kLayers, 1e-6);
}

/// Random deployments and loads whose values are at the ends of their ranges, or beyond them.
class ExtremeInputs {
 public:
  Deployment deployment(std::string_view engine) {
    const Role onlyRole = role();
    const std::string& model = models_[random_() % models_.size()];

    Deployment result = deploymentOf(model, Quantization::W4A8, {onlyRole}, "A2", engine);
    for (const std::string& key : builtIn("sizing.json").keys()) {
      result.calibration.set(key, pick({-1, 0, 1, kHuge}));
    }
    return result;
  }

  Load load() {
    return {.inputTokens = pick({0, 1, 5000, kHuge}),
            .outputTokens = pick({1, 5000}),
            .concurrency = aboveZero(pick({0, 1, kHuge})),
            .ttftTargetMs = real(pick({1, kHuge}))};
  }

 private:
  static constexpr Int kHuge = std::numeric_limits<Int>::max();

  Int pick(std::initializer_list<Int> values) {
    return *(values.begin() + random_() % values.size());
  }

  Role role() {
    Role r = roleOf(1, 1);
    for (Count* degree : {&r.dp, &r.tp, &r.cp, &r.sp, &r.pp, &r.moeEp, &r.moeTp}) {
      *degree = count(pick({1, 3, 64, 65536}));
    }
    for (Count* limit :
         {&r.maxBatchSize, &r.maxBatchedTokens, &r.maxPrefillTokens, &r.maxIterTimes}) {
      *limit = count(pick({-1, 0, 1, kHuge}));
    }

    r.epLevel = count(pick({1, 2}));
    setDraftTokens(r, pick({0, 1, kHuge}));
    return r;
  }

  std::mt19937 random_{1};
  Strings models_ = modelIds();
};

TEST(Sizing, ExtremeInputsGiveFiniteFigures) {
  ExtremeInputs inputs;
  for (int round = 0; round < 2000; ++round) {
    const Deployment deployment = inputs.deployment(round % 2 == 0 ? "vllm" : "mindie");

    EXPECT_TRUE(std::isfinite(memoryOf(deployment).kvBudget));
    if (const auto speed = estimateSpeed(deployment, inputs.load())) {
      EXPECT_TRUE(std::isfinite(speed->ttftMs + speed->tpotMs + speed->outputTokensPerSecond));
    }
  }
}

}  // namespace
}  // namespace moeconf::test::sizing
