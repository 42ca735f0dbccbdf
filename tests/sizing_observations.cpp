#include "sizing_observations.hpp"

#include <cmath>

#include "runtimes/vllm/vllm.hpp"
#include "sizing/step_time.hpp"

namespace moeconf::test::sizing {
namespace {

// Deployments. The files name some settings in two ways.

std::optional<ModelShape> observedShape(const Node& point) {
  const Node& model = point["model"];
  if (model.isNull()) {
    const bool isKimi = point["served_model"].text().starts_with("Kimi-K2");
    return isKimi ? builtInShape("kimi-k2") : std::nullopt;
  }
  if (isModelId(model.text())) {
    return builtInShape(model.text());
  }
  return readShape(readData("models/" + model.text() + "/config.json")).shape;
}

/// Only the logs' dates and the notes tell the release. The vendor's own files are from main.
std::string observedRelease(const Node& point) {
  const std::string& url = point["url"].text();
  if (containsAny(url, {"/gDS/", "/issues/6847"})) {
    return "0.18";
  }
  if (contains(url, "/issues/10918")) {
    return "0.22";
  }
  return contains(url, "vllm-ascend/blob/") ? "main" : "0.23";
}

Role observedRole(const Node& layout, const Node& settings, RoleKind kind) {
  Role role = roleOf(*layout["dp"].integer(), *layout["tp"].integer(), kind);
  role.instances = Count(settings["instances"]);
  role.moeEp = Count(layout["moe_ep"]);
  role.moeTp = Count(layout["moe_tp"]);

  role.maxSeqLen = count(settings["max_model_len"].integer().value_or(1));
  role.maxBatchSize = Count(settings["max_num_seqs"]);
  role.maxBatchedTokens = Count(settings["max_batched_tokens"]);
  role.memoryFraction = Real(settings["memory_fraction"]);

  role.speculativeMethod = Text(firstPresent(settings["draft_model"], settings["draft_method"]));
  setDraftTokens(role, settings["mtp"].integer().value_or(0));

  role.env = settings["env"];
  role.env.set("HCCL_BUFFSIZE",
               firstPresent(settings["hccl_buffsize_mb"], settings["hccl_buffer_mib"]));
  role.options.set("additional-config", settings["additional_config"]);
  role.options.set("enforce-eager", settings["eager"].present());
  return role;
}

const Node& settingsOf(const Node& point) {
  return firstPresent(point["settings"], point["workload"]);
}

std::vector<Role> observedRoles(const Node& point) {
  std::vector<Role> roles;
  for (const Node& role : point["roles"]) {
    roles.push_back(observedRole(role, role, *enumNamed<RoleKind>(role.key())));
  }
  if (!roles.empty()) {
    return roles;
  }

  const Node& prefill = point["prefill"];
  if (!prefill.present()) {
    return {observedRole(point["layout"], settingsOf(point), RoleKind::Mixed)};
  }
  return {observedRole(prefill["layout"], prefill, RoleKind::Prefill),
          observedRole(point["layout"], settingsOf(point), RoleKind::Decode)};
}

bool ranOnVllm(const Node& point) {
  return point["engine"].text() == "vllm-ascend";
}

void tuneAsObserved(const Node& point, Deployment& deployment) {
  const auto saysBufferIsStock = [](const Node& inferred) {
    return inferred.text() == "hccl_buffer_mib (default)";
  };

  if (contains(point["note"].text(), "FlashComm1 on")) {
    deployment.roles.front().env.set("VLLM_ASCEND_ENABLE_FLASHCOMM1", 1);
  }
  if (ranOnVllm(point)) {
    vllm::tune(deployment);
  }

  for (Role& role : deployment.roles) {
    role.tuning.hcclBufferMiB = role.env["HCCL_BUFFSIZE"].number();
    if (std::ranges::any_of(point["inferred"], saysBufferIsStock)) {
      role.tuning.hcclBufferMiB = 200;
    }
  }

  if (const Node& layout = point["layout"]; layout.present()) {
    Tuning& tuning = deployment.roles.back().tuning;
    tuning.outputProjectionTp = layout["o_proj_tp"].integer();
    tuning.headTp = layout["lm_head_tp"].integer();
    tuning.denseTp = layout["dense_tp"].integer();
    tuning.embeddingTp = layout["embed_tp"].integer();
    tuning.int8Cache = settingsOf(point)["kv_int8"].isTrue();
  }
}

Deployment observedDeployment(const Node& point, const ModelShape& shape) {
  Deployment deployment = deploymentOf("", *Fact<Quantization>(point["quant"]),
                                       observedRoles(point), Text(point["hardware"]).valueOr("A2"));
  deployment.model.shape = shape;
  deployment.engineVersion = known(observedRelease(point));
  tuneAsObserved(point, deployment);
  return deployment;
}

// Estimates.

/// A log of a prefill/decode deployment is the prefill role's.
MemoryEstimate loggedMemory(const Deployment& deployment) {
  return estimateMemory(deployment, deployment.roles.front());
}

/// The whole step, or the time for each token, as the point gives it.
double estimatedStepMs(const Node& point, const Deployment& deployment) {
  const Instance instance = readInstance(deployment, deployment.roles.back()).instance.value();
  const Node& workload = point["workload"];

  Step step{.requests = *workload["batch"].number()};
  if (const std::optional<double> input = workload["input"].number()) {
    step.phase = Phase::Prefill;
    step.newTokens = *input;
    step.context = *input / 2;
  } else {
    step.newTokens = real(instance.decodeTokens());
    step.context = *workload["context"].number();
  }

  // The other engines' figures are for the model alone.
  const auto timeOf = ranOnVllm(point) ? servedStepSeconds : stepSeconds;
  const double stepMs = timeOf(instance, weightsOf(instance), step) * kMillisecondsPerSecond;
  return point["observed"]["step_ms"].present() ? stepMs : stepMs / acceptedTokens(instance);
}

Load observedLoad(const Node& workload) {
  const Int clients = *workload["concurrency"].integer();
  return {.inputTokens = *workload["input"].integer(),
          .outputTokens = *workload["output"].integer(),
          .concurrency = std::min(clients, workload["requests"].integer().value_or(clients))};
}

void addSamples(const Observation& observation, std::vector<Sample>& samples) {
  const Node& point = observation.point;
  const Node& observed = observation.observed();
  const auto add = [&](Figure figure, std::optional<double> value, auto estimate) {
    if (value) {
      const std::string url = point["url"].isString() ? point["url"].text() : "";
      samples.push_back({figure, observation.id(), url, *value, observation.deployment, estimate});
    }
  };

  const std::string& kind = point["kind"].text();
  if (oneOf(kind, {"startup", "overhead"})) {
    add(Figure::Weights, observed["weights_gib"].number(),
        [](const Deployment& each) { return loggedMemory(each).weights / kGibibyte; });

    const auto budget = [](const Deployment& each) {
      return loggedMemory(each).kvBudget / kGibibyte;
    };
    if (observation.deployment.roles.front().memoryFraction) {
      add(Figure::CacheBudget, observedBudgetGiB(observed), budget);
    }
  }

  if (kind.ends_with("_step")) {
    add(Figure::StepTime, firstPresent(observed["step_ms"], observed["tpot_ms"]).number(),
        [point](const Deployment& each) { return estimatedStepMs(point, each); });
  }

  if (kind == "serving") {
    const Load load = observedLoad(point["workload"]);
    const auto speed = [load](double SpeedEstimate::*figure) {
      return [=](const Deployment& each) { return estimateSpeed(each, load).value().*figure; };
    };
    add(Figure::Throughput, observed["output_tokens_per_s"].number(),
        speed(&SpeedEstimate::outputTokensPerSecond));
    add(Figure::Tpot, observed["tpot_ms"].number(), speed(&SpeedEstimate::tpotMs));
    add(Figure::Ttft, observed["ttft_ms"].number(), speed(&SpeedEstimate::ttftMs));
  }
}

/// The point doc-v31-2p1d describes only a decode step, but has the only TTFT at a high load. Its
/// tutorial gives the roles, and `vendorLayouts` in observations.json the concurrency.
Node servingPointOfTutorial(const Node& stepPoint) {
  Node point = parse(R"({
      kind: serving,
      roles: {
        prefill: {instances: 2, dp: 2, tp: 8, moe_ep: 16, max_num_seqs: 8, max_batched_tokens: 16384,
                  memory_fraction: 0.9, mtp: 1},
        decode: {dp: 32, tp: 1, moe_ep: 32, max_num_seqs: 28, max_batched_tokens: 256,
                 memory_fraction: 0.92, mtp: 1}},
      workload: {input: 3500, output: 1500, concurrency: 700}})");
  for (const std::string_view key : {"id", "engine", "quant", "hardware", "url"}) {
    point.set(key, stepPoint[key]);
  }
  point.setAt("/observed/ttft_ms", stepPoint["observed"]["ttft_ms"]);
  return point;
}

}  // namespace

