// Keys, types and ranges from Ascend/MindIE-LLM 8b4871a (src/config_manager, the atb_llm routers)
// and Ascend/MindIE-Motor 5dfb024 (deploy_scripts/utils/validate_config.py,
// coordinator/configure/Configure.cpp). Keys of type Any are listed so that a misspelling of them
// can be told.
#include "runtimes/mindie/key_tables.hpp"

namespace moeconf::mindie {
namespace {

using Type = KeyType;
constexpr double kAny = kLargestInteger;
constexpr double kMostTokens = 4194304;
constexpr double kMostDegree = 65536;

constexpr Key recent(std::string_view names, KeyType type, double least = 0, double most = 0) {
  return {names, type, Need::Recent, least, most};
}

constexpr std::array kEplb{
    optional("level", Type::Integer, 0, 3), optional("expert_map_file", Type::String),
    optional("num_redundant_experts", Type::Integer, 0, 512),
    optional("aggregate_threshold num_expert_update_ready_countdown", Type::Integer)};

constexpr std::array kParallelOptions{
    optional("o_proj_local_tp lm_head_local_tp", Type::IntegerOrAuto, 1, 16),
    optional("dense_mlp_local_tp", Type::IntegerOrAuto, 1, kMostDegree),
    optional("hccl_buffer", Type::Integer, 1, kAny),
    optional("hccl_moe_tp_buffer", Type::Integer, 64, kAny),
    optional("hccl_moe_ep_buffer", Type::Integer, 512, kAny),
};

constexpr std::array kCacheOptions{optional("enable_nz", Type::LooseBool)};
constexpr std::array kStreamOptions{optional("micro_batch", Type::LooseBool)};
constexpr std::array kCcl{optional("enable_mc2", Type::LooseBool), optional("backend")};
constexpr std::array kH3p{optional(
    "enable_qkvdown_dp enable_gating_dp enable_shared_expert_dp enable_shared_expert_overlap",
    Type::LooseBool)};

constexpr std::array kModelOptions{
    withFallback(optional("ep_level", Type::Integer, 1, 2), 1),
    optional("topk_scaling_factor", Type::Number, 0, 1),
    optional("num_dangling_shared_experts", Type::Integer, 0, kMostDegree),
    optional(
        "enable_init_routing_cutoff mix_shared_routing enable_oproj_prefetch enable_mlapo_prefetch "
        "enable_gmmswigluquant "
        "enable_dispatch_combine_v2 enable_swiglu_quant_for_shared_experts enable_reasoning",
        Type::LooseBool),
    objectOf("eplb", Need::Optional, kEplb),
    objectOf("parallel_options", Need::Optional, kParallelOptions),
    objectOf("kv_cache_options", Need::Optional, kCacheOptions),
    objectOf("stream_options", Need::Optional, kStreamOptions),
    objectOf("ccl", Need::Optional, kCcl),
    objectOf("h3p", Need::Optional, kH3p),
    optional("communication_backend tool_call_options chat_template weights_options engine "
             "pmcc_obfuscation_options"),
};

// The engine renames a section under the weights' own model_type. Other models' sections are free.
constexpr std::array kModels{objectOf(
    "deepseekv2 deepseek_v2 deepseek_v3 deepseekv3 deepseek_v32 qwen_moe qwen2_moe qwen3_moe",
    Need::Optional, {})};

constexpr std::array kModel{
    required("modelName modelWeightPath", Type::String),
    required("worldSize", Type::Integer, 1, kMostDegree),
    required("cpuMemSize", Type::Integer, 0, kAny),
    required("npuMemSize", Type::IntegerOrAuto, 1, kAny),
    choiceOf("backendType", Need::Required, "atb torch ms"),
    required("trustRemoteCode", Type::Bool),
    choiceOf("modelInstanceType", Need::Optional,
             "Standard StandardMock TargetModel AssistantModel"),
    withFallback(optional("dp cp sp", Type::Integer, 1, kMostDegree), 1),
    withFallback(optional("tp pp moe_ep moe_tp", Type::IntegerOrAuto, 1, kMostDegree), -1),
    optional("plugin_params", Type::String),
    objectOf("models", Need::Optional, kModels),
    objectOf("llm", Need::Optional, kModelOptions),
    optional("kv_link_timeout kv_trans_timeout async_scheduler_wait_time", Type::Integer, 0, kAny),
    optional("modelCutPolicy ignore_eos max_position_embeddings"),
};

// What a role must have itself: the deploy script reads these degrees before it adds the stock
// config.
constexpr std::array kRoleModel{required("dp tp cp sp", Type::Any), optional("pp")};
constexpr std::array kRoleDeploy{
    objectOf("ModelConfig", Need::Required, kRoleModel, Type::ObjectList)};
constexpr std::array kRoleBackend{objectOf("ModelDeployConfig", Need::Required, kRoleDeploy)};
constexpr std::array kRole{objectOf("BackendConfig", Need::Required, kRoleBackend)};

constexpr std::array kModelDeploy{
    required("maxSeqLen", Type::Integer, 1, kAny),
    required("maxInputTokenLen", Type::Integer, 1, kMostTokens),
    objectOf("ModelConfig", Need::Required, kModel, Type::ObjectList),
    optional("maxLoras maxLoraRank", Type::Integer, 0, kAny),
    optional("truncation LoraModules speculationGamma"),
};

constexpr std::array kSchedule{
    choiceOf("templateType", Need::Required, "Standard Mix"),
    choiceOf("templateName", Need::Required, "Standard_LLM"),
    required("cacheBlockSize", Type::Integer, 1, 128),
    required("maxBatchSize", Type::Integer, 1, 819200),
    required("maxPrefillBatchSize maxPreemptCount", Type::Integer, 0, kAny),
    required("maxPrefillTokens", Type::Integer, 1, kMostTokens),
    required("maxIterTimes", Type::Integer, 1, kAny),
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
        Type::Integer, 0, kAny),
    optional("dpScheduling splitType splitStartType prefillChunkSize maxNumPartialPrefills "
             "maxLongPartialPrefills"),
};

constexpr std::array kPool{optional("backend configPath", Type::String), optional("asyncWrite")};

constexpr std::array kBackend{
    required("backendName", Type::String),
    required("modelInstanceNumber", Type::Integer, 1, 10),
    required("npuDeviceIds", Type::List),
    required("tokenizerProcessNumber", Type::Integer, 1, 32),
    required("multiNodesInferEnabled interNodeTLSEnabled", Type::Bool),
    optional("multiNodesInferPort", Type::Integer, 1024, 65535),
    optional("interNodeTlsCaPath interNodeTlsCert interNodeTlsPk interNodeTlsCrlPath",
             Type::String),
    optional("interNodeTlsCaFiles interNodeTlsCrlFiles", Type::StringList),
    objectOf("kvPoolConfig", Need::Optional, kPool),
    optional("layerwiseDisaggregated", Type::Object),
    objectOf("ModelDeployConfig", Need::Required, kModelDeploy),
    objectOf("ScheduleConfig", Need::Required, kSchedule),
};

constexpr std::array kServer{
    required("ipAddress", Type::Address),
    optional("managementIpAddress", Type::Address),
    required("port metricsPort", Type::Integer, 1024, 65535),
    optional("managementPort interCommPort", Type::Integer, 1024, 65535),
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

constexpr std::array kLog{optional("dynamicLogLevel dynamicLogLevelValidTime", Type::String),
                          optional("dynamicLogLevelValidHours", Type::Integer, 0, kAny)};

constexpr std::array kConfig{objectOf("ServerConfig", Need::Required, kServer),
                             objectOf("BackendConfig", Need::Required, kBackend),
                             objectOf("LogConfig", Need::Optional, kLog),
                             optional("EnableDynamicAdjustTimeoutConfig", Type::Bool),
                             optional("Version")};

constexpr std::array kTlsItems{required("ca_cert tls_cert tls_key tls_passwd", Type::String),
                               required("tls_crl", Type::String, 0, 128)};
constexpr Key kKmc{"kmc_ksf_master kmc_ksf_standby", Type::String, Need::Older};
constexpr std::array kEtcdItems{kTlsItems[0], kTlsItems[1], kKmc};

constexpr std::array kTls{
    required("tls_enable", Type::BoolOrNull),
    required("cluster_tls_enable etcd_server_tls_enable", Type::Bool),
    recent("infer_tls_enable management_tls_enable", Type::Bool),
    optional("metrics_tls_enable ccae_tls_enable", Type::Bool),
    objectOf("infer_tls_items management_tls_items cluster_tls_items", Need::Required, kTlsItems),
    objectOf("etcd_server_tls_items", Need::Required, kEtcdItems),
    objectOf("metrics_tls_items", Need::Recent, kTlsItems),
    objectOf("ccae_tls_items", Need::Optional, kTlsItems),
    kKmc,
};

constexpr std::array kCoordinatorBackup{required("function_enable", Type::Bool)};
constexpr std::array kControllerBackup{required("function_sw", Type::Bool)};
constexpr std::array kMounts{
    required("ms_controller_mount ms_coordinator_mount prefill_server_mount decode_server_mount",
             Type::Object)};

constexpr std::array kRecovery{optional("lingqu_link", Type::Bool)};

constexpr std::array kDeploy{
    required("p_instances_num d_instances_num single_p_instance_pod_num single_d_instance_pod_num",
             Type::Integer, 1, kMaxNodes),
    required("p_pod_npu_num d_pod_npu_num", Type::Integer, 1, 16),
    required("p_instances_scale_num d_instances_scale_num", Type::Integer, -20, 20),
    required("prefill_distribute_enable decode_distribute_enable", Type::Integer, 0, 1),
    required("model_id", Type::String, 0, 1024),
    required("image_name job_id", Type::String, 1, 1024),
    choiceOf("hardware_type", Need::Required, "800I_A2 800I_A3"),
    required("mindie_env_path mindie_host_log_path mindie_container_log_path weight_mount_path",
             Type::String),
    objectOf("coordinator_backup_cfg", Need::Required, kCoordinatorBackup),
    objectOf("controller_backup_cfg", Need::Required, kControllerBackup),
    objectOf("deploy_mount_path", Need::Required, kMounts),
    objectOf("tls_config", Need::Required, kTls),
    optional("deploy_motor_on_intelligent_server", Type::Bool),
    objectOf("fault_recovery_func_dict", Need::Optional, kRecovery),
};

constexpr std::array kSeveralNodes{optional("multi_node_infer_enable", Type::Bool)};
constexpr std::array kController{
    required("deploy_mode", Type::String),
    optional("digs_prefill_slo digs_decode_slo", Type::Number, 0, kAny),
    objectOf("multi_node_infer_config", Need::Optional, kSeveralNodes),
    optional("http_server", Type::Object)};

constexpr std::array kHttp{
    optional("predict_ip manage_ip", Type::Address),
    optional("predict_port manage_port alarm_port external_port status_port", Type::IntegerText,
             1024, 65535),
    optional("server_thread_num client_thread_num http_timeout_seconds keep_alive_seconds",
             Type::Integer, 0, kAny)};
constexpr std::array kRequestLimit{optional("max_requests", Type::Integer, 1, 90000),
                                   optional("single_node_max_requests", Type::Integer, 1, 15000),
                                   optional("body_limit", Type::Integer, 1, kMostDegree)};
constexpr std::array kTimeouts{
    optional("first_token_timeout schedule_timeout", Type::Integer, 0, 3600),
    optional("infer_timeout", Type::Integer, 0, 65535),
    optional("max_retry tokenizer_timeout", Type::Integer)};
constexpr std::array kCoordinator{objectOf("http_config", Need::Required, kHttp),
                                  objectOf("request_limit", Need::Optional, kRequestLimit),
                                  objectOf("exception_config", Need::Optional, kTimeouts)};

constexpr std::array kUserConfig{
    objectOf("deploy_config", Need::Required, kDeploy),
    objectOf("mindie_ms_controller_config", Need::Required, kController),
    objectOf("mindie_ms_coordinator_config", Need::Required, kCoordinator),
    objectOf("mindie_server_prefill_config mindie_server_decode_config", Need::Required, kRole),
    optional("version http_client_ctl_config"),
};

constexpr std::array kEnvConfig{
    required("mindie_common_env", Type::Object),
    optional("mindie_ms_controller_env mindie_ms_coordinator_env mindie_server_prefill_env "
             "mindie_server_decode_env",
             Type::Object),
    optional("version"),
};

constexpr std::array kVariables{
    optional(
        "NPU_MEMORY_FRACTION HCCL_BUFFSIZE HCCL_CONNECT_TIMEOUT HCCL_EXEC_TIMEOUT OMP_NUM_THREADS "
        "PYTORCH_NPU_ALLOC_CONF GLOO_SOCKET_IFNAME MIES_CONTAINER_IP "
        "MINDIE_ASYNC_SCHEDULING_ENABLE"),
    withFallback(optional("DP_PARTITION_UP_ENABLE"), 0)};

constexpr std::array kDevice{
    required("device_id", Type::IntegerText, 0, 63), required("device_ip", Type::Address),
    required("rank_id", Type::IntegerText, 0, 511), optional("super_device_id", Type::IntegerText)};
constexpr std::array kRankServer{
    required("server_id", Type::String, 1, 1024), required("container_ip", Type::Address),
    objectOf("device", Need::Required, kDevice, Type::ObjectList), optional("host_nic_ip host_ip")};
constexpr std::array kRankTable{
    required("server_count", Type::IntegerText, 1, 60),
    objectOf("server_list", Need::Required, kRankServer, Type::ObjectList),
    choiceOf("status", Need::Required, "completed"),
    choiceOf("version", Need::Required, "1.0 1.2"),
    optional("super_pod_list", Type::ObjectList),
};

}  // namespace

Keys serverKeys() {
  return kConfig;
}
Keys modelOptionKeys() {
  return kModelOptions;
}
Keys userConfigKeys() {
  return kUserConfig;
}
Keys envConfigKeys() {
  return kEnvConfig;
}
Keys variableKeys() {
  return kVariables;
}
Keys rankTableKeys() {
  return kRankTable;
}

}  // namespace moeconf::mindie
