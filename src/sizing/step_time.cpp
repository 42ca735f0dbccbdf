#include "sizing/step_time.hpp"

#include <cmath>

#include "sizing/cache.hpp"

namespace moeconf {
namespace {

/// Data sheets count a multiplication and its addition as two operations.
constexpr double kOperationsPerMultiplication = 2;

/// An all-reduce is a reduce-scatter and an all-gather, which move the same amount of data.
constexpr double kAllReducePasses = 2;

/// What one device reads and computes.
struct DeviceWork {
  double bytesRead = 0;
  double bf16Multiplications = 0;
  double int8Multiplications = 0;
};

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

  double linear(const Tensors& tensors) const { return linear(tensors, deviceTokens_); }

  /// Only the last token of a prompt needs logits.
  double head(const Tensors& tensors) const {
    return linear(tensors, isPrefill() ? groupRequests_ : deviceTokens_);
  }

 private:
  bool isPrefill() const { return step_.phase == Phase::Prefill; }

  double hiddenStateBytes(double tokens) const { return kBf16Bytes * real(shape_.hidden) * tokens; }

  /// What every kind of layer takes: its linear tensors, attention and a fixed cost.
  double layerBase(const Tensors& tensors) const {
    const double fixedCost = instance_.calibration.layerMs / kMillisecondsPerSecond;
    return linear(tensors) + attention() + allReduce() + fixedCost;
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

  // Attention.

  double attention() const {
    const CacheEntry entry = cacheEntry(instance_);
    return attentionHeads(entry) + indexer(entry) + sharedCacheTraffic(entry);
  }

  /// The multiplications of one head for one pair of tokens: once with the key, once with the
  /// value.
  double headWidth() const {
    if (shape_.attention == Attention::Gqa) {
      return real(shape_.headSize + shape_.headSize);
    }

    // Plain MLA expands the cache for a prompt. Otherwise the latent vector is both key and value.
    const bool expandsCache = isPrefill() && shape_.attention == Attention::Mla;
    const Int keySize = shape_.ropeSize + (expandsCache ? shape_.nopeSize : shape_.kvRank);
    const Int valueSize = expandsCache ? shape_.valueSize : shape_.kvRank;
    return real(keySize + valueSize);
  }

  /// The same for all the heads of one device.
  double deviceHeadsWidth() const { return headWidth() * real(shape_.heads) / real(instance_.tp); }

  /// The cache on one device, counted in whole requests.
  double cachedRequests() const { return groupRequests_ / real(instance_.cacheDevices()); }

  double deviceQueries() const { return groupTokens_ / real(instance_.cp); }

  double attentionHeads(const CacheEntry& entry) const {
    const bool isSparse = shape_.attention == Attention::SparseMla;
    const double attendedTokens =
        isSparse ? std::min(step_.context, real(shape_.indexTopK)) : step_.context;

    // With an indexer, each new token of a decode step picks and reads its own entries.
    const bool readsPerToken = isSparse && !isPrefill();
    const double entriesRead = readsPerToken ? attendedTokens * step_.newTokens : step_.context;

    return workSeconds(
        instance_, {.bytesRead = cachedRequests() * entriesRead * entry.attentionBytes,
                    .bf16Multiplications = deviceQueries() * attendedTokens * deviceHeadsWidth()});
  }

  /// The indexer scores the whole context. Without an indexer, its sizes are 0.
  double indexer(const CacheEntry& entry) const {
    const double width = real(shape_.indexHeads * shape_.indexSize);
    return workSeconds(instance_,
                       {.bytesRead = cachedRequests() * step_.context * entry.indexerBytes,
                        .bf16Multiplications = deviceQueries() * step_.context * width});
  }

  /// If devices share a cache, prefill fetches the entries of the other devices. Decode sends its
  /// queries to them and merges their results.
  double sharedCacheTraffic(const CacheEntry& entry) const {
    const Int devices = isPrefill() ? instance_.cp : instance_.cacheDevices();
    const double bytesPerToken = isPrefill() ? entry.bytes() : kBf16Bytes * deviceHeadsWidth();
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
  const double mainPass = denseLayers + head + expertLayers;
  if (!instance.usesMtpLayer) {
    return mainPass;
  }

  const double mtpLayer = timer.expertLayer(weights.expertLayer, weights.mtpRoutedExpertBytes);
  const double draftPass = timer.linear(weights.mtpProjection) + mtpLayer + head;
  const double draftPasses = step.phase == Phase::Decode ? real(instance.draftTokens) : 1;
  return mainPass + draftPass * draftPasses;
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
