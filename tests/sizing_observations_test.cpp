// Compares the sizing formulas with figures that others have published.
#include <cmath>
#include <iostream>

#include "sizing/speed.hpp"
#include "sizing/step_time.hpp"
#include "sizing_support.hpp"

namespace moeconf::test::sizing {
namespace {

class Observations : public WithData {};

Node readData(const std::string& path) {
  return parse(readFile(dataPath(path)));
}

Node modelConfigOf(const Node& point) {
  return readData("models/" + point["model"].text() + "/config.json");
}

Role observedRole(const Node& layout, const Node& settings, RoleKind kind) {
  const auto degree = [&](std::string_view key) { return layout[key].integer().value_or(0); };

  Role role = roleOf(degree("dp"), degree("tp"), kind);
  role.moeEp = Count(layout["moe_ep"]);
  role.moeTp = Count(layout["moe_tp"]);

  role.maxSeqLen = count(settings["max_model_len"].integer().value_or(1));
  role.maxBatchSize = Count(settings["max_num_seqs"]);
  role.maxBatchedTokens = count(settings["max_batched_tokens"].integer().value_or(8192));
  role.maxPrefillTokens = role.maxBatchedTokens;
  role.memoryFraction = known(settings["memory_fraction"].number().value_or(0.9));

  role.speculativeMethod = Text(settings["draft_model"]);
  setDraftTokens(role, settings["mtp"].integer().value_or(0));

  role.tuning = {.outputProjectionTp = aboveZero(degree("o_proj_tp")),
                 .headTp = aboveZero(degree("lm_head_tp")),
                 .denseTp = aboveZero(degree("dense_tp")),
                 .embeddingTp = aboveZero(degree("embed_tp")),
                 .int8Cache = settings["kv_int8"].isTrue(),
                 .hcclBufferMiB = settings["hccl_buffsize_mb"].number()};
  return role;
}

std::vector<Role> observedRoles(const Node& point, const Node& settings) {
  const Node& prefill = point["prefill"];
  if (!prefill.present()) {
    return {observedRole(point["layout"], settings, RoleKind::Mixed)};
  }

  Role prefillRole = observedRole(prefill["layout"], prefill, RoleKind::Prefill);
  prefillRole.instances = Count(prefill["instances"]);
  return {prefillRole, observedRole(point["layout"], settings, RoleKind::Decode)};
}

Deployment observedDeployment(const Node& point, const Node& settings,
                              std::string_view engine = "vllm") {
  const Quantization quantization = *Fact<Quantization>(point["quant"]);
  const std::string hardware = Text(point["hardware"]).valueOr("A2");

  Deployment deployment =
      deploymentOf("", quantization, observedRoles(point, settings), hardware, engine);
  deployment.model.shape = readShape(modelConfigOf(point)).shape;
  return deployment;
}

// These two also print their results, which docs/sizing.md quotes.

double relativeError(const Node& point, std::string_view what, double estimate,
                     double observation) {
  const double error = estimate / observation - 1;
  std::cout << formatted("{:36} {:8} {:10.2f} for {:10.2f} {:+7.2f}%\n", point["id"].text(), what,
                         estimate, observation, 100 * error);
  return std::abs(error);
}

double medianError(std::vector<double> errors) {
  std::ranges::sort(errors);
  const double median = (errors.at((errors.size() - 1) / 2) + errors.at(errors.size() / 2)) / 2;
  std::cout << formatted("median of {}: {:.1f}%\n", errors.size(), 100 * median);
  return median;
}

// Memory.

/// A point of this kind has a model that the formulas do not cover, so it tests only the overhead.
bool isOverheadPoint(const Node& point) {
  return point["kind"].text() == "overhead";
}

Deployment deploymentOfMemoryPoint(const Node& point) {
  Deployment deployment = observedDeployment(point, point["settings"]);

  // Of the model's shape, the overhead depends only on the hidden size.
  if (isOverheadPoint(point)) {
    deployment.model.shape = builtInShape("deepseek-r1");
    deployment.model.shape->hidden = *modelConfigOf(point)["hidden_size"].integer();
  }
  return deployment;
}

std::optional<double> observedBudgetGiB(const Node& observed) {
  if (const auto size = observed["kv_gib"].number()) {
    return size;
  }
  if (const auto bytes = observed["kv_bytes"].number()) {
    return *bytes / kGibibyte;
  }
  return std::nullopt;
}

void expectObservedMemory(const Node& point) {
  const Node& observed = point["observed"];
  const std::string& kind = point["kind"].text();
  Deployment deployment = deploymentOfMemoryPoint(point);
  const MemoryEstimate memory = memoryOf(deployment);
  ASSERT_NE(memory.verdict, Verdict::Unknown) << memory.unknownBecause;

  const std::optional<double> observedWeights = observed["weights_gib"].number();
  const double weightsGiB = isOverheadPoint(point) ? *observedWeights : memory.weights / kGibibyte;
  if (kind == "startup" && observedWeights) {
    EXPECT_LT(relativeError(point, "weights", weightsGiB, *observedWeights), 0.02);
  }

  const std::optional<double> observedBudget = observedBudgetGiB(observed);
  if (kind != "kv_rate" && observedBudget) {
    const double budgetGiB = (memory.limit - memory.overhead) / kGibibyte - weightsGiB;
    const double errorGiB =
        relativeError(point, "budget", budgetGiB, *observedBudget) * *observedBudget;
    EXPECT_LT(errorGiB, 3.5);
  }

  if (kind == "starts") {
    EXPECT_EQ(memory.verdict != Verdict::DoesNotFit, observed["starts"].isTrue());
    EXPECT_EQ(memory.concurrentRequests > 0, observed["starts"].isTrue());
  }

  if (kind == "weight_saving") {
    deployment.roles[0].tuning = {};
    const double savingGiB = memoryOf(deployment).weights / kGibibyte - weightsGiB;
    EXPECT_LT(relativeError(point, "saving", savingGiB, *observed["saving_gib"].number()), 0.02);
  }

  if (const auto tokens = observed["kv_tokens"].number()) {
    deployment.roles[0].tuning.fixedCacheBytes = observedBudget.value() * kGibibyte;
    EXPECT_LT(relativeError(point, "tokens", real(memoryOf(deployment).kvTokens), *tokens), 0.01);
  }
}

TEST_F(Observations, Memory) {
  const Node file = readData("measured/memory.json");
  for (const Node& point : file["points"]) {
    SCOPED_TRACE(point["id"].text());
    expectObservedMemory(point);
  }
}

// Speed.

double prefillStepError(const Node& point, const Deployment& deployment) {
  const Node& workload = point["workload"];
  const Load load{.inputTokens = *workload["input"].integer(), .outputTokens = 1};

  const double promptsPerGroup = *workload["batch"].number() / real(*deployment.roles[0].dp);
  const double stepMs = promptsPerGroup * estimateSpeed(deployment, load).value().ttftMs;
  return relativeError(point, "prefill", stepMs, *point["observed"]["step_ms"].number());
}

double observedTpotMs(const Node& point, const Deployment& deployment) {
  const std::optional<double> stepMs = point["observed"]["step_ms"].number();
  if (!stepMs) {
    return *point["observed"]["tpot_ms"].number();
  }
  return *stepMs / acceptedTokens(*readInstance(deployment, deployment.roles[0]).instance);
}

double decodeStepError(const Node& point, const Deployment& deployment) {
  // The mean length of these requests is the observed context.
  constexpr Int kAnswerTokens = 200;
  const Node& workload = point["workload"];
  const Load load{.inputTokens = *workload["context"].integer() - kAnswerTokens / 2,
                  .outputTokens = kAnswerTokens,
                  .concurrency = workload["batch"].integer()};

  return relativeError(point, "decode", estimateSpeed(deployment, load).value().tpotMs,
                       observedTpotMs(point, deployment));
}

double stepError(const Node& point, std::string_view engine) {
  const Deployment deployment = observedDeployment(point, point["workload"], engine);
  const bool isPrefill = point["workload"]["input"].integer().has_value();
  return isPrefill ? prefillStepError(point, deployment) : decodeStepError(point, deployment);
}

TEST_F(Observations, StepTimes) {
  const Node file = readData("measured/speed.json");
  for (const std::string_view engine : {"vllm", "mindie"}) {
    std::vector<double> errors;
    for (const Node& point : file["points"]) {
      if (point["kind"].text().ends_with("_step")) {
        errors.push_back(stepError(point, engine));
      }
    }
    EXPECT_LE(medianError(errors), 0.20) << engine;
  }
}

double throughputError(const Node& point) {
  const Node& workload = point["workload"];
  const Load load{.inputTokens = *workload["input"].integer(),
                  .outputTokens = *workload["output"].integer(),
                  .concurrency = workload["concurrency"].integer()};

  const SpeedEstimate speed = estimateSpeed(observedDeployment(point, workload), load).value();
  return relativeError(point, "tokens/s", speed.outputTokensPerSecond,
                       *point["observed"]["output_tokens_per_s"].number());
}

TEST_F(Observations, ServingThroughput) {
  const Node file = readData("measured/speed.json");
  std::vector<double> errors;
  for (const Node& point : file["points"]) {
    if (point["kind"].text() == "serving") {
      errors.push_back(throughputError(point));
    }
  }
  EXPECT_LE(medianError(errors), 0.35);
}

// Deployments that are known to run.

/// A field that depends on the size of the instance is an object, and `nodes` is a key of it.
void expectPresetFits(const std::string& hardware, const Node& fields, const std::string& nodes) {
  Role role{.kind = *enumNamed<RoleKind>(fields.key())};
  forEachField(role, [&]<class Field>(std::string_view key, Field& fact) {
    fact = Field(fields[key].isObject() ? fields[key][nodes] : fields[key]);
  });
  role.memoryFraction = known(0.92);
  if (role.kind == RoleKind::Decode) {
    role.tuning.hcclBufferMiB = hardware == "A910B" ? 1152 : 4096;
  }

  const Deployment deployment =
      deploymentOf("deepseek-r1", Quantization::W8A8, {role}, hardware, "mindie");
  EXPECT_GT(memoryOf(deployment).concurrentRequests, 0)
      << hardware << ' ' << fields.key() << ' ' << *role.maxSeqLen;
}

TEST_F(Observations, EveryPresetFits) {
  const Node presets = readData("presets.json");
  for (const std::string hardware : {"A910_93", "A910B"}) {
    for (const Node& bucket : presets[hardware]) {
      expectPresetFits(hardware, bucket["prefill"], "");
      for (const std::string& nodes : bucket["decode"]["dp"].keys()) {
        expectPresetFits(hardware, bucket["decode"], nodes);
      }
    }
  }
}

/// The built-in model that has the shape of a published checkpoint.
std::optional<std::string_view> modelIdOfCheckpoint(std::string_view name) {
  // The first prefix that matches is used.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kIdsByPrefix{{
      {"DeepSeek-V3.2", "deepseek-v3.2"},
      {"DeepSeek-V3", "deepseek-v3"},
      {"GLM-4", "glm-4.5"},
      {"GLM-5", "glm-5"},
      {"Kimi-K2", "kimi-k2"},
      {"MiniMax-M2", "minimax-m2"},
      {"Qwen3-235B", "qwen3-235b-a22b"},
      {"Qwen3-VL-235B", "qwen3-235b-a22b"},
  }};

