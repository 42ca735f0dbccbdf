#include "sizing/loaded_instance.hpp"

#include <cmath>

#include "sizing/cache.hpp"
#include "sizing/memory.hpp"
#include "sizing/step_time.hpp"

namespace moeconf {
namespace {

bool isUsableLength(Int tokens) {
  return tokens >= 1 && tokens <= kLargestLimit;
}

}  // namespace

std::optional<LoadedInstance> LoadedInstance::create(const Deployment& deployment, const Role& role,
                                                     const Load& load) {
  const std::optional<Instance> instance = readInstance(deployment, role).instance;
  if (!instance || !isUsableLength(load.inputTokens) || !isUsableLength(load.outputTokens)) {
    return std::nullopt;
  }

  LoadedInstance loaded(*instance, load);
  const Stage stage = heaviestStage(*instance, loaded.weights_);
  const CacheLayout cache(*instance, stage);
  const double budgetBytes = cacheBudgetBytes(*instance, stage);

  const Int answerTokens = role.kind == RoleKind::Prefill ? 0 : load.outputTokens;
  if (cache.requestBytes(load.inputTokens + answerTokens) > budgetBytes) {
    return std::nullopt;
  }

  // A request takes blocks as it grows, so on average it holds half of its answer.
  const Int meanLength = load.inputTokens + answerTokens / 2;
  loaded.groupCapacity_ =
      std::min(cache.requestsWithin(budgetBytes, meanLength), instance->batchLimit);

  if (role.kind == RoleKind::Decode) {
    loaded.receiveSeconds_ = transferSeconds(*instance, cache.decodingBytes(load.inputTokens));
  } else {
    loaded.timePrefill();
  }
  return loaded;
}

LoadedInstance::LoadedInstance(const Instance& instance, const Load& load)
    : instance_(instance),
      weights_(weightsOf(instance)),
      promptTokens_(real(load.inputTokens)),
      answerTokens_(real(load.outputTokens)) {}

/// A step in which each dp group computes `prompts`. A number below 1 is a chunk of one prompt.
double LoadedInstance::prefillStepSeconds(double prompts) const {
  const double requestsPerGroup = std::max(prompts, 1.0);
  const double fractionOfPrompt = std::min(prompts, 1.0);

  // On average, a token attends to half of the prompt.
  const Step step{.phase = Phase::Prefill,
                  .requests = requestsPerGroup * real(instance_.dp),
                  .newTokens = fractionOfPrompt * promptTokens_,
                  .context = promptTokens_ / 2};
  return servedStepSeconds(instance_, weights_, step);
}

void LoadedInstance::timePrefill() {
  const bool chunksPrefill = instance_.runtime.chunksPrefill;
  const double stepTokens = real(instance_.stepTokens);

  // The first chunk takes a whole step. Each later one ends one pipeline stage after it.
  const double chunks = chunksPrefill ? std::ceil(promptTokens_ / stepTokens) : 1;
  const double steps = 1 + (chunks - 1) / real(instance_.pp);
  lonePromptSeconds_ = prefillStepSeconds(1 / chunks) * steps;

  double promptsPerStep = std::min(stepTokens / promptTokens_, real(groupCapacity_));
  if (!chunksPrefill) {
    promptsPerStep = std::max(std::floor(promptsPerStep), 1.0);
  }
  const double batchesAtOnce = real(instance_.dp * instance_.pp);
  promptsPerSecond_ = promptsPerStep * batchesAtOnce / prefillStepSeconds(promptsPerStep);
}

double LoadedInstance::firstTokenSeconds(double clients) const {
  // Prompts arrive in bursts, and wait for each other. The form of this term is empirical.
  const double groupClients = std::max(clients / real(instance_.dp), 1.0);
  const double withQueue =
      lonePromptSeconds_ * std::pow(groupClients, instance_.calibration.queueExponent);

  // At worst all arrive at once. On average, a prompt then waits for half of the others.
  const double otherPrompts = (groupClients - 1) / 2 * real(instance_.dp);
  const double longestWait = lonePromptSeconds_ + otherPrompts / promptsPerSecond_;

  const double fixedSeconds = instance_.calibration.firstTokenMs / kMillisecondsPerSecond;
  return fixedSeconds + std::min(withQueue, longestWait);
}

Int LoadedInstance::capacity() const {
  const Int withinTokenLimit = std::max<Int>(instance_.stepTokens / instance_.decodeTokens(), 1);
  return std::min(groupCapacity_, withinTokenLimit) * instance_.dp;
}

double LoadedInstance::tokenSeconds(double requests) const {
  // Each pipeline stage works on its own part of the batch.
  const Step step{.phase = Phase::Decode,
                  .requests = std::max(requests / real(instance_.pp), 1.0),
                  .newTokens = real(instance_.decodeTokens()),
                  .context = promptTokens_ + answerTokens_ / 2};
  return servedStepSeconds(instance_, weights_, step) / acceptedTokens(instance_);
}

}  // namespace moeconf
