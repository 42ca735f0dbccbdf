// MindIE's rules, on files as people edit them.
#include "catalog/hardware_catalog.hpp"
#include "mindie_support.hpp"

namespace moeconf::test::mindie {
namespace {

const Strings kR1{"model.id=deepseek-r1", "model.quantization=w8a8", "ignore=[memory-fit]"};

void expectFindings(const Texts& files, const Strings& settings,
                    const std::vector<RuleCase>& cases) {
  EXPECT_EQ(complaints(checked(files, settings)), Strings{}) << describe(checked(files, settings));
  expectEdits(files, cases, settings);
}

std::string plugins(const std::string& role, const std::string& types, int tokens = 1) {
  return formatted(R"({}/M/plugin_params: '{{"plugin_type":"{}","num_speculative_tokens":{}}}')",
                   role, types, tokens);
}

TEST(MindieRules, Parallelism) {
  expectFindings(rendered(kA3), kR1,
                 {
                     {"D/M/dp: 16", "attention-product"},
                     {"P/M/moe_ep: 8", "expert-product"},
                     {"P/M/dp: 2, P/M/tp: 4, P/M/sp: 4", "cp-with-dp"},
                     {"P/M/sp: 4", "sp-equals-tp"},
                     {"P/M/cp: 0", "key-range"},
                     {"P/M/dp: -1", "key-range"},
                     {"P/M/pp: 2", "pp-ignored?"},
                     {"P/M/sp: 1", "context-parallel?"},
                     {"P/M/cp: 4, P/M/tp: 4, P/M/sp: 4", "context-parallel?"},
                     {"P/M/tp: remove", "missing-key"},
                     {"D/M/dp: 16, D/M/tp: 2", "local-tp"},
                     {"deploy/single_p_instance_pod_num: 2, P/B/multiNodesInferEnabled: true, "
                      "P/M: {modelName: m, modelWeightPath: /data/weights/m, "
                      "worldSize: 16, cpuMemSize: 5, npuMemSize: -1, "
                      "backendType: atb, trustRemoteCode: false, dp: 1, cp: 1, sp: 1, tp: 32}, "
                      "D/M/plugin_params: remove",
                      "controller-limits"},
                 });

  expectFindings(
      rendered(kA2), kR1,
      {
          {"D/M/dp: 16, D/M/tp: 2", "decode-shape?"},
          {"D/M/dp: 2, D/M/tp: 16", "tp-across-nodes"},
          {"D/M/dp: 1, D/M/cp: 32", "context-parallel?"},
          {"deploy/single_d_instance_pod_num: 2, D/M/dp: 16, D/M/moe_ep: 16",
           "small-instance? ep-level-advice?"},
          {"deploy/single_d_instance_pod_num: 6, D/M/dp: 48, D/M/moe_ep: 48", "expert-split"},
          {"deploy/p_pod_npu_num: 6, P/M/tp: 3, P/M/dp: 4, P/M/moe_tp: 3, D/M/dp: 16, D/M/tp: 2",
           "kv-link-tp attention-heads?"},
      });

  expectFindings(rendered(kA3), {}, {{"D/M/dp: 16", "attention-product"}});
  EXPECT_EQ(complaints(checked(rendered(kA3), {"model.id=deepseek-r1", "model.quantization=bf16",
                                               "ignore=[memory-fit]"})),
            Strings{"context-parallel?"});
}

TEST(MindieRules, ExpertsAndOptions) {
  expectFindings(
      rendered(kA2), kR1,
      {
          {"P/X/ep_level: 3", "key-range"},
          {"P/X/ep_level: 2", "ep-level"},
          {"D/X/ep_level: 1", "ep-level-advice?"},
          {"P/X/topk_scaling_factor: 1.5", "key-range"},
          {"P/X/enable_init_routing_cutoff: true, P/X/topk_scaling_factor: 0.2", "topk-scaling"},
          {"P/X/topk_scaling_factor: 0.5", "routing-cutoff?"},
          {"D/X/enable_init_routing_cutoff: true", "routing-cutoff?"},
          {"D/X/eplb: {level: 4}", "key-range"},
          {"D/X/eplb: {level: 3}", "eplb-advice?"},
          {"D/X/eplb: {level: 1}", "expert-map"},
          {"D/X/eplb: {level: 1, expert_map_file: /elsewhere/map.json}", "weight-mount?"},
          {"P/X/eplb: {level: 1, expert_map_file: /data/weights/map.json}", "eplb-advice?"},
          {"P/X/mix_shared_routing: true", "shared-expert-advice?"},
          {"D/X/mix_shared_routing: true, D/X/num_dangling_shared_experts: 16",
           "shared-experts shared-expert-advice?"},
          {"D/X/parallel_options/lm_head_local_tp: 17", "key-range"},
          {"D/X/parallel_options/o_proj_local_tp: 16", "local-tp"},
          {"D/X/parallel_options/dense_mlp_local_tp: 3", "local-tp"},
          {"D/X/parallel_options/dense_mlp_local_tp: 8", ""},
          {"D/X/parallel_options/hccl_moe_tp_buffer: 32", "key-range"},
          {"Denv/HCCL_BUFFSIZE: 2048", "ep-buffer"},
          {"Denv/HCCL_BUFFSIZE: 2048, D/X/parallel_options/hccl_moe_ep_buffer: remove", ""},
          {"P/X/stream_options: {micro_batch: true}", "option-conflict"},
          {"D/X/stream_options: {micro_batch: true}, D/X/ccl: {enable_mc2: false}",
           "option-advice?"},
          {"D/X/h3p: {enable_qkvdown_dp: true}", "option-advice?"},
          {"D/X/enable_oproj_prefetch: true", "option-advice?"},
      });

  expectFindings(
      rendered(kA3), kR1,
      {{"Denv/DP_PARTITION_UP_ENABLE: 0", "local-tp"}, {"Denv/DEEPSEEK_MTP: 1", "local-tp"}});
}

TEST(MindieRules, AdviceFollowsTheHardwareGeneration) {
  const std::string dangling = "D/X/num_dangling_shared_experts: 32";
  const auto advisesAgainst = [](const std::string& spec, const std::string& edits) {
    return holds(complaints(checked(edited(rendered(spec), edits))), "shared-expert-advice?");
  };
  EXPECT_TRUE(advisesAgainst(kA2, dangling));
  EXPECT_FALSE(advisesAgainst(kA3, dangling));

  const std::string prefetch =
      "D/X/enable_oproj_prefetch: true, D/X/parallel_options/o_proj_local_tp: 2";
  expectFindings(rendered(kA2), kR1, {{prefetch, "option-advice?"}});
  expectFindings(rendered(kA3), kR1, {{prefetch, ""}});
}

TEST(MindieRules, TheDeployScriptTakesTheHardwareOfTheCatalog) {
  const std::string found = describe(
      checked(edited(rendered(kA3), "deploy/hardware_type: 800I_A9, deploy/p_pod_npu_num: 1000")));
  EXPECT_TRUE(contains(found, "hardware_type must be 800I_A2")) << found;
  EXPECT_TRUE(
      contains(found, formatted("p_pod_npu_num must be from 1 to {}", mostDevicesPerNode())))
      << found;
}

TEST(MindieRules, ExpertMapOnThisHost) {
  const auto withMap = [](int layers, int devices) {
    Texts files =
        edited(rendered(kA3), "D/X/eplb: {level: 1, expert_map_file: /data/weights/map.json}");
    const Strings list(static_cast<std::size_t>(layers),
                       formatted(R"({{"device_count": {}, "device_list": []}})", devices));
    files["/data/weights/map.json"] =
        formatted(R"({{"moe_layer_count": {}, "layer_list": [{}]}})", layers, join(list, ","));
    return complaints(checked(files, kR1));
  };
  EXPECT_EQ(withMap(59, 32), Strings{});
  EXPECT_EQ(withMap(59, 64), Strings{"expert-map"});
  EXPECT_EQ(withMap(58, 32), Strings{"expert-map"});  // MTP's layer is missing.
}

TEST(MindieRules, PluginsLengthsAndBatches) {
  expectFindings(rendered(kA2), kR1,
                 {
                     {"P/M/plugin_params: '{mtp'", "plugin-params"},
                     {plugins("P", "mtp,prefix_cach"), "plugin-params"},
                     {plugins("D", "mtp", 6), "plugin-params"},
                     {plugins("D", "mtp", 3), "mtp-advice?"},
                     {plugins("D", "mtp,la"), "plugin-conflict"},
                     {plugins("D", "mtp,prefix_cache"), "plugin-conflict"},
                     {plugins("P", "mtp,prefix_cache"), ""},
                     {plugins("P", "mtp,prefix_cache") + ", P/X/kv_cache_options/enable_nz: false",
                      "option-conflict"},
                     {plugins("P", "mtp,splitfuse"), "plugin-conflict"},
                     {"P/M/plugin_params: remove", "mtp-advice?"},
                     {"D/S/maxPrefillTokens: 4096", "prefill-tokens"},
                     {"P/S/maxPrefillTokens: 4096, P/S/templateType: Mix", ""},
                     {"D/S/maxIterTimes: 20000", "length-capped?"},
                     {"D/S/maxBatchSize: 20000", "length-capped?"},
                     {"D/S/maxPrefillBatchSize: 65", "batch-limits"},
                     {"D/S/maxPreemptCount: 1, D/M/cpuMemSize: 0", "batch-limits"},
                     {"D/S/cacheBlockSize: 100", "batch-limits?"},
                     {"D/MD/maxSeqLen: 20000", "role-lengths?"},
                 });
}

TEST(MindieRules, NamesPortsAndCluster) {
  expectFindings(
      rendered(kA3), kR1,
      {
          {"P/M/modelName: r1-", "model-name"},
          {"P/ServerConfig/port: 80", "key-range"},
          {"P/ServerConfig/port: 1120", "port-clash"},
          {"deploy/job_id: My_Job", "namespace"},
          {"deploy/p_instances_num: 21", "instance-limits"},
          {"deploy/p_instances_scale_num: 1", "scale-state"},
          {"deploy/model_id: x, deploy/p_instances_scale_num: -4", "scale-state"},
          {"deploy/model_id: x, deploy/p_instances_scale_num: -3", ""},
          {"deploy/model_id: x", ""},
          {"deploy/tls_config/tls_enable: null, deploy/tls_config/ccae_tls_enable: remove",
           "missing-key"},
          {"coordinator/request_limit/max_requests: 10241", "coordinator-memory"},
          {"coordinator/request_limit/max_requests: 5000", "request-limit?"},
          {"coordinator/http_config/predict_port: 1025", "key-type"},
          {"coordinator/exception_config/infer_timeout: 600", "timeouts?"},
          {"D/ServerConfig/tokenTimeout: 5", "timeouts?"},
          {"deploy/weight_mount_path: /data/weights/deepseek", "weight-mount?"},
          {"deploy/image_name: mindie", "image-tag?"},
          {"D/S/distributedEnable: false", "distributed-flags?"},
          {"Penv/SWITCH: true", "env-value?"},
          {"Penv/MINDIE_MAX_SEQ_LEN: 100", "launch-variables?"},
          // Field failures: the controller's port in one pod, and no OMP_NUM_THREADS.
          {"controller/deploy_mode: pd_disaggregation_single_container", "port-clash"},
          {"controller/deploy_mode: pd_disaggregation_single_container, "
           "controller/http_server: {port: 1030}",
           ""},
          {"Penv/OMP_NUM_THREADS: remove", "launch-variables?"},
      });
}

TEST(MindieRules, MixedConfigAndRankTable) {
  expectFindings(
      withoutHostFolders(rendered(kMixed)), kR1,
      {
          {"config/B/npuDeviceIds: [[0, 1, 2, 3]]", "device-ids"},
          {"config/B/modelInstanceNumber: 2", "device-ids"},
          {"config/ServerConfig/ipAddress: 192.0.2.9", "rank-table-host?"},
          {"config/ServerConfig/ipAddress: 0.0.0.0", "listen-address"},
          {"config/ServerConfig/ipAddress: 0.0.0.0, "
           "config/ServerConfig/allowAllZeroIpListening: true",
           ""},
          {"config/MD/maxSeqLen: 8192, config/S/maxIterTimes: 8192", "length-capped?"},
          {"config/S/maxIterTimes: 512", "short-answers?"},
          {"config/M/moe_ep: 16, config/M/moe_tp: remove", "expert-product"},
          {"config/ServerConfig/managementPort: 1025, config/ServerConfig/metricsPort: 1025", ""},
          {"table/server_list/0/device/0/device_ip: -.-.-.-", "placeholder"},
          {"table/server_list/0/device/1/device_id: '0'", "rank-order"},
          {"table/server_list/0/device/1/device_id: remove", "missing-key"},
          {"table/server_list/1/device/0/device_ip: 198.51.100.10", "rank-order"},
          {"table/server_list/1/device/0/rank_id: '0'", "rank-order"},
          {"table/server_list/1/device/7: remove", "rank-table"},
          {"table/server_list/1: remove", "rank-table"},
          {"table/server_count: 2", "key-type"},
      });
}

TEST(MindieRules, FailuresThatDependOnTheModel) {
  const std::string weights =
      "name: m\nhardware: A2\nmaxSeqLen: 8k\nmodel: {quantization: w8a8, path: /w/m, id: ";
  const Strings kimi{"model.id=kimi-k2"};
  expectFindings(
      withoutHostFolders(rendered(weights + "kimi-k2}\nnodes: 4\nmixed: {}\n" + hostsOf(4, 8))),
      kimi,
      {{"config/M/tp: 8, config/M/dp: 4", "kimi-layout"},
       {"config/X/ep_level: 1", "kimi-layout"},
       {"config/M/trustRemoteCode: false", "trust-remote-code"}});
  // pp does not count toward the devices.
  expectFindings(withoutHostFolders(rendered(
                     weights + "other}\nnodes: 1\nmixed: {devicesPerNode: 2, tp: 2, moe_ep: 1}\n" +
                     hostsOf(1, 8))),
                 {},
                 {{"config/M/pp: 2, config/M/tp: remove", "pp-ignored?"},
                  {"config/M/pp: 2, config/M/tp: 1", "attention-product"}});
  // Reported to work, though the manual stops at cp 2.
  expectFindings(withoutHostFolders(
                     rendered(kMixed, {"nodes=4", "preset=none", "mixed.tp=8",
                                       "hosts=" + toCompactJson(parse(hostsOf(4, 8))["hosts"])})),
                 kR1, {{"config/M/cp: 4, config/M/dp: 1, config/M/sp: 1", "context-parallel?"}});
}

TEST(MindieRules, LongContextOnTwoNodesGetsAShorterLength) {
  const auto found = render({.text = kMixed, .settings = {"maxSeqLen=64k"}}).diagnostics;
  const auto tight = std::ranges::find(found, "memory-tight", &Diagnostic::rule);
  ASSERT_NE(tight, found.end());
  EXPECT_TRUE(tight->help.starts_with("it would fit with mixed maxSeqLen")) << tight->help;
  EXPECT_EQ(rulesOf(render({.text = kMixed, .settings = {"maxSeqLen=32k"}}).diagnostics),
            Strings{});
}

TEST(MindieRules, LaunchVariables) {
  const Texts files = rendered(kMixed);
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"RANKTABLEFILE=", "#", "launch-variables?"},
      {"RANK_TABLE_FILE=", "#", "launch-variables?"},
      {"GLOO_SOCKET_IFNAME=", "#", "network-interface?"},
      {"OMP_NUM_THREADS=", "#", "launch-variables?"},
      {"NPU_MEMORY_FRACTION=", "NPU_MEMORY_FRACTON=", "misspelt-key?"},
      {"MIES_CONTAINER_IP=192.0.2.2", "MIES_CONTAINER_IP=192.0.2.9", "rank-table-host"},
  };

