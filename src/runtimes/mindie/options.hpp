#pragma once

#include "deployment/deployment.hpp"

// A role's `options` and variables, as MindIE reads them. The options are config.json's
// ModelConfig[0] without the typed fields, and with `plugin_params` as a map.
namespace moeconf::mindie {

// Keys of a role's options.

inline constexpr std::string_view kModelName = "modelName";
inline constexpr std::string_view kWeightPath = "modelWeightPath";
inline constexpr std::string_view kWorldSize = "worldSize";
inline constexpr std::string_view kBackendType = "backendType";
inline constexpr std::string_view kPluginParams = "plugin_params";
inline constexpr std::string_view kModels = "models";

// Keys of `plugin_params`.

inline constexpr std::string_view kPluginType = "plugin_type";
inline constexpr std::string_view kDraftTokens = "num_speculative_tokens";

// JSON Pointers into a model's options.

inline constexpr std::string_view kEplb = "/eplb";
inline constexpr std::string_view kEplbLevel = "/eplb/level";
inline constexpr std::string_view kExpertMapFile = "/eplb/expert_map_file";
inline constexpr std::string_view kRedundantExperts = "/eplb/num_redundant_experts";
inline constexpr std::string_view kDanglingExperts = "/num_dangling_shared_experts";
inline constexpr std::string_view kOutputPrefetch = "/enable_oproj_prefetch";
inline constexpr std::string_view kMicroBatch = "/stream_options/micro_batch";
inline constexpr std::string_view kParallelOptions = "/parallel_options";

// Keys of `parallel_options`.

inline constexpr std::string_view kOutputTp = "o_proj_local_tp";
inline constexpr std::string_view kHeadTp = "lm_head_local_tp";
inline constexpr std::string_view kDenseTp = "dense_mlp_local_tp";
inline constexpr std::string_view kEpBuffer = "hccl_moe_ep_buffer";
inline constexpr std::string_view kTpBuffer = "hccl_moe_tp_buffer";

// The values of `eplb.level`, which says how the experts are balanced over the devices.

inline constexpr Int kEplbByMap = 1;
inline constexpr Int kEplbDynamic = 2;

// Variables.

inline constexpr std::string_view kFractionVariable = "NPU_MEMORY_FRACTION";
inline constexpr std::string_view kPartitionVariable = "DP_PARTITION_UP_ENABLE";
inline constexpr std::string_view kAsyncVariable = "MINDIE_ASYNC_SCHEDULING_ENABLE";

// Variables that differ from host to host.

inline constexpr std::string_view kOwnAddressVariable = "MIES_CONTAINER_IP";
inline constexpr std::string_view kLeaderVariable = "MASTER_IP";
inline constexpr std::string_view kWorldSizeVariable = "WORLD_SIZE";
inline constexpr std::string_view kInterfaceVariable = "GLOO_SOCKET_IFNAME";
inline constexpr std::string_view kRankTableVariable = "RANK_TABLE_FILE";
/// Releases up to 2.0 read the name without underscores.
inline constexpr std::string_view kOlderRankTableVariable = "RANKTABLEFILE";

/// The key below `models` for DeepSeek, and for the models that run on its code.
inline constexpr std::string_view kDeepSeekKey = "deepseekv2";

/// The key below `models` under which this model's options go. Nothing if it is not known.
std::optional<std::string> modelKey(const Model& model, const Node& options);
/// Where a role's options hold those of the model: `/models/<key>`, or `/llm` without a key.
std::string modelPointer(std::optional<std::string_view> key);

/// A view of a model's options. MindIE takes each from `models.<key>`, or else from `llm`.
class ModelOptions {
 public:
  ModelOptions(const Model& model, const Role& role);

  /// The entry of `models`.
  const Node& section() const { return own_; }
  const Node& at(std::string_view pointer) const;
  /// A key of `parallel_options`.
  const Node& parallel(std::string_view key) const;

 private:
  const Node& own_;
  const Node& general_;
};

/// MindIE reads `true` and `"true"` alike.
inline bool isOn(const Node& option) {
  return option.isTrue() || (option.isString() && lower(option.text()) == "true");
}

inline bool isSet(const Node& variable) {
  return variable.text() == "1";
}

/// The names in a `plugin_params` map. They point into it.
std::vector<std::string_view> pluginNames(const Node& plugins);
bool hasPlugin(const Role& role, std::string_view plugin);

/// Most rules describe the atb backend. DeepSeek-V3.2 runs on torch.
inline bool usesTorch(const Role& role) {
  return role.options[kBackendType].text() == "torch";
}

inline bool splitsContext(const Role& role) {
  return role.cp.above(1) || role.sp.above(1);
}

/// The vendor's advice is about DeepSeek, which an unknown model may be.
inline bool mayBeDeepSeek(const Model& model) {
  return model.shape ? model.is(ModelCode::DeepSeek) : !model.isUnlikeDeepSeek();
}

}  // namespace moeconf::mindie
