// Compares the sizing formulas with figures that others have published.
#include "sizing_observations.hpp"

#include "rules/layout_judge.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::test::sizing {
namespace {

class Observations : public WithData {};

std::vector<double> errorsOf(Figure figure, const std::vector<Sample>& samples) {
  std::vector<double> errors;
  for (const Sample& sample : samples) {
    if (sample.figure == figure) {
      errors.push_back(sample.error());
    }
  }
  return errors;
}

// The constants were fitted to these samples. sizing_fit_test.cpp measures the errors on others.
TEST_F(Observations, TheErrorsInTheFitStaySmall) {
  const std::vector<Sample> samples = readSamples();
  const auto medianOf = [&](Figure figure) { return medianError(errorsOf(figure, samples)); };

  EXPECT_LT(medianOf(Figure::Weights), 0.02);
  EXPECT_LT(medianOf(Figure::CacheBudget), 1.0);
  EXPECT_LT(medianOf(Figure::StepTime), 0.2);
  EXPECT_LT(medianOf(Figure::Throughput), 0.25);
  EXPECT_LT(medianOf(Figure::Tpot), 0.25);
  EXPECT_LT(medianOf(Figure::Ttft), 0.25);

  // `does-not-fit` rests on the weights, so they must not be too high.
  EXPECT_LT(std::ranges::max(errorsOf(Figure::Weights, samples)), 0.01);

  // `fits` rests on the margin.
  EXPECT_LT(std::ranges::max(errorsOf(Figure::CacheBudget, samples)),
            readCalibration({}).marginGiB);
}

TEST_F(Observations, ALoggedBudgetGivesTheLoggedTokens) {
  int checked = 0;
  for (Observation& each : readObservations()) {
    const std::optional<double> tokens = each.observed()["kv_tokens"].number();
    const std::optional<double> budgetGiB = observedBudgetGiB(each.observed());

    // The count that a hybrid model logs is not the length of any request.
    if (!tokens || !budgetGiB || each.deployment.model.shape->linear) {
      continue;
    }

    Role& role = each.deployment.roles.front();
    role.tuning.fixedCacheBytes = *budgetGiB * kGibibyte;
    EXPECT_NEAR(real(estimateMemory(each.deployment, role).kvTokens) / *tokens, 1, 0.006)
        << each.id();
    ++checked;
  }
  EXPECT_EQ(checked, 10);
}

TEST_F(Observations, LocalDegreesSaveWhatWasMeasured) {
  int checked = 0;
  for (Observation& each : readObservations()) {
    if (const auto savingGiB = each.observed()["saving_gib"].number()) {
      const double withDegree = memoryOf(each.deployment).weights;
      each.deployment.roles[0].tuning = {};
      const double saving = memoryOf(each.deployment).weights - withDegree;
      EXPECT_NEAR(saving / kGibibyte / *savingGiB, 1, 0.01) << each.id();
      ++checked;
    }
  }
  EXPECT_EQ(checked, 2);
}

TEST_F(Observations, WhatRanIsNotRefused) {
  for (const Observation& each : readObservations()) {
    const std::string& kind = each.point["kind"].text();
    if (!oneOf(kind, {"starts", "startup", "overhead", "serving"})) {
      continue;
    }

    const bool starts = each.observed()["starts"].boolean().value_or(true);
    for (const Role& role : each.deployment.roles) {
      const MemoryEstimate memory = estimateMemory(each.deployment, role);
      EXPECT_NE(memory.verdict, Verdict::Unknown) << each.id();
      EXPECT_EQ(memory.verdict != Verdict::DoesNotFit, starts) << each.id();
      if (kind == "starts") {
        EXPECT_EQ(memory.concurrentRequests > 0, starts) << each.id();
      }
    }
  }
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
std::optional<std::string> modelIdOfCheckpoint(const std::string& checkpoint) {
  // The later releases of Kimi-K2 have the shape of K2.5.
  const std::string name = replaced(folded(checkpoint), "k2.7", "k2.5");

  std::optional<std::string> longestMatch;
  for (const std::string& id : modelIds()) {
    if (name.starts_with(folded(id)) && id.size() > longestMatch.value_or("").size()) {
      longestMatch = id;
    }
  }
  return longestMatch;
}

Role roleOfPublishedFlags(const Node& flags) {
  Role role = roleOf(*flags["dp"].integer(), *flags["tp"].integer());
  role.pp = Count(flags["pp"]);
  role.cp = Count(flags["pcp"]);
  role.sp = Count(flags["dcp"]);
  role.moeEp = product({role.dp, role.tp, role.cp});
  if (!flags["ep"].isTrue()) {
    std::swap(role.moeEp, role.moeTp);
  }

  role.maxSeqLen = Count(flags["max_model_len"]);
  role.maxBatchedTokens = Count(flags["max_num_batched_tokens"]);
  role.memoryFraction = Real(flags["gpu_memory_utilization"]);
  role.speculativeMethod = Text(flags["speculative_method"]);
  setDraftTokens(role, flags["speculative_tokens"].integer().value_or(0));
  return role;
}

/// Where the checkpoint's name does not give it, the list of tutorials does.
Quantization publishedQuantization(const Node& row, const Node& tutorials) {
  if (const Fact<Quantization> named(row["weight_quantization"]); named) {
    return *named;
  }

  const Node* nearest = nullptr;
  for (const Node& tutorial : tutorials) {
    const bool isEarlierInFile = row["source"].text().ends_with("/" + tutorial["file"].text()) &&
                                 tutorial["line"].integer() <= row["line"].integer();
    if (isEarlierInFile &&
        (nearest == nullptr || tutorial["line"].integer() > (*nearest)["line"].integer())) {
      nearest = &tutorial;
    }
  }
  return nearest != nullptr ? *Fact<Quantization>((*nearest)["format"]) : Quantization::Bf16;
}

TEST_F(Observations, NoPublishedDeploymentIsRefused) {
  const Node tutorials = readData("known-good/tutorials.json")["deployments"];
  int checkedRoles = 0;
  for (const Node& row : readData("known-good/vllm-ascend.json")) {
    const auto model = modelIdOfCheckpoint(row["model"].text());
    const std::string hardware = Text(row["hardware"]).valueOr("A2");
    if (!model || !findHardware(hardware)->canBeSized()) {
      continue;
    }

    for (const Node& flags : row["roles"]) {
      Role role = roleOfPublishedFlags(flags);
      role.kind = enumNamed<RoleKind>(flags.key()).value_or(RoleKind::Mixed);
      Deployment deployment =
          deploymentOf(*model, publishedQuantization(row, tutorials), {role}, hardware);
      vllm::tune(deployment);

      const MemoryEstimate memory = memoryOf(deployment);
      EXPECT_TRUE(memory.verdict == Verdict::Fits || memory.verdict == Verdict::Tight)
          << row["id"].text() << ' ' << flags.key() << ' ' << memory.unknownBecause
          << memory.weights / kGibibyte << " + " << memory.requestBytes / kGibibyte << " of "
          << memory.limit / kGibibyte;
      EXPECT_TRUE(suitsHeads(*deployment.model.shape, *role.tp)) << row["id"].text();
      ++checkedRoles;
    }
  }
  EXPECT_GT(checkedRoles, 150);
}

}  // namespace
}  // namespace moeconf::test::sizing