Node readData(const std::string& path) {
  return parse(readFile(dataPath(path)));
}

std::string_view titleOf(Figure figure) {
  constexpr std::array kTitles{"weights",    "cache budget", "step time",
                               "throughput", "TPOT",         "TTFT"};
  return kTitles.at(static_cast<std::size_t>(figure));
}

std::optional<double> observedBudgetGiB(const Node& observed) {
  if (const auto bytes = observed["kv_bytes"].number()) {
    return *bytes / kGibibyte;
  }
  return observed["kv_gib"].number();
}

std::vector<Observation> readObservations() {
  std::vector<Observation> observations;
  for (const std::string name : {"memory", "speed", "observations"}) {
    const Node file = readData("measured/" + name + ".json");
    for (const Node& point : file["points"]) {
      const std::optional<ModelShape> shape = observedShape(point);
      if (!shape || point["kind"].text() == "headline") {
        continue;
      }

      observations.push_back({point, observedDeployment(point, *shape)});
      if (point["id"].text() == "doc-v31-2p1d") {
        const Node serving = servingPointOfTutorial(point);
        observations.push_back({serving, observedDeployment(serving, *shape)});
      }
    }
  }
  return observations;
}

std::string Sample::project() const {
  // The parts are the scheme, the host, the owner and the repository.
  const std::vector<std::string_view> parts = split(url, "/");
  return url.empty() ? "" : formatted("{}/{}", parts.at(2), parts.at(3));
}

double Sample::error() const {
  const double value = estimate(deployment);
  return figure == Figure::CacheBudget ? value - observed : value / observed - 1;
}

std::vector<Sample> readSamples() {
  std::vector<Sample> samples;
  for (const Observation& observation : readObservations()) {
    addSamples(observation, samples);
  }
  return samples;
}

double medianError(std::vector<double> errors) {
  for (double& error : errors) {
    error = std::abs(error);
  }
  std::ranges::sort(errors);
  return (errors.at((errors.size() - 1) / 2) + errors.at(errors.size() / 2)) / 2;
}

}  // namespace moeconf::test::sizing