  for (const auto& [from, to, rule] : cases) {
    Texts changed = files;
    changed["hosts/n2/env"] = replaced(files.at("hosts/n2/env"), from, to);
    EXPECT_EQ(complaints(checked(changed)), Strings{rule}) << from << describe(checked(changed));
  }
}

TEST(MindieRules, MtpWithoutItsLayerIsOneFinding) {
  const Rendered result =
      render({replaced(kA3, "id: deepseek-r1", "id: qwen3-235b-a22b") + "preset: 64k"});
  ASSERT_EQ(rulesOf(result.diagnostics), Strings{"mtp-weights"}) << describe(result.diagnostics);
  EXPECT_EQ(std::ranges::find(result.diagnostics, "mtp-weights", &Diagnostic::rule)->line, 3);
}

TEST(MindieRules, NodesOfAnInstanceMustAgree) {
  Texts files = rendered(kMixed);
  files["hosts/n2/config.json"] =
      edited({{"config.json", files["hosts/n2/config.json"]}}, "config/M/dp: 2, config/M/tp: 8")
          .at("config.json");
  const auto found = checked(files);
  ASSERT_EQ(complaints(found), Strings{"instance-mismatch"}) << describe(found);
  EXPECT_EQ(std::ranges::find(found, "instance-mismatch", &Diagnostic::rule)->file,
            "hosts/n2/config.json");
}

