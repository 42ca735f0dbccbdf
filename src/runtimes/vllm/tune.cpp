// Translates a role's flags and variables into the terms that sizing uses for all runtimes.
#include "rules/rules.hpp"
#include "runtimes/vllm/hccl_buffer.hpp"
#include "runtimes/vllm/role_settings.hpp"
#include "runtimes/vllm/vllm.hpp"

namespace moeconf::vllm {
namespace {

/// Such a split runs across the dp ranks, so it cannot be wider than dp.
std::optional<Int> finegrainedDegree(const Role& role, std::string_view key) {
  const Count size = countIn(additional(role, "finegrained_tp_config")[key]);
  if (!size.above(0) || !role.dp) {
    return std::nullopt;
  }
  return std::min(*size, *role.dp);
}

bool hasExpertMap(const Role& role) {
  return additional(role, "eplb_config")["expert_map_path"].isString() ||
         additional(role, "expert_map_path").isString();
}

std::optional<double> hcclBufferMiB(const Role& role) {
  const Count size = countIn(role.env[kBufferVariable]);
  if (size.above(0)) {
    return static_cast<double>(*size);
  }

  const bool isKnownToBeUnset = role.env.present() && !size.given();
  if (isKnownToBeUnset) {
    return static_cast<double>(kStockBufferMiB);
  }
  return std::nullopt;
}

void readFixedCache(const Role& role, Tuning& tuning) {
  for (const std::string_view flag : {"kv-cache-memory", "kv-cache-memory-bytes"}) {
    if (const auto bytes = role.options[flag].number(); bytes > 0) {
      tuning.fixedCacheBytes = bytes;
      tuning.fixedCacheOption = flag;
      return;
    }
  }
}

/// As `Tuning::unmodelled`.
std::optional<std::string> unmodelledOption(const Role& role) {
  if (additional(role, "layer_sharding").present()) {
    return "layer_sharding";
  }

  for (const std::string_view flag : {"num-gpu-blocks-override", "cpu-offload-gb"}) {
    const Node& value = role.options[flag];
    if (value.present() && value.number() != 0) {
      return formatted("--{}", flag);
    }
  }
  return std::nullopt;
}

Tuning tuningOf(const Role& role) {
  Tuning tuning;
  tuning.redundantExperts = redundantExperts(role);
  tuning.redundantExpertsOrigin = redundantExpertsSetting(role).origin;
  tuning.expertsPlacedByMap = hasExpertMap(role);

  tuning.outputProjectionTp = finegrainedDegree(role, "oproj_tensor_parallel_size");
  tuning.headTp = finegrainedDegree(role, "lmhead_tensor_parallel_size");
  tuning.denseTp = finegrainedDegree(role, "mlp_tensor_parallel_size");
  tuning.embeddingTp = finegrainedDegree(role, "embedding_tensor_parallel_size");
  if (isOn(additional(role, "enable_shared_expert_dp"))) {
    tuning.sharedExpertTp = 1;
  }

  // Both int8 and the fp8 types take one byte a value.
  tuning.int8Cache = contains(role.options["kv-cache-dtype"].text(), "8");
  tuning.hcclBufferMiB = hcclBufferMiB(role);
  readFixedCache(role, tuning);
  tuning.unmodelled = unmodelledOption(role);
  return tuning;
}

}  // namespace

void tune(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    role.tuning = tuningOf(role);
    role.paths = {.weights = deployment.model.path,
                  .expertMap = deployment.model.expertMap,
                  .draftWeights = Text(role.options["speculative-config"]["model"]),
                  .mounts = deployment.mounts};
  }
}

}  // namespace moeconf::vllm
