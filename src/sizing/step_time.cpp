#include "sizing/step_time.hpp"

#include <cmath>

#include "sizing/attention_work.hpp"

namespace moeconf {
namespace {

/// Data sheets count a multiplication and its addition as two operations.
constexpr double kOperationsPerMultiplication = 2;

/// An all-reduce is a reduce-scatter and an all-gather, which move the same amount of data.
constexpr double kAllReducePasses = 2;

/// The roofline model: work takes as long as its reading or its arithmetic, whichever is slower.
double workSeconds(const Instance& instance, const DeviceWork& work) {
  const Hardware& hardware = instance.hardware;
  const double readingAtPeak = work.bytesRead / hardware.memoryBytesPerSecond;
  const double computingAtPeak =
      kOperationsPerMultiplication * (work.bf16Multiplications / hardware.bf16OpsPerSecond +
                                      work.int8Multiplications / hardware.int8OpsPerSecond);

  return std::max(readingAtPeak / instance.calibration.memoryEfficiency,
                  computingAtPeak / instance.calibration.computeEfficiency);
}

enum class Link { InNode, BetweenNodes };

Link slowestLinkAmong(const Instance& instance, Int devices) {
  return devices > instance.hardware.devicesPerNode ? Link::BetweenNodes : Link::InNode;
}

double sendSeconds(const Instance& instance, double bytes, Link link) {
  const Hardware& hardware = instance.hardware;
  const double peakRate = link == Link::InNode ? hardware.linkInNodeBytesPerSecond
                                               : hardware.linkBetweenNodesBytesPerSecond;
  return bytes / (peakRate * instance.calibration.linkEfficiency);
}

/// Each of `devices` has an equal part of `bytes`, and receives the other parts.
double gatherSeconds(const Instance& instance, double bytes, Int devices, Link link) {
  const double receivedFraction = 1 - 1 / real(devices);
  return sendSeconds(instance, bytes * receivedFraction, link);
}

/// The seconds that one device spends on each part of a step. The parts do not overlap.
class StepTimer {
 public:
  StepTimer(const Instance& instance, const Step& step)
      : instance_(instance),
        shape_(instance.shape),
        step_(step),
        groupRequests_(std::max(step.requests / real(instance.dp), 1.0)),
        groupTokens_(groupRequests_ * step.newTokens),
        deviceTokens_(isPrefill() ? groupTokens_ / real(instance.cp) : groupTokens_),
        instanceTokens_(step.requests * step.newTokens) {}

  double denseLayer(const Tensors& tensors) const { return layerBase(tensors) + allReduce(); }

  double expertLayer(const Tensors& tensors, double routedExpertBytes) const {
    if (!shape_.isMoe()) {
      return denseLayer(tensors);
    }
    return layerBase(tensors) + routedExperts(routedExpertBytes) + expertTraffic();
  }

  /// The layers above leave this out.
  double attention(const LayerGroup& group) const {
    const AttentionWork work = attentionWork(instance_, group, step_, groupRequests_);
    return workSeconds(instance_, work.heads) + workSeconds(instance_, work.indexer) +
           sharedCacheTraffic(work.sharedBytesPerToken);
  }

  /// Only the last token of a prompt needs logits.
  double head(const Tensors& tensors) const {
    return linear(tensors, isPrefill() ? groupRequests_ : deviceTokens_);
  }

 private:
  bool isPrefill() const { return step_.phase == Phase::Prefill; }

  double hiddenStateBytes(double tokens) const { return kBf16Bytes * real(shape_.hidden) * tokens; }

  /// What every kind of layer takes: its linear tensors and a fixed cost.
  double layerBase(const Tensors& tensors) const {
    const double fixedCost = instance_.calibration.layerMs / kMillisecondsPerSecond;
    return linear(tensors, deviceTokens_) + allReduce() + fixedCost;
  }

  double linear(const Tensors& tensors, double tokens) const {
    return workSeconds(instance_, {.bytesRead = tensors.bytes,
                                   .bf16Multiplications = tokens * tensors.bf16Multiplications,
                                   .int8Multiplications = tokens * tensors.int8Multiplications});
  }

  double allReduce() const {
    const Link link = slowestLinkAmong(instance_, instance_.tp);
    return kAllReducePasses *
           gatherSeconds(instance_, hiddenStateBytes(deviceTokens_), instance_.tp, link);
  }

  /// Among the devices that share a request's cache.
  double sharedCacheTraffic(double bytesPerToken) const {
    const Int devices = isPrefill() ? instance_.cp : instance_.cacheDevices();
    const double bytes = real(devices) * deviceTokens_ * bytesPerToken;

    const Link link = slowestLinkAmong(instance_, instance_.tp * instance_.cp);
    return gatherSeconds(instance_, bytes, devices, link);
  }

  // Routed experts.

  /// The tokens that one device's experts compute. A token counts once for each of its experts.
  double routedTokens() const {
    return instanceTokens_ * real(shape_.expertsPerToken) / real(instance_.devices());
  }

  /// A device reads only the experts that at least one token chose.
  double routedExperts(double expertBytes) const {
    const double chanceOfChoice = real(shape_.expertsPerToken) / real(shape_.experts);
    const double chosenFraction = 1 - std::pow(1 - chanceOfChoice, instanceTokens_);
    const double multiplications =
        kMlpMatrices * real(shape_.hidden) * real(shape_.expertWidth) * routedTokens();

    DeviceWork work{.bytesRead = expertBytes * chosenFraction};
    if (instance_.quantized()) {
      work.int8Multiplications = multiplications;
    } else {
      work.bf16Multiplications = multiplications;
    }
    return workSeconds(instance_, work);
  }