using MindiePublishedFiles = WithData;

std::set<std::string> errorsIn(const Strings& paths, const Strings& settings = {}) {
  Texts files;
  for (const std::string& path : paths) {
    files[baseName(path)] = readFile(path);
  }

  const Strings rules = rulesOf(checked(files, settings));
  return {rules.begin(), rules.end()};
}

TEST_F(MindiePublishedFiles, GetTheirVerdicts) {
  const std::vector<std::pair<Strings, std::set<std::string>>> cases{
      {{"01-r1-2xa2.config.json", "02-r1-2xa2.ranktable.json"}, {"prefill-tokens"}},
      {{"02-r1-2xa2.ranktable.json"}, {}},
      {{"03-qwen3-235b-1p1d.user_config.json", "04-qwen3-235b-1p1d.mindie_env.json"}, {}},
      {{"05-r1-hash-comment.config.json"}, {"placeholder", "strict-json"}},
      {{"06-v31-tp16-generated.config.json"}, {}},
      {{"07-r1-mtp-fragment.config.json"}, {"missing-key", "placeholder", "strict-json"}},
      {{"08-kimi-k2-vendor.config.json"}, {"placeholder"}},
      {{"09-r1-vendor.config.json"}, {"placeholder", "strict-json"}},
      {{"10-r1-distill-defaults.config.json"}, {}},
      {{"11-qwen3-32b-slash-comments.config.json"}, {"missing-key", "strict-json"}},
      {{"12-unfilled-template.ranktable.json"}, {"placeholder", "strict-json"}},
  };

  for (const auto& [names, wanted] : cases) {
    Strings paths;
    for (const std::string& name : names) {
      paths.push_back(dataPath("wild/" + name));
    }
    EXPECT_EQ(errorsIn(paths), wanted) << names.front();
  }

  const Strings older{dataPath("wild/01-r1-2xa2.config.json")};
  EXPECT_EQ(errorsIn(older, {"engineVersion=2.0.T3"}), std::set<std::string>{});
  EXPECT_EQ(errorsIn(older, {"engineVersion=3.0"}),
            (std::set<std::string>{"missing-key", "prefill-tokens"}));
  EXPECT_EQ(errorsIn({dataPath("wild/03-qwen3-235b-1p1d.user_config.json"),
                      dataPath("wild/04-qwen3-235b-1p1d.mindie_env.json")},
                     {"model.id=qwen3-235b-a22b", "model.quantization=w8a8"}),
            std::set<std::string>{});
}

TEST_F(MindiePublishedFiles, TheVendorsHaveNoError) {
  std::vector<Strings> groups{{dataPath("mindie/rank_table_v1.0_2x16.json")}};
  for (const char* name : {"mindie/", "mindie/older-kmc/"}) {
    const std::string folder = dataPath(name);
    groups.push_back({folder + "user_config.json", folder + "mindie_env.json"});
    groups.push_back({folder + "user_config_base_A3.json", folder + "mindie_env_a3.json"});
    groups.push_back({folder + "server_config.json"});
  }

  for (const Strings& paths : groups) {
    EXPECT_EQ(errorsIn(paths), std::set<std::string>{}) << paths.front();
  }

  for (const PresetCase& each : presetCases()) {
    EXPECT_EQ(errorsIn({each.deployerOutput(), each.deployerEnv()},
                       {"model.id=deepseek-r1", "model.quantization=w8a8"}),
              std::set<std::string>{})
        << each.deployerOutput();
  }
}

}  // namespace
}  // namespace moeconf::test::mindie
