#include "sizing/attention_work.hpp"

#include "sizing/cache_entry.hpp"

namespace moeconf {
namespace {

/// The multiplications of one head for one pair of tokens: once with the key, once with the value.
double headWidth(const ModelShape& shape, const LayerGroup& group, Phase phase) {
  if (shape.attention == Attention::Gqa) {
    return real(group.headSize + group.headSize);
  }
  if (shape.attention == Attention::Compressed) {
    return real(shape.headSize + shape.headSize);
  }

  // Plain MLA expands the cache for a prompt. Otherwise the latent vector is both key and value.
  const bool expandsCache = phase == Phase::Prefill && group.kind == LayerKind::Mla;
  const Int keySize = shape.ropeSize + (expandsCache ? shape.nopeSize : shape.kvRank);
  const Int valueSize = expandsCache ? shape.valueSize : shape.kvRank;
  return real(keySize + valueSize);
}

/// The cache entries of one request in one layer.
struct Entries {
  /// Those that a new token may attend to.
  double held = 0;
  /// Those that it does attend to.
  double attended = 0;
};

Entries entriesOf(const ModelShape& shape, const LayerGroup& group, double context) {
  const double inWindow = std::min(context, real(shape.window));
  const double topK = real(shape.indexTopK);

  switch (group.kind) {
    case LayerKind::Gqa:
    case LayerKind::Mla:
      return {.held = context, .attended = context};
    case LayerKind::SlidingWindow:
      return {.held = inWindow, .attended = inWindow};
    case LayerKind::BlockSparse:
    case LayerKind::SparseMla:
      return {.held = context, .attended = std::min(context, topK)};
    case LayerKind::Compressed: {
      const double compressed = group.compression > 0 ? context / real(group.compression) : 0;
      const double picked = group.hasIndexer ? std::min(compressed, topK) : compressed;
      return {.held = inWindow + compressed, .attended = inWindow + picked};
    }
    case LayerKind::GatedDelta:
      break;
  }
  return {};
}

/// The work does not depend on the context.
DeviceWork gatedDeltaWork(const Instance& instance, const Step& step, double groupRequests) {
  // For each value of the state: its decay, a look-up of the key, the update and the query.
  constexpr double kMultiplicationsPerValue = 4;

  const LinearAttention& linear = *instance.shape.linear;
  const double values =
      real(linear.valueHeads) * real(linear.keySize * linear.valueSize) / real(instance.tp);

  // The state is read once. Decode writes one for each new token, and prefill only the last.
  const double passes = 1 + (step.phase == Phase::Decode ? step.newTokens : 1);
  return {
      .bytesRead = groupRequests * passes * linearState(instance).recurrentBytes,
      .bf16Multiplications = groupRequests * step.newTokens * kMultiplicationsPerValue * values};
}

/// The devices of a tp group that divide the indexer's work. Otherwise each does all of it.
double indexerDevices(const Instance& instance, const LayerGroup& group) {
  if (group.kind == LayerKind::BlockSparse) {
    return real(std::min(instance.tp, instance.shape.indexHeads));
  }
  return instance.tuning.tokenSplit ? real(instance.tp) : 1;
}

}  // namespace

AttentionWork attentionWork(const Instance& instance, const LayerGroup& group, const Step& step,
                            double groupRequests) {
  if (group.kind == LayerKind::GatedDelta) {
    return {.heads = gatedDeltaWork(instance, step, groupRequests)};
  }

  const ModelShape& shape = instance.shape;
  const bool isPrefill = step.phase == Phase::Prefill;
  const CacheEntry entry = cacheEntry(instance, group);
  const Entries entries = entriesOf(shape, group, step.context);

  const double cachedRequests = groupRequests / real(instance.cacheDevices());
  const double queries = groupRequests * step.newTokens / real(instance.cp);
  const double width = headWidth(shape, group, step.phase) * real(shape.heads) / real(instance.tp);

  // With an indexer, each new token of a decode step picks and reads its own entries.
  const bool picksEntries = group.hasIndexer || group.kind == LayerKind::SparseMla;
  const double entriesRead =
      picksEntries && !isPrefill ? entries.attended * step.newTokens : entries.held;

  // Prefill fetches the entries of other devices. Decode sends its queries to them.
  AttentionWork work{.heads = {.bytesRead = cachedRequests * entriesRead * entry.attentionBytes,
                               .bf16Multiplications = queries * entries.attended * width},
                     .sharedBytesPerToken = isPrefill ? entry.bytes() : kBf16Bytes * width};

  // The indexer scores every entry.
  if (group.hasIndexer) {
    const double indexerWidth =
        real(shape.indexHeads * shape.indexSize) / indexerDevices(instance, group);
    work.indexer = {.bytesRead = cachedRequests * entries.held * entry.indexerBytes,
                    .bf16Multiplications = queries * entries.held * indexerWidth};
  }
  return work;
}

}  // namespace moeconf