  double expertTraffic() const {
    const bool gathersAllTokens = instance_.moeTp > 1 || instance_.epLevel == EpLevel::AllGather;
    return gathersAllTokens ? allGatherTraffic() : allToAllTraffic();
  }

  Int devicesInNode() const {
    return std::min(instance_.devices(), instance_.hardware.devicesPerNode);
  }

  /// The fraction of the instance's devices that are on other nodes.
  double remoteFraction() const { return 1 - real(devicesInNode()) / real(instance_.devices()); }

  /// Every device receives every token, and then the results are summed. The devices of a node
  /// share the traffic to other nodes.
  double allGatherTraffic() const {
    const double bytes = kAllReducePasses * hiddenStateBytes(instanceTokens_);
    const double remoteBytes = bytes * remoteFraction() / real(devicesInNode());

    return gatherSeconds(instance_, bytes, devicesInNode(), Link::InNode) +
           sendSeconds(instance_, remoteBytes, Link::BetweenNodes);
  }

  /// Tokens go to their experts in the model's type and come back in BF16. Both kinds of link work
  /// at the same time.
  double allToAllTraffic() const {
    const double dispatchBytesPerValue = instance_.quantized() ? kInt8Bytes : kBf16Bytes;
    const double roundTripFactor = (dispatchBytesPerValue + kBf16Bytes) / kBf16Bytes;
    const double bytes = hiddenStateBytes(routedTokens()) * roundTripFactor;

    return std::max(gatherSeconds(instance_, bytes, instance_.devices(), Link::InNode),
                    sendSeconds(instance_, bytes * remoteFraction(), Link::BetweenNodes));
  }

  const Instance& instance_;
  const ModelShape& shape_;
  Step step_;
  /// The requests and the new tokens of the busiest dp group. The other groups wait for it.
  double groupRequests_;
  double groupTokens_;
  /// The new tokens of one device of that group. Only prefill divides them by cp.
  double deviceTokens_;
  double instanceTokens_;
};

/// The sum of `terms` powers of `ratio`, starting with 1. The ratio is at most 1.
double geometricSum(double ratio, double terms) {
  if (ratio >= 1) {
    return terms;
  }
  return (1 - std::pow(ratio, terms)) / (1 - ratio);
}

}  // namespace

double stepSeconds(const Instance& instance, const Weights& weights, const Step& step) {
  const ModelShape& shape = instance.shape;
  const StepTimer timer(instance, step);

  const double head = timer.head(weights.head);
  const double denseLayers = real(shape.denseLayers) * timer.denseLayer(weights.denseLayer);
  const double expertLayers = real(shape.layers - shape.denseLayers) *
                              timer.expertLayer(weights.expertLayer, weights.routedExpertBytes);
  double mainPass = denseLayers + head + expertLayers;
  for (const LayerGroup& group : shape.groups) {
    mainPass += real(group.layers) * timer.attention(group);
  }
  if (instance.draftTokens == 0) {
    return mainPass;
  }

  // The shape of a separate draft model is not known. It is taken as one layer without experts.
  const double draftLayer = instance.usesMtpLayer
                                ? timer.expertLayer(weights.mtpLayer, weights.mtpRoutedExpertBytes)
                                : timer.denseLayer(weights.mtpLayer);
  const double draftPass = draftLayer + timer.attention(shape.mtpAttention) + head;
  const double draftPasses = step.phase == Phase::Decode ? real(instance.draftTokens) : 1;
  return mainPass + draftPass * draftPasses;
}

double servedStepSeconds(const Instance& instance, const Weights& weights, const Step& step) {
  const Calibration& calibration = instance.calibration;
  const double layers = real(instance.shape.layers);
  const bool isPrefill = step.phase == Phase::Prefill;

  // The host launches operators while the device computes, so the slower of the two counts.
  const EagerSteps eagerSteps = instance.tuning.eagerSteps;
  const bool isEager =
      eagerSteps == EagerSteps::All || (eagerSteps == EagerSteps::Prefill && isPrefill);
  const double launchMs = isEager ? layers * calibration.eagerLayerMs : 0;
  const double modelSeconds =
      std::max(stepSeconds(instance, weights, step), launchMs / kMillisecondsPerSecond);

  // Each dp group has its own scheduler and sampler. Of a prompt, only the last token is sampled.
  const double groupRequests = std::max(step.requests / real(instance.dp), 1.0);
  const double sampledTokens = groupRequests * (isPrefill ? 1 : step.newTokens);
  const double servingMs =
      layers * calibration.servingLayerMs + sampledTokens * calibration.servingTokenMs;
  return modelSeconds + servingMs / kMillisecondsPerSecond;
}

double transferSeconds(const Instance& instance, double bytes) {
  return sendSeconds(instance, bytes, Link::BetweenNodes);
}

double acceptedTokens(const Instance& instance) {
  const Calibration& calibration = instance.calibration;

  // A draft token is accepted only if all those before it were.
  const double acceptedDrafts =
      calibration.firstDraftAcceptance *
      geometricSum(calibration.laterDraftAcceptance, real(instance.draftTokens));
  return 1 + acceptedDrafts;
}

}  // namespace moeconf