  for (const auto& [prefix, id] : kIdsByPrefix) {
    if (name.starts_with(prefix)) {
      return id;
    }
  }
  return std::nullopt;
}

Role roleOfCiFlags(const Node& flags) {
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
  setDraftTokens(role, flags["speculative_tokens"].integer().value_or(0));
  return role;
}

TEST_F(Observations, NoScheduledCiDeploymentIsRefused) {
  int checkedRoles = 0;
  for (const Node& row : readData("known-good/vllm-ascend.json")) {
    const auto model = modelIdOfCheckpoint(row["model"].text());
    if (!row["ci_scheduled"].isTrue() || !model) {
      continue;
    }

    const Quantization quantization =
        Fact<Quantization>(row["weight_quantization"]).valueOr(Quantization::Bf16);
    for (const Node& flags : row["roles"]) {
      const MemoryEstimate memory = memoryOf(
          deploymentOf(*model, quantization, {roleOfCiFlags(flags)}, row["hardware"].text()));
      EXPECT_TRUE(memory.verdict == Verdict::Fits || memory.verdict == Verdict::Tight)
          << row["id"].text() << ' ' << flags.key() << ' ' << memory.unknownBecause
          << memory.weights / kGibibyte << " + " << memory.requestBytes / kGibibyte << " of "
          << memory.limit / kGibibyte;
      ++checkedRoles;
    }
  }
  EXPECT_GT(checkedRoles, 30);
}

}  // namespace
}  // namespace moeconf::test::sizing
