#include <cmath>
#include <iostream>
#include <limits>
#include <random>

#include "catalog/catalog.hpp"
#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_shape.hpp"
#include "sizing/memory.hpp"
#include "sizing/speed.hpp"
#include "sizing/step_time.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

template <class T>
Fact<T> known(T value) {
  return {std::move(value), Origin::engineDefault()};
}
Count count(Int value) {
  return known(value);
}

template <class T>
Fact<T> unknown() {
  return {std::nullopt, Origin::engineDefault()};
}

Role roleOf(Int dp, Int tp, RoleKind kind = RoleKind::Mixed) {
  return {.kind = kind,
          .maxSeqLen = count(16384),
          .dp = count(dp),
          .tp = count(tp),
          .moeEp = count(dp * tp),
          .moeTp = count(1)};
}

Deployment deploymentOf(std::string_view model, Quantization quantization, std::vector<Role> roles,
                        std::string_view hardware = "A3", std::string_view engine = "vllm") {
  return {.engine = findEngineFacts(engine).value(),
          .hardware = findHardware(hardware),
          .model = {.shape = builtInShape(model), .quantization = known(quantization)},
          .roles = std::move(roles)};
}

Deployment r1(const Role& role, std::string_view engine = "vllm") {
  return deploymentOf("deepseek-r1", Quantization::W8A8, {role}, "A3", engine);
}

MemoryEstimate memoryOf(const Deployment& deployment) {
  return estimateMemory(deployment, deployment.roles.back());
}

InstanceSpeed speedOf(const Deployment& deployment, const Load& load) {
  return instanceSpeed(deployment, deployment.roles.back(), load).value();
}

void draft(Role& role, Int tokens) {
  role.mtp = known(tokens > 0);
  role.speculativeTokens = count(tokens);
}

TEST(Weights, AddUpTensorByTensor) {
  const double attention = (2.0 * 2048 * 32 * 128 + 2.0 * 2048 * 4 * 128) / 2;
  const double layer = attention + 2048.0 * 128 + 64 * 3.0 * 2048 * 768;
  EXPECT_DOUBLE_EQ(
      memoryOf(deploymentOf("qwen3-30b-a3b", Quantization::Bf16, {roleOf(1, 2)})).weights,
      2 * (48 * layer + 151936.0 * 2048));
}

TEST(Weights, FollowTheQuantization) {
  Role role = roleOf(1, 1);
  draft(role, 1);
  const auto gib = [&](Quantization quantization) {
    return memoryOf(deploymentOf("deepseek-r1", quantization, {role}, "A3", "mindie")).weights /
           kGibibyte;
  };
  EXPECT_NEAR(gib(Quantization::Bf16), 1271.5, 0.1);
  EXPECT_NEAR(gib(Quantization::W8A8), 639.3, 0.1);
  EXPECT_NEAR(gib(Quantization::W4A8), 334.8, 0.1);
}

TEST(Weights, FollowLocalDegreesAndRedundantExperts) {
  const auto added = [](const Tuning& tuning) {
    Role role = roleOf(32, 1);
    role.tuning = tuning;
    return memoryOf(r1(role)).weights - memoryOf(r1(roleOf(32, 1))).weights;
  };
  EXPECT_DOUBLE_EQ(added({.redundantExperts = 1}),
                   58 * (3.0 * 7168 * 2048 + 4 * (2 * 2048 + 7168)));
  EXPECT_DOUBLE_EQ(added({.outputProjectionTp = 2}), -61.0 * 128 * 128 * 7168 / 2);
  EXPECT_DOUBLE_EQ(added({.headTp = 2}), -129280.0 * 7168);
  EXPECT_DOUBLE_EQ(added({.embeddingTp = 2}), -129280.0 * 7168);
  EXPECT_DOUBLE_EQ(added({.denseTp = 2}), -3 * 3.0 * 7168 * 18432 / 2);
  EXPECT_DOUBLE_EQ(added({.sharedExpertTp = 2}), -58 * 3.0 * 7168 * 2048 / 2);
}

