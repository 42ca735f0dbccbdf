// The formula follows the one that CANN's dispatch operator prints with "HCCL_BUFFSIZE is too
// SMALL":
//
//   bytes = 2 × tokens × (dispatched row × experts on all ranks + combined row × experts a token)
//
// For example, 512 tokens with a hidden size of 2048, 128 experts and 8 experts a token take
// 2 × 512 × (4608 × 128 + 4096 × 8) bytes. That is 608 MiB, and the operator asks for 609
// (vllm-project/vllm-ascend, pull request 5287).
#include "runtimes/vllm/hccl_buffer.hpp"

#include <cmath>

#include "document/reader.hpp"
#include "runtimes/vllm/graph_sizes.hpp"
#include "runtimes/vllm/role_settings.hpp"

namespace moeconf::vllm {
namespace {

/// The most tokens that a rank sends through the operator. A larger step takes another route.
constexpr Int kMostDispatchedTokens = 512;

/// A row is a token's hidden state in BF16.
constexpr Int kBytesPerRowValue = 2;
/// A dispatched row also carries its scales and says where it comes from.
constexpr Int kDispatchHeaderBytes = 64;
/// Each row starts at a multiple of this.
constexpr Int kRowAlignment = 512;
/// The operator uses double buffering.
constexpr double kBufferCopies = 2;

/// Far above any real size. It keeps the result within an integer.
constexpr double kLargestBufferMiB = 1e12;

Int roundUpTo(Int number, Int multiple) {
  return divideRoundingUp(number, multiple) * multiple;
}

bool usesDispatchOperator(const Deployment& deployment, const Role& role) {
  const auto& shape = deployment.model.shape;
  const bool spreadsExperts = shape && shape->isMoe() && role.moeEp.above(1);
  const bool usesFusedOperator =
      isOn(additional(role, kFusedMc2Key)) || isOn(role.env[kFusedMc2Variable]);
  return deployment.hardwareHas(&Hardware::fastAllToAll) && spreadsExperts && !usesFusedOperator;
}

/// The tokens of the largest step that is captured as a graph.
Int largestGraphTokens(const Role& role, Int batchTokens) {
  const Node& config = role.options["compilation-config"];
  const Int limit = countIn(config["max_cudagraph_capture_size"]).valueOr(kStockLargestGraph);
  const Int tokens = std::min({batchTokens, limit, role.maxBatchedTokens.valueOr(batchTokens)});

  const Node& sizes = config["cudagraph_capture_sizes"];
  if (sizes.size() == 0) {
    return tokens;
  }
  return countIn(*std::ranges::max_element(sizes, {}, &Node::integer)).valueOr(tokens);
}

/// The devices of a tp group share a step's tokens.
Int dispatchedTokensPerRank(const Role& role, Int draftTokens) {
  const Int batchTokens = *role.maxBatchSize * (draftTokens + 1);
  const Int stepTokens = usesGraphs(role) ? largestGraphTokens(role, batchTokens) : batchTokens;
  return std::min(divideRoundingUp(stepTokens, *role.tp), kMostDispatchedTokens);
}

double bufferBytesPerToken(const ModelShape& shape, const Role& role) {
  const Int stateBytes = kBytesPerRowValue * shape.hidden;
  const auto dispatchedRow =
      static_cast<double>(roundUpTo(stateBytes + kDispatchHeaderBytes, kRowAlignment));
  const auto combinedRow = static_cast<double>(roundUpTo(stateBytes, kRowAlignment));

  // Each rank has room for the same number of experts.
  const auto expertsOnAllRanks =
      static_cast<double>(roundUpTo(shape.experts + redundantExperts(role), *role.moeEp));
  const auto expertsPerToken = static_cast<double>(shape.expertsPerToken);

  return dispatchedRow * expertsOnAllRanks + combinedRow * expertsPerToken;
}

}  // namespace

std::optional<Int> hcclBufferNeeded(const Deployment& deployment, const Role& role,
                                    Int draftTokens) {
  const bool batchIsKnown = role.tp && role.maxBatchSize && role.mtp;
  if (!batchIsKnown || !usesDispatchOperator(deployment, role)) {
    return std::nullopt;
  }

  const auto tokens = static_cast<double>(dispatchedTokensPerRank(role, draftTokens));
  const double bytes = kBufferCopies * tokens * bufferBytesPerToken(*deployment.model.shape, role);

  // The operator rounds down, and adds one.
  const double wholeMiB = std::floor(bytes / static_cast<double>(kMebibyte));
  return static_cast<Int>(std::min(wholeMiB, kLargestBufferMiB)) + 1;
}

}  // namespace moeconf::vllm
