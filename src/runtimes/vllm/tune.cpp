#include <cmath>

#include "runtimes/vllm/role_flags.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

const Node& redundantExperts(const Role& role) {
  const Node& current = additional(role, "eplb_config")["num_redundant_experts"];
  return current.present() ? current : additional(role, "init_redundancy_expert");
}

/// The most tokens that one rank sends through the dispatch operator; larger steps take another
/// route.
std::optional<Int> dispatchTokens(const Role& role) {
  constexpr Int kLargestGraph = 512;
  if (!role.tp || !role.maxBatchSize || !role.mtp) {
    return std::nullopt;
  }
  Int tokens = *role.maxBatchSize * (role.draftTokens() + 1);
  if (usesGraphs(role)) {
    const Count largest =
        countIn(role.options.at("/compilation-config/max_cudagraph_capture_size"));
    tokens =
        std::min({tokens, largest.valueOr(kLargestGraph), role.maxBatchedTokens.valueOr(tokens)});
    const Node& sizes = role.options.at("/compilation-config/cudagraph_capture_sizes");
    if (sizes.size() > 0) {
      tokens = countIn(*std::ranges::max_element(sizes, {}, &Node::integer)).valueOr(tokens);
    }
  }
  return std::min(divideRoundingUp(tokens, *role.tp), kLargestGraph);
}

}  // namespace

std::optional<Int> hcclBufferNeeded(const Deployment& deployment, const Role& role) {
  const auto& shape = deployment.model.shape;
  const auto tokens = dispatchTokens(role);
  const bool fused =
      isOn(additional(role, "enable_fused_mc2")) || isOn(role.env["VLLM_ASCEND_ENABLE_FUSED_MC2"]);
  if (!deployment.hardwareHas(&Hardware::fastAllToAll) || !shape || !shape->isMoe() ||
      !role.moeEp.above(1) || !tokens || fused) {
    return std::nullopt;
  }
  // A token's row is BF16 in slots of 512 bytes; the dispatched one also carries scales and its
  // origin.
  constexpr Int kSlot = 512;
  const auto slots = [](Int bytes) {
    return static_cast<double>(divideRoundingUp(bytes, kSlot) * kSlot);
  };
  const Int experts =
      divideRoundingUp(
          shape->experts + std::max<Int>(countIn(redundantExperts(role)).valueOr(0), 0),
          *role.moeEp) *
      *role.moeEp;
  const double perToken = slots(2 * shape->hidden + 64) * static_cast<double>(experts) +
                          slots(2 * shape->hidden) * static_cast<double>(shape->expertsPerToken);
  return static_cast<Int>(std::min(
             std::floor(2 * static_cast<double>(*tokens) * perToken / (1024 * 1024)), 1e12)) +
         1;
}

void tune(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    role.paths = {.weights = deployment.model.path,
                  .expertMap = deployment.model.expertMap,
                  .mounts = deployment.mounts};
    Tuning& tuning = role.tuning = {};
    const auto size = [&](std::string_view key) {
      return std::clamp<Int>(countIn(additional(role, "finegrained_tp_config")[key]).valueOr(0), 0,
                             role.dp.valueOr(0));
    };
    tuning.outputProjectionTp = size("oproj_tensor_parallel_size");
    tuning.headTp = size("lmhead_tensor_parallel_size");
    tuning.denseTp = size("mlp_tensor_parallel_size");
    tuning.embeddingTp = size("embedding_tensor_parallel_size");
    if (isOn(additional(role, "enable_shared_expert_dp"))) {
      tuning.sharedExpertTp = 1;
    }
    tuning.redundantExperts = std::max<Int>(countIn(redundantExperts(role)).valueOr(0), 0);
    tuning.redundantExpertsOrigin = redundantExperts(role).origin;
    tuning.expertsPlacedByMap = additional(role, "eplb_config")["expert_map_path"].isString() ||
                                additional(role, "expert_map_path").isString();
    tuning.int8Cache = contains(role.options["kv-cache-dtype"].text(), "8");
    const Count buffer = countIn(role.env["HCCL_BUFFSIZE"]);
    if (buffer.above(0) || (role.env.present() && !buffer.given())) {
      tuning.hcclBufferMiB = static_cast<double>(buffer.valueOr(kStockBufferMiB));
    }
    for (const std::string_view flag : {"kv-cache-memory-bytes", "kv-cache-memory"}) {
      if (role.options[flag].number() > 0) {
        tuning.fixedCacheBytes = role.options[flag].number();
      }
    }
    for (const std::string_view flag : {"cpu-offload-gb", "num-gpu-blocks-override"}) {
      if (role.options[flag].present() && role.options[flag].number() != 0) {
        tuning.unmodelled = formatted("--{}", flag);
      }
    }
    if (additional(role, "layer_sharding").present()) {
      tuning.unmodelled = "layer_sharding";
    }
  }
}

}  // namespace moeconf::vllm
