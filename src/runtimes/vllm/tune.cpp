// Translates a role's flags and variables into the terms that sizing uses for all runtimes.
#include "rules/rules.hpp"
#include "runtimes/vllm/hccl_buffer.hpp"
#include "runtimes/vllm/needed_files.hpp"
#include "runtimes/vllm/releases.hpp"
#include "runtimes/vllm/role_rules.hpp"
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

bool usesFlashComm(const Role& role) {
  const Node& variable = firstPresent(role.env["VLLM_ASCEND_ENABLE_FLASHCOMM1"],
                                      role.env["VLLM_ASCEND_ENABLE_FLASHCOMM"]);
  return isOn(firstPresent(additional(role, "enable_flashcomm1"), variable));
}

bool copiesSharedExpert(const Deployment& deployment, const Role& role) {
  return isOn(additional(role, "enable_shared_expert_dp")) ||
         (usesFlashComm(role) && deployment.before(kFlashCommSplitsSharedExpert));
}

std::optional<double> stockMemoryFraction(const Deployment& deployment) {
  constexpr double kLaterFraction = 0.92;
  return deployment.since(kStockFractionRaised) ? std::optional(kLaterFraction) : std::nullopt;
}

// Models with an indexer.

bool usesDsaCp(const Deployment& deployment, const Role& role) {
  if (deployment.before(kDsaCpIsKey)) {
    return usesFlashComm(role);
  }
  return isOn(additional(role, "enable_dsa_cp"));
}

TokenSplit sparseTokenSplit(const Deployment& deployment, const Role& role) {
  // Other roles accept `layer_sharding`, and log the same weights with it as without it.
  if (role.kind != RoleKind::Prefill || deployment.since(kLayerShardingRemoved)) {
    return {};
  }

  const auto splitOf = [&](std::string_view projection) {
    const Node& sharded = additional(role, "layer_sharding");
    const bool isSharded = std::ranges::find(sharded, projection, &Node::text) != sharded.end();
    return isSharded ? ProjectionSplit::ByLayers : ProjectionSplit::Whole;
  };

  // In an unknown release, the smaller size is taken, so that doubt gives no error.
  return {.query = splitOf("q_b_proj"),
          .output = deployment.version() ? splitOf("o_proj") : ProjectionSplit::ByHeads};
}

SparseCache sparseCacheOf(const Deployment& deployment, const Role& role) {
  return {.int8Latent = isOn(additional(role, "enable_sparse_sfa_c8")),
          .int8Indexer = isOn(additional(role, "enable_sparse_li_c8")) ||
                         isOn(additional(role, "enable_sparse_c8")),
          .indexerIsWhole = !deployment.before(kSparseAttentionTiesSpToTp),
          .coversSharedIndexers = deployment.before(kSharedIndexersHaveNoCache)};
}

bool usesMlapo(const Deployment& deployment, const Role& role) {
  const Node& setting =
      firstPresent(additional(role, "enable_mlapo"), role.env["VLLM_ASCEND_ENABLE_MLAPO"]);
  return setting.present() ? isOn(setting) : !deployment.before(kMlapoIsDefault);
}

void tuneSparseMla(const Deployment& deployment, const Role& role, Tuning& tuning) {
  tuning.sparseCache = sparseCacheOf(deployment, role);
  if (usesDsaCp(deployment, role)) {
    tuning.tokenSplit = sparseTokenSplit(deployment, role);
  }

  // A decode role frees the originals.
  const bool excludesMlapo = tuning.tokenSplit || tuning.sparseCache->int8Latent;
  tuning.copiesMlaInputs =
      usesMlapo(deployment, role) && !excludesMlapo && role.kind != RoleKind::Decode;
}

// Hybrid and multimodal models.

std::optional<bool> stateIsFp32(const Role& role) {
  const Node& type = role.options["mamba-ssm-cache-dtype"];
  if (!type.isString() || type.text() == "auto") {
    return std::nullopt;
  }
  return type.text() == "float32";
}

VisionWeights visionWeightsOf(const Role& role) {
  const Node& limits = role.options["limit-mm-per-prompt"];
  const bool takesNoPictures = limits["image"].integer() == 0 && limits["video"].integer() == 0;
  if (role.options["language-model-only"].isTrue() || takesNoPictures) {
    return VisionWeights::NotLoaded;
  }
  const bool isCopied = role.options["mm-encoder-tp-mode"].text() == "data";
  return isCopied ? VisionWeights::Whole : VisionWeights::SplitByTp;
}

/// As `Tuning::unmodelled`.
std::optional<std::string> unmodelledOption(const Deployment& deployment, const Role& role) {
  if (additional(role, "layer_sharding").size() > 0 &&
      !hasAttention(deployment, Attention::SparseMla)) {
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

Tuning tuningOf(const Deployment& deployment, const Role& role) {
  Tuning tuning;
  tuning.redundantExperts = redundantExperts(role);
  tuning.redundantExpertsOrigin = redundantExpertsSetting(role).origin;
  tuning.expertsPlacedByMap = hasExpertMap(role);

  tuning.outputProjectionTp = finegrainedDegree(role, "oproj_tensor_parallel_size");
  tuning.headTp = finegrainedDegree(role, "lmhead_tensor_parallel_size");
  tuning.denseTp = finegrainedDegree(role, "mlp_tensor_parallel_size");
  tuning.embeddingTp = finegrainedDegree(role, "embedding_tensor_parallel_size");
  if (copiesSharedExpert(deployment, role)) {
    tuning.sharedExpertTp = 1;
  }

  if (hasAttention(deployment, Attention::SparseMla)) {
    tuneSparseMla(deployment, role, tuning);
  }
  if (hasAttention(deployment, Attention::Compressed) && usesDsaCp(deployment, role)) {
    tuning.tokenSplit = TokenSplit();
  }
  tuning.mtpLoadsVocabulary = true;
  tuning.visionWeights = visionWeightsOf(role);
  tuning.hasFp32State = stateIsFp32(role);
  tuning.eagerSteps = usesGraphs(role) ? EagerSteps::Prefill : EagerSteps::All;

  // Both int8 and the fp8 types take one byte a value.
  tuning.int8Cache = contains(role.options["kv-cache-dtype"].text(), "8");
  tuning.hcclBufferMiB = hcclBufferMiB(role);
  tuning.stockMemoryFraction = stockMemoryFraction(deployment);
  readFixedCache(role, tuning);
  tuning.unmodelled = unmodelledOption(deployment, role);
  return tuning;
}

}  // namespace

void tune(Deployment& deployment) {
  for (Role& role : deployment.roles) {
    role.tuning = tuningOf(deployment, role);
    role.paths = {.weights = deployment.model.path,
                  .expertMap = deployment.model.expertMap,
                  .draftWeights = Text(role.options["speculative-config"]["model"]),
                  .mounts = deployment.mounts,
                  .otherLoading = otherLoadingOption(role.options)};
  }
}

}  // namespace moeconf::vllm
