#pragma once

#include <span>

#include "sizing/weights.hpp"

// The size of the KV cache.
namespace moeconf {

/// How one device of a pipeline stage allocates the cache of a request, over all its layers.
class CacheLayout {
 public:
  CacheLayout(const Instance& instance, const Stage& stage);

  /// The part that grows with a request's length.
  double bytesPerToken() const;

  /// The most that a request of `tokens` takes at any time, in whole blocks.
  double requestBytes(Int tokens) const { return bytesWith(tokens, stepTokens_); }
  /// The part of that which does not grow with the length, once the request fills its windows.
  double fixedBytes(Int tokens) const { return fixedBytesWith(tokens, stepTokens_); }
  /// What it takes while it is decoded.
  double decodingBytes(Int tokens) const { return bytesWith(tokens, decodeTokens_); }

  /// The longest request whose cache is within `budgetBytes`. It may be 0.
  Int longestRequest(double budgetBytes) const;
  /// The requests of `tokens` that one dp group holds at once.
  Int requestsWithin(double budgetBytes, Int tokens) const;

 private:
  /// Blocks of one size.
  struct Part {
    double blockBytes = 0;
    double blockTokens = 1;
    /// Blocks before the latest `window` tokens are freed. It is 0 if all are kept.
    Int window = 0;
  };

  /// Compressed attention has this many.
  static constexpr std::size_t kMostParts = 5;

  void addPagedLayers(const Instance& instance, const Stage& stage);
  void addHybridLayers(const Instance& instance, const Stage& stage);
  void addCompressedLayers(const Instance& instance, const Stage& stage);

  /// A window must also hold the `newTokens` that one step adds to it.
  double fixedBytesWith(Int tokens, Int newTokens) const;
  double bytesWith(Int tokens, Int newTokens) const;

  void add(const Part& part) { parts_.at(partCount_++) = part; }
  std::span<const Part> parts() const { return {parts_.data(), partCount_}; }

  Int stepTokens_;
  Int decodeTokens_;
  std::array<Part, kMostParts> parts_;
  std::size_t partCount_ = 0;
  /// For the states of linear attention.
  double stateBytes_ = 0;
};

}  // namespace moeconf
