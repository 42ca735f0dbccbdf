// What MindIE's config manager, its listeners and HCCL refuse, and what they accept.
#include "catalog/catalog.hpp"
#include "catalog/option_table.hpp"
#include "mindie_support.hpp"
#include "runtimes/mindie/key_tables.hpp"

namespace moeconf::test::mindie {
namespace {

const std::string kSuperPodPair =
    kIdentity + "hardware: A3\nmaxSeqLen: 16k\nmixed: {nodesPerInstance: 2, tp: 8}\n" +
    hostsOf(2, 16, SuperPod::Yes);

std::size_t countRows(Keys keys) {
  std::size_t count = keys.count;
  for (const Key& key : keys) {
    count += countRows(key.children);
  }
  return count;
}

TEST(MindieOptions, TheRowsAreSortedAndAllAreReached) {
  const OptionTable table(builtInText("runtimes/mindie/options.txt"));
  EXPECT_TRUE(std::ranges::is_sorted(table.rows(), {}, &OptionRow::name));

  // The model's options are below the server's keys.
  EXPECT_EQ(countRows(moeconf::mindie::serverKeys()) + countRows(moeconf::mindie::variableKeys()) +
                countRows(moeconf::mindie::rankTableKeys()),
            table.rows().size());
}

TEST(MindieEngine, ServerAndBackendValues) {
  expectEdits(
      withoutHostFolders(rendered(kMixed)),
      {
          {"config/ServerConfig/maxJsonDepth: 9", "key-range"},
          {"config/ServerConfig/HealthCheckConfig/npuUsageThreshold: 101", "key-range"},
          {"config/ServerConfig/managementIpAddress: '[2001:db8::1]'", ""},
          {"config/ServerConfig/managementIpAddress: '[::]'", "listen-address"},
          {"config/ServerConfig/managementIpAddress: '[192.0.2.1]'", "key-type"},
          {"config/ServerConfig/interCommPk: 7", "key-type"},
          {"config/ServerConfig/interCommPk: 7, config/ServerConfig/interCommTLSEnabled: false",
           "key-type?"},
          {"config/B/backendName: mindie-llm", "key-range"},
          {"config/B/backendName: llm__engine", "key-range"},
          {"config/B/backendName: " + std::string(51, 'a'), "key-range"},
          {"config/B/kvPoolConfig: {backend: Mooncake, asyncWrite: 1}", "key-range key-type"},
          {"config/B/kvPoolConfig: {backend: '', configPath: ''}", ""},
          {"config/LogConfig: 7", "key-type?"},
      });
}

TEST(MindieEngine, ScheduleValues) {
  expectEdits(withoutHostFolders(rendered(kMixed)),
              {
                  {"config/S/stageSelectPolicy: 3", "key-range"},
                  {"config/S/policyType: 1", "key-range"},
                  {"config/S/policyType: 7", ""},
                  {"config/S/prefillExpectedTime: 0", "key-range"},
                  {"config/S/longPrefillTokenThreshold: 8193", "key-range"},
                  {"config/S/splitType: 'false'", "key-type"},
                  {"config/S/maxNumPartialPrefills: 65", "key-range"},
                  {"config/S/maxNumPartialPrefills: 4", "batch-limits"},
                  {"config/S/maxNumPartialPrefills: 4, config/S/maxLongPartialPrefills: 4", ""},
              });
}

TEST(MindieEngine, AnOlderReleaseLeavesDoubt) {
  const Texts files = withoutHostFolders(rendered(kMixed));
  const Texts older = withoutHostFolders(rendered(kMixed, {"engineVersion=2.1"}));
  EXPECT_EQ(complaints(checked(edited(files, "config/S/policyType: 1"), {"engineVersion=2.1"})),
            Strings{"key-range?"});

  // Without a named release, the key store's keys tell an older one.
  expectEdits(files, {{"config/ServerConfig/tokenTimeout: remove", "missing-key"}});
  expectEdits(older, {{"config/ServerConfig/tokenTimeout: remove", "missing-key?"},
                      {"config/ServerConfig/metricsTlsCert: remove", "missing-key?"}});
}

TEST(MindieEngine, TheModelsExtraKeysAreReadAsText) {
  expectEdits(withoutHostFolders(rendered(kMixed)),
              {
                  {"config/M/dp: '4', config/M/tp: 4.0, config/M/kv_link_timeout: '1080'", ""},
                  {"config/M/dp: '2'", "attention-product"},
                  {"config/M/dp: four", "key-type"},
                  {"config/M/plugin_params: {plugin_type: mtp, num_speculative_tokens: 1}", ""},
                  {"config/M/plugin_params: {plugin_type: mpt}", "plugin-params"},
                  {"config/M/plugin_params: 7", "plugin-params"},
                  {"config/M/pluginParams: ''", "misspelt-key?"},
              });
  expectEdits(rendered(kA3), {{"D/M/tp: '1'", "key-type"}});
}

TEST(MindieEngine, WeightPathsAndAdapters) {
  const auto adapter = [](const std::string& entry) {
    return "config/MD/LoraModules: [{" + entry + "}]";
  };
  expectEdits(withoutHostFolders(rendered(kMixed)),
              {
                  {"config/M/modelWeightPath: ''", "model-name"},
                  {"config/M/modelWeightPath: /w/r1+mtp", "model-name"},
                  {"config/M/modelWeightPath: /w/r1..v2", "model-name"},
                  {"config/M/modelWeightPath: /w/r1/../r1", ""},
                  {"config/MD/LoraModules: []", ""},
                  {adapter("name: a, path: /w/a, baseModelName: dsr1"), ""},
                  {adapter("name: a, path: /w/a, baseModelName: other"), "model-name"},
                  {adapter("name: a/b, path: /w/a, baseModelName: dsr1"), "model-name"},
                  {adapter("name: a"), "missing-key"},
              });
  EXPECT_EQ(specComplaints(replaced(kMixed, "r1-w8a8", "r1+mtp")), "model-name");
}

TEST(MindieEngine, Ports) {
  expectEdits(
      withoutHostFolders(rendered(kMixed)),
      {
          {"config/ServerConfig/metricsPort: 1025", "port-clash"},
          {"config/ServerConfig/metricsPort: 1025, config/ServerConfig/managementPort: 1025", ""},
          {"config/ServerConfig/metricsPort: 1025, "
           "config/ServerConfig/managementIpAddress: 127.0.0.2",
           ""},
      });
  EXPECT_EQ(specComplaints(kMixed + "ports: {http: 1119}"), "port-clash");
  EXPECT_EQ(specComplaints(kMixed + "ports: {http: 1118}"), "port-clash");
  EXPECT_EQ(specComplaints(kOneHost + "ports: {http: 1119}"), "");
}

TEST(MindieEngine, LayerwiseDisaggregation) {
  const std::string on = "config/ServerConfig/layerwiseDisaggregated: true";
  const std::string whole = on +
                            ", config/ServerConfig/layerwiseDisaggregatedRoleType: master"
                            ", config/ServerConfig/layerwiseDisaggregatedMasterIpAddress: 192.0.2.1"
                            ", config/ServerConfig/layerwiseDisaggregatedDataPort: 10024";
  const std::string cloud =
      ", config/B/layerwiseDisaggregated: {layerwiseDisaggregatedMultiNodesInferEnabled: ";

  expectEdits(withoutHostFolders(rendered(kOneHost)),
              {{on, "missing-key?"},
               {whole, ""},
               {whole + ", config/S/supportSelectBatch: true", "option-conflict"},
               {whole + cloud + "false}", "missing-key"},
               {whole + cloud + "true, layerwiseDisaggregatedMultiNodesCtrlPort: 10003}",
                "option-conflict"}});
  expectEdits(withoutHostFolders(rendered(kMixed)), {{whole, "option-conflict"}});
}

TEST(MindieEngine, RankTableAddresses) {
  expectEdits(withoutHostFolders(rendered(kMixed)),
              {
                  {"table/server_list/1/server_id: npu-1", "key-type"},
                  {"table/server_list/1/server_id: 192.0.2.1", "rank-order"},
                  {"table/server_list/1/device/3/device_ip: 0.0.0.0", "rank-table"},
                  {"table/server_list/1/device/3/device_ip: '2001:db8::9'", "rank-table"},
              });
}

TEST(MindieEngine, SuperPods) {
  const std::string id = "table/server_list/1/device/0/super_device_id: ";
  expectEdits(withoutHostFolders(rendered(kSuperPodPair)),
              {
                  {"table/super_pod_list/0/super_pod_id: remove", "rank-table"},
                  {"table/super_pod_list/0/server_list/1/server_id: 192.0.2.9", "rank-table"},
                  {"table/super_pod_list/0/server_list/1: remove", "rank-table"},
                  {"table/super_pod_list: remove", "rank-table? rank-table?"},
                  {id + "remove", "rank-table"},
                  {id + "'4294967295'", "rank-table"},
                  {id + "'1000'", "rank-order"},
              });

  const std::string sameIds = replaced(replaced(kSuperPodPair, " 20", " 10"), "[20", "[10");
  EXPECT_EQ(specComplaints(sameIds), "rank-order");
  EXPECT_EQ(specComplaints(replaced(sameIds, "45], superPod: 7", "45], superPod: 8")),
            "super-pod?");
  EXPECT_EQ(specComplaints(replaced(kSuperPodPair, "45], superPod: 7", "45]")), "super-pod?");
}

TEST(MindieEngine, TheMlaOperatorNeedsEightHeads) {
  const auto spec = [](std::string_view degrees) {
    return formatted(
        "{}hardware: A2\nmaxSeqLen: 8k\nmixed: {{nodesPerInstance: 4, {}, MTP: false}}\n{}",
        kIdentity, degrees, hostsOf(4, 8));
  };
  EXPECT_EQ(rulesOf(render({spec("tp: 32")}).diagnostics), Strings{"attention-heads"});

  // Without degrees, tp is the whole instance.
  const Texts files = edited(withoutHostFolders(rendered(spec("tp: 8"))),
                             "config/M/dp: remove, config/M/tp: remove");
  EXPECT_EQ(rulesOf(checked(files, {"model.id=deepseek-v3"})), Strings{"attention-heads"});
}

TEST(MindieEngine, QuantizedWeightsMustSaySo) {
  const auto check = [](const std::string& config, const std::string& name,
                        const std::string& type) {
    Texts files = withoutHostFolders(rendered(kMixed, {"model.path=/w"}));
    files["/w/config.json"] = config;
    files["/w/" + name] = "{" + type + R"("model.layers.0.mlp.weight": "W8A8"})";
    return rulesOf(checked(files));
  };
  const std::string usual = "quant_model_description.json";
  const std::string older = "quant_model_description_w8a8.json";
  const std::string type = R"("model_quant_type": "W8A8", )";

  EXPECT_EQ(check("{}", usual, ""), Strings{"missing-key"});
  EXPECT_EQ(check("{}", older, type), Strings{"missing-key"});
  EXPECT_EQ(check("{}", usual, type), Strings{});
  EXPECT_EQ(check(R"({"quantize": "w8a8"})", older, ""), Strings{});
}

TEST(MindieEngine, TheCausesInItsStartUpLog) {
  const Texts files = rendered(kMixed);
  expectEdits(withoutHostFolders(files), {{"config/S/maxPrefillTokens: 4096", "prefill-tokens"},
                                          {"config/M/worldSize: 4", "device-ids"},
                                          {"table/server_count: '3'", "rank-table"}});

  Texts withoutAddress = withoutHostFolders(files);
  withoutAddress["env"] = replaced(files.at("hosts/n1/env"), "MIES_CONTAINER_IP=192.0.2.1\n", "");
  EXPECT_EQ(complaints(checked(withoutAddress)), Strings{"launch-variables?"});
}

}  // namespace
}  // namespace moeconf::test::mindie
