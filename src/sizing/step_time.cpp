#include "sizing/step_time.hpp"

#include <cmath>

#include "sizing/cache.hpp"

namespace moeconf {
namespace {

/// The seconds that one device spends on each part of a step. A part takes as long as the slower of
/// reading its bytes and doing its arithmetic; parts do not overlap.
class StepTimer {
 public:
  StepTimer(const Instance& instance, const Step& step)
      : instance_(instance),
        shape_(instance.shape),
        step_(step),
        groupRequests_(std::max(step.requests / real(instance.dp), 1.0)),
        tokens_(groupRequests_ * step.newTokens / (prefill() ? real(instance.cp) : 1)),
        allTokens_(step.requests * step.newTokens) {}

  double denseLayer(const Tensors& tensors) const { return common(tensors) + allReduce(); }

  double expertLayer(const Tensors& tensors, double routedBytes) const {
    if (!shape_.isMoe()) {
      return denseLayer(tensors);
    }
    return common(tensors) + experts(routedBytes) + expertTraffic();
  }

  double linear(const Tensors& tensors) const { return linear(tensors, tokens_); }
  /// Only a prompt's last token needs logits.
  double head(const Tensors& tensors) const {
    return linear(tensors, prefill() ? groupRequests_ : tokens_);
  }

 private:
  bool prefill() const { return step_.phase == Phase::Prefill; }
  double activationBytes(double tokens) const { return kBf16Bytes * real(shape_.hidden) * tokens; }

  double roofline(const Tensors& load) const {
    const Hardware& hardware = instance_.hardware;
    const double reading = load.bytes / hardware.memoryBytesPerSecond;
    const double computing =
        2 * (load.bf16Work / hardware.bf16OpsPerSecond + load.int8Work / hardware.int8OpsPerSecond);
    return std::max(reading / instance_.calibration.memoryEfficiency,
                    computing / instance_.calibration.computeEfficiency);
  }

  double sending(double bytes, bool betweenNodes) const {
    const Hardware& hardware = instance_.hardware;
    const double rate =
        betweenNodes ? hardware.linkBetweenNodesBytesPerSecond : hardware.linkInNodeBytesPerSecond;
    return bytes / (rate * instance_.calibration.linkEfficiency);
  }

  /// Each of `members` devices gets the others' parts of `bytes`, over the slowest link among
  /// `span` devices.
  double gathering(double bytes, Int members, Int span) const {
    return sending(bytes * (1 - 1 / real(members)), span > instance_.hardware.devicesPerNode);
  }

  double allReduce() const {
    return 2 * gathering(activationBytes(tokens_), instance_.tp, instance_.tp);
  }

  double linear(const Tensors& tensors, double tokens) const {
    return roofline({tensors.bytes, tokens * tensors.bf16Work, tokens * tensors.int8Work});
  }

  double common(const Tensors& tensors) const {
    return linear(tensors) + attention() + allReduce() +
           instance_.calibration.layerMs / kMillisecondsPerSecond;
  }

  /// The multiplications for one head and one pair of tokens.
  double attentionWidth() const {
    if (shape_.attention == Attention::Gqa) {
      return real(2 * shape_.headSize);
    }
    const bool expanded = prefill() && shape_.attention == Attention::Mla;
    return real(shape_.ropeSize +
                (expanded ? shape_.nopeSize + shape_.valueSize : 2 * shape_.kvRank));
  }

  double attention() const {
    const CacheEntry entry = cacheEntry(instance_);
    const bool sparse = shape_.attention == Attention::SparseMla;
    const double attended =
        sparse ? std::min(step_.context, real(shape_.indexTopK)) : step_.context;
    // With an indexer, each new token of a decode step picks its own entries.
    const double read = sparse && !prefill() ? attended * step_.newTokens : step_.context;
    const double readers = groupRequests_ / real(instance_.cacheSpread());
    const double queries = groupRequests_ * step_.newTokens / real(instance_.cp);
    const double widthOfHeads = attentionWidth() * real(shape_.heads) / real(instance_.tp);
    const double indexWidth = real(shape_.indexHeads * shape_.indexSize);
    // A shared cache: prefill fetches the other devices' entries, decode sends them queries and
    // merges results.
    const Int sharers = prefill() ? instance_.cp : instance_.cacheSpread();
    const double exchanged =
        real(sharers) * tokens_ * (prefill() ? entry.bytes() : kBf16Bytes * widthOfHeads);
    return roofline({readers * read * entry.attentionBytes, queries * attended * widthOfHeads, 0}) +
           roofline({readers * step_.context * entry.indexerBytes,
                     queries * step_.context * indexWidth, 0}) +
           gathering(exchanged, sharers, instance_.tp * instance_.cp);
  }

  /// Pairs of a token and one of its experts, for each device.
  double routedTokens() const {
    return allTokens_ * real(shape_.expertsPerToken) / real(instance_.devices());
  }

  double experts(double bytes) const {
    const double touched =
        1 - std::pow(1 - real(shape_.expertsPerToken) / real(shape_.experts), allTokens_);
    const double work =
        kMlpMatrices * real(shape_.hidden) * real(shape_.expertWidth) * routedTokens();
    return roofline(instance_.quantized() ? Tensors{bytes * touched, 0, work}
                                          : Tensors{bytes * touched, work, 0});
  }

  double expertTraffic() const {
    const Int devices = instance_.devices();
    const Int inNode = std::min(devices, instance_.hardware.devicesPerNode);
    const double remoteShare = 1 - real(inNode) / real(devices);
    if (instance_.moeTp > 1 || instance_.epLevel == 1) {
      // Every device gets every token, and results are summed; a node's devices share the traffic
      // to others.
      const double bytes = 2 * activationBytes(allTokens_);
      return gathering(bytes, inNode, inNode) + sending(bytes * remoteShare / real(inNode), true);
    }
    // Tokens go to their experts in the model's type and come back in BF16.
    const double bytes = activationBytes(routedTokens()) * (instance_.quantized() ? 1.5 : 2);
    return std::max(gathering(bytes, devices, inNode), sending(bytes * remoteShare, true));
  }

  const Instance& instance_;
  const ModelShape& shape_;
  Step step_;
  /// In the busiest dp group, for which the others wait.
  double groupRequests_;
  /// On one device, and in the whole instance.
  double tokens_;
  double allTokens_;
};

}  // namespace

double stepSeconds(const Instance& instance, const Weights& weights, const Step& step) {
  const ModelShape& shape = instance.shape;
  const StepTimer timer(instance, step);
  const double head = timer.head(weights.head);
  const double model = real(shape.denseLayers) * timer.denseLayer(weights.denseLayer) + head +
                       real(shape.layers - shape.denseLayers) *
                           timer.expertLayer(weights.expertLayer, weights.routedExpertBytes);
  if (!instance.mtpLayer) {
    return model;
  }
  const double draft = timer.linear(weights.mtpProjection) +
                       timer.expertLayer(weights.expertLayer, weights.mtpRoutedExpertBytes) + head;
  return model + draft * (step.phase == Phase::Decode ? real(instance.draftTokens) : 1);
}

double acceptedTokens(const Instance& instance) {
  const double later = instance.calibration.laterDraftAcceptance;
  const double drafts = real(instance.draftTokens);
  const double run = later < 1 ? (1 - std::pow(later, drafts)) / (1 - later) : drafts;
  return 1 + instance.calibration.firstDraftAcceptance * run;
}

}  // namespace moeconf
