// Keys, types and ranges from Ascend/MindIE-LLM 8b4871a (src/config_manager, the atb_llm routers).
// Keys of type Any are listed so that a misspelling of them can be reported.
#include "runtimes/mindie/key_tables.hpp"

namespace moeconf::mindie {
namespace {

using Type = KeyType;

constexpr double kMostTokens = 4194304;
constexpr double kMostDegree = 65536;
constexpr double kFirstUserPort = 1024;

constexpr Key recent(std::string_view names, KeyType type) {
  return {names, type, Need::Recent};
}

constexpr Key recent(std::string_view names, KeyType type, double least, double most) {
  return {names, type, Need::Recent, least, most};
}

// A model's options.

constexpr std::array kEplbKeys{
    optional("level", Type::Integer, 0, 3),
    optional("expert_map_file", Type::String),
    optional("num_redundant_experts", Type::Integer, 0, 512),
    optional("aggregate_threshold num_expert_update_ready_countdown", Type::Integer),
};

constexpr std::array kParallelOptionKeys{
    optional("o_proj_local_tp lm_head_local_tp", Type::IntegerOrAuto, 1, 16),
    optional("dense_mlp_local_tp", Type::IntegerOrAuto, 1, kMostDegree),
    optional("hccl_buffer", Type::Integer, 1, kLargestInteger),
    optional("hccl_moe_tp_buffer", Type::Integer, 64, kLargestInteger),
    optional("hccl_moe_ep_buffer", Type::Integer, 512, kLargestInteger),
};

constexpr std::array kCacheOptionKeys{optional("enable_nz", Type::LooseBool)};
constexpr std::array kStreamOptionKeys{optional("micro_batch", Type::LooseBool)};
constexpr std::array kCclKeys{optional("enable_mc2", Type::LooseBool), optional("backend")};
constexpr std::array kH3pKeys{optional(
    "enable_qkvdown_dp enable_gating_dp enable_shared_expert_dp enable_shared_expert_overlap",
    Type::LooseBool)};

constexpr std::array kModelOptionKeys{
    withFallback(optional("ep_level", Type::Integer, 1, 2), 1),
    optional("topk_scaling_factor", Type::Number, 0, 1),
    optional("num_dangling_shared_experts", Type::Integer, 0, kMostDegree),
    optional("enable_init_routing_cutoff mix_shared_routing enable_oproj_prefetch "
             "enable_mlapo_prefetch enable_gmmswigluquant enable_dispatch_combine_v2 "
             "enable_swiglu_quant_for_shared_experts enable_reasoning",
             Type::LooseBool),
    objectOf("eplb", Need::Optional, kEplbKeys),
    objectOf("parallel_options", Need::Optional, kParallelOptionKeys),
    objectOf("kv_cache_options", Need::Optional, kCacheOptionKeys),
    objectOf("stream_options", Need::Optional, kStreamOptionKeys),
    objectOf("ccl", Need::Optional, kCclKeys),
    objectOf("h3p", Need::Optional, kH3pKeys),
    optional("communication_backend tool_call_options chat_template weights_options engine "
             "pmcc_obfuscation_options"),
};

// config.json.

// The engine renames a section under the weights' own model_type. Other models' sections are free.
constexpr std::array kModelsKeys{objectOf(
    "deepseekv2 deepseek_v2 deepseek_v3 deepseekv3 deepseek_v32 qwen_moe qwen2_moe qwen3_moe",
    Need::Optional, {})};

constexpr std::array kModelKeys{
    required("modelName modelWeightPath", Type::String),
    required("worldSize", Type::Integer, 1, kMostDegree),
    required("cpuMemSize", Type::Integer, 0, kLargestInteger),
    required("npuMemSize", Type::IntegerOrAuto, 1, kLargestInteger),
    choiceOf("backendType", Need::Required, "atb torch ms"),
    required("trustRemoteCode", Type::Bool),
    choiceOf("modelInstanceType", Need::Optional,
             "Standard StandardMock TargetModel AssistantModel"),
    withFallback(optional("dp cp sp", Type::Integer, 1, kMostDegree), 1),
    withFallback(optional("tp pp moe_ep moe_tp", Type::IntegerOrAuto, 1, kMostDegree), -1),
    optional("plugin_params", Type::String),
    objectOf("models", Need::Optional, kModelsKeys),
    objectOf("llm", Need::Optional, kModelOptionKeys),
    optional("kv_link_timeout kv_trans_timeout async_scheduler_wait_time", Type::Integer, 0,
             kLargestInteger),
    optional("modelCutPolicy ignore_eos max_position_embeddings"),
};

constexpr std::array kModelDeployKeys{
    required("maxSeqLen", Type::Integer, 1, kLargestInteger),
    required("maxInputTokenLen", Type::Integer, 1, kMostTokens),
    objectOf("ModelConfig", Need::Required, kModelKeys, Type::ObjectList),
    optional("maxLoras maxLoraRank", Type::Integer, 0, kLargestInteger),
    optional("truncation LoraModules speculationGamma"),
};

constexpr std::array kScheduleKeys{
    choiceOf("templateType", Need::Required, "Standard Mix"),
    choiceOf("templateName", Need::Required, "Standard_LLM"),
    required("cacheBlockSize", Type::Integer, 1, 128),
    required("maxBatchSize", Type::Integer, 1, 819200),
    required("maxPrefillBatchSize maxPreemptCount", Type::Integer, 0, kLargestInteger),
    required("maxPrefillTokens", Type::Integer, 1, kMostTokens),
    required("maxIterTimes", Type::Integer, 1, kLargestInteger),
    required("maxQueueDelayMicroseconds", Type::Integer, 500, 1000000),
    required("prefillTimeMsPerReq decodeTimeMsPerReq", Type::Integer, 0, 1000),
    required("prefillPolicyType decodePolicyType", Type::Integer, 0, 3),
    required("supportSelectBatch", Type::Bool),
    optional("maxN", Type::Integer, 1, 8192),
    optional("maxFirstTokenWaitTime", Type::Integer, 0, 3600000),
    optional("distributedEnable bufferResponseEnabled dynamicBatchSizeEnable enablePrefixCache "
             "enableSplit",
             Type::Bool),
    optional(
        "stageSelectPolicy policyType splitChunkTokens splitStartBatchSize prefillExpectedTime "
        "decodeExpectedTime",
        Type::Integer, 0, kLargestInteger),
    optional("dpScheduling splitType splitStartType prefillChunkSize maxNumPartialPrefills "
             "maxLongPartialPrefills"),
};

constexpr std::array kPoolKeys{optional("backend configPath", Type::String),
                               optional("asyncWrite")};

constexpr std::array kBackendKeys{
    required("backendName", Type::String),
    required("modelInstanceNumber", Type::Integer, 1, 10),
    required("npuDeviceIds", Type::List),
    required("tokenizerProcessNumber", Type::Integer, 1, 32),
    required("multiNodesInferEnabled interNodeTLSEnabled", Type::Bool),
    optional("multiNodesInferPort", Type::Integer, kFirstUserPort, kLastPort),
    optional("interNodeTlsCaPath interNodeTlsCert interNodeTlsPk interNodeTlsCrlPath",
             Type::String),
    optional("interNodeTlsCaFiles interNodeTlsCrlFiles", Type::StringList),
    objectOf("kvPoolConfig", Need::Optional, kPoolKeys),
    optional("layerwiseDisaggregated", Type::Object),
    objectOf("ModelDeployConfig", Need::Required, kModelDeployKeys),
    objectOf("ScheduleConfig", Need::Required, kScheduleKeys),
};

constexpr std::array kServerKeys{
    required("ipAddress", Type::Address),
    optional("managementIpAddress", Type::Address),
    required("port metricsPort", Type::Integer, kFirstUserPort, kLastPort),
    optional("managementPort interCommPort", Type::Integer, kFirstUserPort, kLastPort),
    required("allowAllZeroIpListening httpsEnabled", Type::Bool),
    required("maxLinkNum", Type::Integer, 1, 4096),
    choiceOf("inferMode", Need::Required, "standard dmi"),
    recent("tokenTimeout", Type::Integer, 1, 3600),
    recent("e2eTimeout", Type::Integer, 1, 65535),
    recent("distDPServerEnabled", Type::Bool),
    optional("fullTextEnabled interCommTLSEnabled layerwiseDisaggregated", Type::Bool),
    optional("maxRequestLength", Type::Integer, 1, 100),
    optional(
        "openAiSupport tlsCaPath tlsCert tlsPk tlsCrlPath managementTlsCert managementTlsPk "
        "managementTlsCrlPath metricsTlsCert metricsTlsPk metricsTlsCrlPath interCommTlsCaPath "
        "interCommTlsCert interCommPk interCommTlsCrlPath",
        Type::String),
    optional("tlsCaFile tlsCrlFiles managementTlsCaFile managementTlsCrlFiles metricsTlsCaFile "
             "metricsTlsCrlFiles interCommTlsCaFiles interCommTlsCrlFiles",
             Type::StringList),
};

constexpr std::array kLogKeys{
    optional("dynamicLogLevel dynamicLogLevelValidTime", Type::String),
    optional("dynamicLogLevelValidHours", Type::Integer, 0, kLargestInteger),
};

constexpr std::array kConfigKeys{
    objectOf("ServerConfig", Need::Required, kServerKeys),
    objectOf("BackendConfig", Need::Required, kBackendKeys),
    objectOf("LogConfig", Need::Optional, kLogKeys),
    optional("EnableDynamicAdjustTimeoutConfig", Type::Bool),
    optional("Version"),
};

// The environment.

constexpr std::array kVariablesKeys{
    optional("NPU_MEMORY_FRACTION HCCL_BUFFSIZE HCCL_CONNECT_TIMEOUT HCCL_EXEC_TIMEOUT "
             "OMP_NUM_THREADS PYTORCH_NPU_ALLOC_CONF GLOO_SOCKET_IFNAME MIES_CONTAINER_IP "
             "MINDIE_ASYNC_SCHEDULING_ENABLE"),
    withFallback(optional("DP_PARTITION_UP_ENABLE"), 0),
};

// A rank table.

constexpr std::array kDeviceKeys{
    required("device_id", Type::IntegerText, 0, 63),
    required("device_ip", Type::Address),
    required("rank_id", Type::IntegerText, 0, 511),
    optional("super_device_id", Type::IntegerText),
};

constexpr std::array kRankServerKeys{
    required("server_id", Type::String, 1, 1024),
    required("container_ip", Type::Address),
    objectOf("device", Need::Required, kDeviceKeys, Type::ObjectList),
    optional("host_nic_ip host_ip"),
};

constexpr std::array kRankTableKeys{
    required("server_count", Type::IntegerText, 1, 60),
    objectOf("server_list", Need::Required, kRankServerKeys, Type::ObjectList),
    choiceOf("status", Need::Required, "completed"),
    choiceOf("version", Need::Required, "1.0 1.2"),
    optional("super_pod_list", Type::ObjectList),
};

}  // namespace

Keys serverKeys() {
  return kConfigKeys;
}

Keys modelOptionKeys() {
  return kModelOptionKeys;
}

Keys variableKeys() {
  return kVariablesKeys;
}

Keys rankTableKeys() {
  return kRankTableKeys;
}

}  // namespace moeconf::mindie