TEST(Cache, FollowsAttentionAndDegrees) {
  const auto bytes = [](std::string_view model, const Role& role,
                        Quantization quantization = Quantization::W8A8) {
    return memoryOf(deploymentOf(model, quantization, {role})).kvBytesPerToken;
  };
  Role role = roleOf(2, 8);
  EXPECT_EQ(bytes("deepseek-r1", role), 70272);
  EXPECT_EQ(bytes("deepseek-r1", role, Quantization::W8A8C8), 61 * (512 + 2 * 64));
  EXPECT_EQ(bytes("deepseek-v3.2", role), 85888);
  EXPECT_EQ(bytes("qwen3-235b-a22b", role), 192512 / 4);
  draft(role, 3);
  EXPECT_EQ(bytes("deepseek-r1", role), 62 * 1152);
  EXPECT_EQ(bytes("kimi-k2", role), 61 * 1152);
  role.speculativeMethod = known<std::string>("eagle3");
  EXPECT_EQ(bytes("deepseek-r1", role), 61 * 1152);
  role.sp = count(8);
  EXPECT_EQ(bytes("deepseek-r1", role), 61 * 1152 / 8);
  role.pp = count(4);
  EXPECT_EQ(bytes("deepseek-r1", role), 16 * 1152 / 8);
}

TEST(Memory, OverheadFollowsTheStepOrTheSite) {
  Role role = roleOf(32, 1, RoleKind::Decode);
  role.maxPrefillTokens = count(18000);
  role.maxBatchedTokens = count(256);
  role.maxBatchSize = count(50);
  role.tuning.hcclBufferMiB = 512;
  draft(role, 1);
  EXPECT_DOUBLE_EQ(memoryOf(r1(role)).overhead, 2 * kGibibyte + 85.0 * 7168 * 256);
  Deployment deployment = r1(role, "mindie");
  EXPECT_DOUBLE_EQ(memoryOf(deployment).overhead, 2 * kGibibyte + 85.0 * 7168 * 100);
  EXPECT_DOUBLE_EQ(memoryOf(deployment).limit, 0.8 * 65787658240);
  deployment.calibration = Node::object({{"overheadGiB", 7}});
  EXPECT_DOUBLE_EQ(memoryOf(deployment).overhead, 7 * kGibibyte);
}

TEST(Memory, OnlyTheCertainCaseDoesNotFit) {
  Deployment deployment = r1(roleOf(2, 8));
  EXPECT_EQ(memoryOf(deployment).verdict, Verdict::Fits);
  deployment.calibration = Node::object({{"overheadGiB", 60}});
  const MemoryEstimate memory = memoryOf(deployment);
  EXPECT_EQ(memory.verdict, Verdict::Tight);
  EXPECT_EQ(memory.kvTokens, 0);
  const Int longest = static_cast<Int>((memory.limit - memory.weights) / 70272) / 128 * 128;
  deployment.roles[0].maxSeqLen = count(longest);
  EXPECT_EQ(memoryOf(deployment).verdict, Verdict::Tight);
  deployment.roles[0].maxSeqLen = count(longest + 1);
  EXPECT_EQ(memoryOf(deployment).verdict, Verdict::DoesNotFit);
}

TEST(Memory, AFixedCacheReplacesTheBudget) {
  const auto fixed = [](double gib) {
    Role role = roleOf(2, 8);
    role.memoryFraction = unknown<double>();
    role.tuning.fixedCacheBytes = gib * kGibibyte;
    return memoryOf(r1(role));
  };
  EXPECT_EQ(fixed(1).verdict, Verdict::DoesNotFit);
  EXPECT_EQ(fixed(4).verdict, Verdict::Fits);
  EXPECT_EQ(fixed(4).kvTokens, 61056);
  EXPECT_EQ(fixed(4).concurrentRequests, 6);
  EXPECT_EQ(fixed(16).verdict, Verdict::Tight);
  EXPECT_EQ(fixed(20).verdict, Verdict::DoesNotFit);
}

TEST(Memory, MindIeNeedsRoomOnlyForWhatItAccepts) {
  Role role = roleOf(2, 8);
  role.maxInputTokenLen = count(2000);
  role.maxIterTimes = count(500);
  EXPECT_EQ(memoryOf(r1(role, "mindie")).requestTokens, 2500);
  EXPECT_EQ(memoryOf(r1(role)).requestTokens, 16384);
}

TEST(Memory, CatchesLaunchesThatRanOutOfMemory) {
  EXPECT_EQ(
      memoryOf(deploymentOf("qwen3-235b-a22b", Quantization::Bf16, {roleOf(1, 8)}, "A2")).verdict,
      Verdict::DoesNotFit);
  Role role = roleOf(4, 8);
  role.maxSeqLen = count(200000);
  role.memoryFraction = known(0.95);
  EXPECT_EQ(memoryOf(deploymentOf("glm-5", Quantization::Bf16, {role}, "A2")).verdict,
            Verdict::DoesNotFit);
}

TEST(Memory, NamesWhatItDoesNotKnow) {
  const std::vector<std::pair<std::string, void (*)(Deployment&)>> cases = {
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
  for (const auto& [word, spoil] : cases) {
    Deployment deployment = r1(roleOf(2, 8));
    spoil(deployment);
    EXPECT_EQ(memoryOf(deployment).verdict, Verdict::Unknown) << word;
    EXPECT_TRUE(contains(memoryOf(deployment).unknownBecause, word)) << word;
    EXPECT_FALSE(estimateSpeed(deployment, {100, 100})) << word;
  }
}

TEST(Speed, OneRequestOnOneDeviceIsBoundByReading) {
  const double layer = 2.0 * 2048 * 32 * 128 + 2.0 * 2048 * 4 * 128 + 2 * 2048.0 * 128 +
                       8 * (3.0 * 2048 * 768 + 4 * (2 * 768 + 2048)) + 1100.0 * 2048;
  Deployment deployment = deploymentOf("qwen3-30b-a3b", Quantization::W8A8, {roleOf(1, 1)});
  deployment.calibration = Node::object({{"memoryEfficiency", 0.5}, {"layerMs", 0.25}});
  EXPECT_NEAR(estimateSpeed(deployment, {1000, 200, 1})->tpotMs,
              (48 * layer + 2 * 151936.0 * 2048) / (0.8 * 1024 * kGibibyte) * 1000 + 48 * 0.25,
              1e-6);
}

TEST(Speed, ConcurrencyStopsAtTheCacheTheBatchLimitOrTheTarget) {
  Deployment deployment = r1(roleOf(2, 8));
  const InstanceSpeed full = speedOf(deployment, {1000, 1000});
  EXPECT_EQ(full.concurrency, memoryOf(deployment).kvTokens / 1536 * 2);
  const double target = 0.8 * full.tpotMs;
  const InstanceSpeed held = speedOf(deployment, {1000, 1000, std::nullopt, target});
  EXPECT_LE(held.tpotMs, target);
  EXPECT_GT(estimateSpeed(deployment, {1000, 1000, held.concurrency + 1})->tpotMs, target);
  EXPECT_EQ(speedOf(deployment, {1000, 1000, std::nullopt, 0.1}).concurrency, 1);
  EXPECT_DOUBLE_EQ(estimateSpeed(deployment, {1000, 1000})->outputTokensPerSecond,
                   full.outputTokensPerSecond);
  deployment.roles[0].maxBatchSize = count(4);
  EXPECT_EQ(speedOf(deployment, {1000, 1000}).concurrency, 8);
  EXPECT_FALSE(estimateSpeed(deployment, {1'000'000, 1}));
}

TEST(Speed, TheSlowerSideLimitsASplitDeployment) {
  Deployment deployment =
      deploymentOf("deepseek-r1", Quantization::W8A8,
                   {roleOf(2, 8, RoleKind::Prefill), roleOf(32, 1, RoleKind::Decode)});
  const Load load{8000, 500};
  const SpeedEstimate starved = estimateSpeed(deployment, load).value();
  EXPECT_EQ(starved.limitedBy, Phase::Prefill);
  EXPECT_DOUBLE_EQ(starved.outputTokensPerSecond,
                   instanceSpeed(deployment, deployment.roles[0], load)->promptsPerSecond * 500);
  deployment.roles[0].instances = count(static_cast<Int>(std::ceil(*starved.prefillPerDecode)));
  const SpeedEstimate fed = estimateSpeed(deployment, load).value();
  EXPECT_EQ(fed.limitedBy, Phase::Decode);
  EXPECT_DOUBLE_EQ(fed.outputTokensPerSecond, speedOf(deployment, load).outputTokensPerSecond);
  deployment.roles.pop_back();
  EXPECT_FALSE(estimateSpeed(deployment, load));
}

TEST(Sizing, ExtremeInputsGiveFiniteFigures) {
  std::mt19937 random(1);
  const auto any = [&](std::initializer_list<Int> values) {
    return *(values.begin() + random() % values.size());
  };
  constexpr Int kHuge = std::numeric_limits<Int>::max();
  const Strings models = modelIds();
  for (int round = 0; round < 2000; ++round) {
    Role role = roleOf(1, 1);
    for (Count* degree :
         {&role.dp, &role.tp, &role.cp, &role.sp, &role.pp, &role.moeEp, &role.moeTp}) {
      *degree = count(any({1, 3, 64, 65536}));
    }
    for (Count* limit :
         {&role.maxBatchSize, &role.maxBatchedTokens, &role.maxPrefillTokens, &role.maxIterTimes}) {
      *limit = count(any({-1, 0, 1, kHuge}));
    }
    role.epLevel = count(any({1, 2}));
    draft(role, any({0, 1, kHuge}));
    Deployment deployment = deploymentOf(models[random() % models.size()], Quantization::W4A8,
                                         {role}, "A2", round % 2 == 0 ? "vllm" : "mindie");
    for (const std::string& key : builtIn("sizing.json").keys()) {
      deployment.calibration.set(key, any({-1, 0, 1, kHuge}));
    }
    EXPECT_TRUE(std::isfinite(memoryOf(deployment).kvBudget));
    const Load load{any({0, 1, 5000, kHuge}), any({1, 5000}), any({0, 1, kHuge})};
    if (const auto speed = estimateSpeed(deployment, load)) {
      EXPECT_TRUE(std::isfinite(speed->ttftMs + speed->tpotMs + speed->outputTokensPerSecond));
    }
  }
}

class Observations : public WithData {
 protected:
  static Node data(const std::string& path) { return parse(readFile(dataPath(path))); }

  static std::optional<ModelShape> shapeOf(const std::string& folder) {
    return readShape(data("models/" + folder + "/config.json")).shape;
  }

  static Role observedRole(const Node& layout, const Node& settings, RoleKind kind) {
    const auto degree = [&](std::string_view key) { return layout[key].integer().value_or(0); };
    Role role = roleOf(degree("dp"), degree("tp"), kind);
    role.moeEp = Count(layout["moe_ep"]);
    role.moeTp = Count(layout["moe_tp"]);
    role.maxSeqLen = count(settings["max_model_len"].integer().value_or(1));
    role.maxBatchSize = Count(settings["max_num_seqs"]);
    role.maxBatchedTokens = role.maxPrefillTokens =
        count(settings["max_batched_tokens"].integer().value_or(8192));
    role.memoryFraction = known(settings["memory_fraction"].number().value_or(0.9));
    role.speculativeMethod = Text(settings["draft_model"]);
    draft(role, settings["mtp"].integer().value_or(0));
    role.tuning = {.outputProjectionTp = degree("o_proj_tp"),
                   .headTp = degree("lm_head_tp"),
                   .denseTp = degree("dense_tp"),
                   .embeddingTp = degree("embed_tp"),
                   .int8Cache = settings["kv_int8"].isTrue(),
                   .hcclBufferMiB = settings["hccl_buffsize_mb"].number()};
    return role;
  }

  static Deployment observed(const Node& point, const Node& settings,
                             std::string_view engine = "vllm") {
    const Node& prefill = point["prefill"];
    Deployment deployment = deploymentOf("", *Fact<Quantization>(point["quant"]), {},
                                         Text(point["hardware"]).valueOr("A2"), engine);
    deployment.model.shape = shapeOf(point["model"].text());
    if (prefill.present()) {
      deployment.roles.push_back(observedRole(prefill["layout"], prefill, RoleKind::Prefill));
      deployment.roles[0].instances = Count(prefill["instances"]);
    }
    deployment.roles.push_back(observedRole(
        point["layout"], settings, prefill.present() ? RoleKind::Decode : RoleKind::Mixed));
    return deployment;
  }

  /// Printed, since docs/sizing.md quotes these figures.
  static double errorOf(const Node& point, std::string_view what, double estimate,
                        double observation) {
    const double error = estimate / observation - 1;
    std::cout << formatted("{:36} {:8} {:10.2f} for {:10.2f} {:+7.2f}%\n", point["id"].text(), what,
                           estimate, observation, 100 * error);
    return std::abs(error);
  }

  static double median(std::vector<double> errors) {
    std::ranges::sort(errors);
    const double middle = (errors.at((errors.size() - 1) / 2) + errors.at(errors.size() / 2)) / 2;
    std::cout << formatted("median of {}: {:.1f}%\n", errors.size(), 100 * middle);
    return middle;
  }

  static void checkMemory(const Node& point) {
    const Node& seen = point["observed"];
    const std::string& kind = point["kind"].text();
    Deployment deployment = observed(point, point["settings"]);
    if (kind == "overhead") {
      // The architecture is not covered, and only its hidden size counts for the overhead.
      deployment.model.shape = builtInShape("deepseek-r1");
      deployment.model.shape->hidden =
          *data("models/" + point["model"].text() + "/config.json")["hidden_size"].integer();
    }
    const MemoryEstimate memory = memoryOf(deployment);
    ASSERT_NE(memory.verdict, Verdict::Unknown) << memory.unknownBecause;
    const double weights =
        kind == "overhead" ? *seen["weights_gib"].number() : memory.weights / kGibibyte;
    const double budget =
        seen["kv_gib"].number().value_or(seen["kv_bytes"].number().value_or(0) / kGibibyte);
    if (kind == "startup" && seen["weights_gib"].present()) {
      EXPECT_LT(errorOf(point, "weights", weights, *seen["weights_gib"].number()), 0.02);
    }
    if (kind != "kv_rate" && budget > 0) {
      EXPECT_LT(
          errorOf(point, "budget", (memory.limit - memory.overhead) / kGibibyte - weights, budget) *
              budget,
          3.5);
    }
    if (kind == "starts") {
      EXPECT_EQ(memory.verdict != Verdict::DoesNotFit, seen["starts"].isTrue());
      EXPECT_EQ(memory.concurrentRequests > 0, seen["starts"].isTrue());
    }
    if (kind == "weight_saving") {
      deployment.roles[0].tuning = {};
      const double saving = memoryOf(deployment).weights / kGibibyte - weights;
      EXPECT_LT(errorOf(point, "saving", saving, *seen["saving_gib"].number()), 0.02);
    }
    if (const auto tokens = seen["kv_tokens"].number()) {
      deployment.roles[0].tuning.fixedCacheBytes = budget * kGibibyte;
      EXPECT_LT(errorOf(point, "tokens", real(memoryOf(deployment).kvTokens), *tokens), 0.01);
    }
  }

  static double stepError(const Node& point, std::string_view engine) {
    const Node& work = point["workload"];
    const Deployment deployment = observed(point, work, engine);
    const std::optional<double> stepMs = point["observed"]["step_ms"].number();
    if (const auto input = work["input"].integer()) {
      const double rounds = *work["batch"].number() / real(*deployment.roles[0].dp);
      return errorOf(point, "prefill",
                     rounds * estimateSpeed(deployment, {*input, 1}).value().ttftMs, *stepMs);
    }
    const Load load{*work["context"].integer() - 100, 200, work["batch"].integer()};
    const double accepted = acceptedTokens(*readInstance(deployment, deployment.roles[0]).instance);
    return errorOf(point, "decode", estimateSpeed(deployment, load).value().tpotMs,
                   stepMs ? *stepMs / accepted : *point["observed"]["tpot_ms"].number());
  }
};

TEST_F(Observations, Memory) {
  const Node file = data("measured/memory.json");
  for (const Node& point : file["points"]) {
    SCOPED_TRACE(point["id"].text());
    checkMemory(point);
  }
}

TEST_F(Observations, StepTimes) {
  const Node file = data("measured/speed.json");
  for (const std::string_view engine : {"vllm", "mindie"}) {
    std::vector<double> errors;
    for (const Node& point : file["points"]) {
      if (point["kind"].text().ends_with("_step")) {
        errors.push_back(stepError(point, engine));
      }
    }
    EXPECT_LE(median(errors), 0.20) << engine;
  }
}

TEST_F(Observations, ServingThroughput) {
  const Node file = data("measured/speed.json");
  std::vector<double> errors;
  for (const Node& point : file["points"]) {
    if (point["kind"].text() != "serving") {
      continue;
    }
    const Node& work = point["workload"];
    const Load load{*work["input"].integer(), *work["output"].integer(),
                    work["concurrency"].integer()};
    errors.push_back(errorOf(
        point, "tokens/s", estimateSpeed(observed(point, work), load).value().outputTokensPerSecond,
        *point["observed"]["output_tokens_per_s"].number()));
  }
  EXPECT_LE(median(errors), 0.35);
}

TEST_F(Observations, EveryPresetFits) {
  const Node presets = data("presets.json");
  const auto check = [](const std::string& hardware, const Node& fields, const std::string& nodes) {
    Role role{.kind = *enumNamed<RoleKind>(fields.key())};
    forEachField(role, [&]<class Field>(std::string_view key, Field& fact) {
      fact = Field(fields[key].isObject() ? fields[key][nodes] : fields[key]);
    });
    role.memoryFraction = known(0.92);
    if (role.kind == RoleKind::Decode) {
      role.tuning.hcclBufferMiB = hardware == "A910B" ? 1152 : 4096;
    }
    const MemoryEstimate memory =
        memoryOf(deploymentOf("deepseek-r1", Quantization::W8A8, {role}, hardware, "mindie"));
    EXPECT_GT(memory.concurrentRequests, 0)
        << hardware << ' ' << fields.key() << ' ' << *role.maxSeqLen;
  };
  for (const std::string hardware : {"A910_93", "A910B"}) {
    for (const Node& bucket : presets[hardware]) {
      check(hardware, bucket["prefill"], "");
      for (const std::string& nodes : bucket["decode"]["dp"].keys()) {
        check(hardware, bucket["decode"], nodes);
      }
    }
  }
}

TEST_F(Observations, NoScheduledCiDeploymentIsRefused) {
  const std::map<std::string, std::string> shapes = {{"DeepSeek-V3", "deepseek-v3"},
                                                     {"DeepSeek-V3.2", "deepseek-v3.2"},
                                                     {"GLM-4", "glm-4.5"},
                                                     {"GLM-5", "glm-5"},
                                                     {"Kimi-K2", "kimi-k2"},
                                                     {"MiniMax-M2", "minimax-m2"},
                                                     {"Qwen3-235B", "qwen3-235b-a22b"},
                                                     {"Qwen3-VL-235B", "qwen3-235b-a22b"}};
  int checked = 0;
  for (const Node& row : data("known-good/vllm-ascend.json")) {
    std::string model;
    for (const auto& [prefix, id] : shapes) {
      if (row["model"].text().starts_with(prefix)) {
        model = id;
      }
    }
    if (!row["ci_scheduled"].isTrue() || model.empty()) {
      continue;
    }
    for (const Node& flags : row["roles"]) {
      Role role = roleOf(*flags["dp"].integer(), *flags["tp"].integer());
      role.pp = Count(flags["pp"]);
      role.cp = Count(flags["pcp"]);
      role.sp = Count(flags["dcp"]);
      role.moeEp = product({role.dp, role.tp, role.cp});
      if (!flags["ep"].isTrue()) {
        std::swap(role.moeEp, role.moeTp);
      }
      role.maxSeqLen = Count(flags["max_model_len"]);
      role.memoryFraction = Real(flags["gpu_memory_utilization"]);
      role.speculativeMethod = Text(flags["speculative_method"]);
      draft(role, flags["speculative_tokens"].integer().value_or(0));
      const Quantization quantization =
          Fact<Quantization>(row["weight_quantization"]).valueOr(Quantization::Bf16);
      const MemoryEstimate memory =
          memoryOf(deploymentOf(model, quantization, {role}, row["hardware"].text()));
      EXPECT_TRUE(memory.verdict == Verdict::Fits || memory.verdict == Verdict::Tight)
          << row["id"].text() << ' ' << flags.key() << ' ' << memory.unknownBecause
          << memory.weights / kGibibyte << " + " << memory.requestBytes / kGibibyte << " of "
          << memory.limit / kGibibyte;
      ++checked;
    }
  }
  EXPECT_GT(checked, 30);
}

}  // namespace
}  // namespace moeconf::test
