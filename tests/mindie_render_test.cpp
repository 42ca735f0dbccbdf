// From a spec to user_config.json and mindie_env.json.
#include "mindie_support.hpp"
#include "pipeline/engine.hpp"
#include "resolve/resolve.hpp"

namespace moeconf::test::mindie {
namespace {

using MindieVendorData = WithData;

Node presetTree(const RoleConfig& role) {
  return Node::object({{"maxSeqLen", role.maxSeqLen},
                       {"maxInputTokenLen", role.maxInputTokenLen},
                       {"maxPrefillTokens", role.maxPrefillTokens},
                       {"cp", role.cp},
                       {"tp", role.tp},
                       {"sp", role.sp},
                       {"pp", role.pp},
                       {"moe_tp", role.moe_tp},
                       {"ep_level", role.ep_level},
                       {"MTP", role.MTP}});
}

TEST_F(MindieVendorData, TypedPresetsHaveTheVendorsValues) {
  const Node table = parse(readFile(dataPath("presets.json")));
  for (const PresetCase& each : presetCases()) {
    const PrefillConfig prefill = prefillPreset(each.hardware, each.bucket).value();
    const DecodeConfig decode = decodePreset(each.hardware, each.bucket).value();
    Node tree = Node::object({{"prefill", presetTree(prefill)}, {"decode", presetTree(decode)}});
    tree.setAt("/prefill/dp", prefill.dp);
    tree.setAt("/prefill/moe_ep", prefill.moe_ep);
    if (prefill.enable_init_routing_cutoff) {
      tree.setAt("/prefill/enable_init_routing_cutoff", *prefill.enable_init_routing_cutoff);
    }
    if (prefill.topk_scaling_factor) {
      tree.setAt("/prefill/topk_scaling_factor", *prefill.topk_scaling_factor);
    }
    tree.setAt("/decode/maxIterTimes", decode.maxIterTimes);
    for (const auto& [nodes, dp] : decode.dp) {
      tree.setAt(formatted("/decode/dp/{}", nodes), dp);
    }
    for (const auto& [nodes, ep] : decode.moe_ep) {
      tree.setAt(formatted("/decode/moe_ep/{}", nodes), ep);
    }
    EXPECT_EQ(differences(tree, table[each.hardware][each.bucket]), Strings{}) << each.spec();
  }
}

TEST_F(MindieVendorData, PresetsResolveToTheVendorsValues) {
  const Node table = parse(readFile(dataPath("presets.json")));
  for (const PresetCase& each : presetCases()) {
    const Node resolved = parse(resolve({each.spec()}).json);
    for (const char* role : {"prefill", "decode"}) {
      const Node& wanted = table[each.hardware][each.bucket][role];
      ASSERT_GE(wanted.size(), 12U);
      for (const Node& field : wanted) {
        EXPECT_TRUE(equal(resolved[role][field.key()],
                          field.isObject() ? field[std::to_string(each.decodeNodes)] : field))
            << each.spec() << role << "." << field.key();
      }
      for (const char* key : {"enable_init_routing_cutoff", "topk_scaling_factor"}) {
        EXPECT_EQ(resolved[role][key].present(), wanted[key].present()) << each.spec() << key;
      }
    }
  }
}

TEST_F(MindieVendorData, RendersEqualTheDeployersButForTheDocumentedKeys) {
  for (const PresetCase& each : presetCases()) {
    Node wanted = parse(readFile(each.deployerOutput()));
    Node& deploy = *wanted.find("deploy_config");
    const Texts files = rendered(
        each.spec(*deploy["p_instances_num"].integer(), *deploy["d_instances_num"].integer()));
    deploy.set("mindie_env_path", "./mindie/mindie_env.json");
    for (Node& mounts : *deploy.find("deploy_mount_path")) {
      mounts.become(Node::object());
    }
    wanted.setAt(place("coordinator/request_limit/max_requests").pointer, 10240);
    if (each.bucket == "128k") {
      wanted.setAt(place("coordinator/exception_config/infer_timeout").pointer, 6700);
    }
    EXPECT_EQ(differences(parse(files.at("user_config.json")), wanted), Strings{}) << each.spec();
    EXPECT_EQ(differences(parse(files.at("mindie_env.json")), parse(readFile(each.deployerEnv()))),
              Strings{})
        << each.spec();
  }
}

TEST_F(MindieVendorData, OlderReleasesGetTheKmcKeysAndPaths) {
  for (const auto& [spec, config, env] :
       {std::tuple(kA2, "user_config.json", "mindie_env.json"),
        std::tuple(kA3, "user_config_base_A3.json", "mindie_env_a3.json")}) {
    const Texts files = rendered(spec, {"engineVersion=2.1.RC1"});
    const Texts vendors{{"user_config.json", readFile(dataPath("mindie/older-kmc/") + config)},
                        {"mindie_env.json", readFile(dataPath("mindie/older-kmc/") + env)}};
    for (const char* part : {"deploy/tls_config", "coordinator/http_config", "common"}) {
      EXPECT_EQ(differences(valueAt(files, part), valueAt(vendors, part)), Strings{})
          << config << part;
    }
    EXPECT_FALSE(valueAt(files, "deploy/deploy_motor_on_intelligent_server").present());
  }
}

TEST(MindieRender, BucketEdges) {
  for (const char* hardware : {"A2", "A3"}) {
    const auto at = [&](int tokens) {
      return resolve({formatted("{{hardware: {}, maxSeqLen: {}, nodes: 8}}", hardware, tokens)});
    };
    for (const auto& [tokens, length] : {std::pair(1, 18000),
                                         {18000, 18000},
                                         {18001, 68000},
                                         {68000, 68000},
                                         {68001, 134000},
                                         {134000, 134000}}) {
      const Resolved result = at(tokens);
      ASSERT_TRUE(result.ok) << describe(result.diagnostics);
      EXPECT_EQ(result.roles[0].maxSeqLen, length);
      EXPECT_EQ(result.roles[1].maxSeqLen, length);
    }
    EXPECT_EQ(rulesOf(at(134001).diagnostics), Strings{"no-preset"});
  }
  EXPECT_FALSE(prefillPreset("A3", "32k"));
  EXPECT_FALSE(decodePreset("H100", "16k"));
}

TEST(MindieRender, BuiltInPresetsGiveNoErrorOrWarning) {
  Strings specs{kMixed, kMixed + "preset: mixed-tp8\n",
                kIdentity + "hardware: A3\nmaxSeqLen: 16k\nnodes: 1\nmixed: {}\n" + hostsOf(1, 16),
                replaced(kIdentity, "id: deepseek-r1", "id: kimi-k2") +
                    "hardware: A2\nmaxSeqLen: 8k\nnodes: 4\nmixed: {}\n" + hostsOf(4, 8)};
  for (const PresetCase& each : presetCases()) {
    specs.push_back(each.spec());
  }

  for (const std::string& spec : specs) {
    const Rendered result = render({spec});
    EXPECT_EQ(complaints(result.diagnostics), Strings{}) << spec << describe(result.diagnostics);
  }
}

TEST(MindieRender, SpecKeysReachTheFiles) {
  struct Case {
    std::string spec;
    /// As for `edited`; `remove` means absent.
    std::string wanted;
  };

  const std::string withMap = replaced(kA3, "servedName", "expertMap: /maps/r1.json, servedName");
  const std::vector<Case> cases{
      {kA3,
       "deploy/tls_config/tls_enable: true, deploy/tls_config/kmc_ksf_master: remove, "
       "D/X/eplb: remove"},
      {kA3 + "tls: false",
       "deploy/tls_config/tls_enable: false, deploy/tls_config/infer_tls_enable: false"},
      {kA3 + "tls: {cert: c/all.pem, infer: {cert: c/infer.pem}, metrics: {key: c/m.key}}",
       "deploy/tls_config/tls_enable: true, "
       "deploy/tls_config/infer_tls_items/tls_cert: c/infer.pem, "
       "deploy/tls_config/management_tls_items/tls_cert: c/all.pem, "
       "deploy/tls_config/kmc_ksf_items: remove, "
       "deploy/tls_config/metrics_tls_items/tls_key: c/m.key, "
       "deploy/tls_config/management_tls_items/tls_crl: ''"},
      // The switches apply only with tls_enable null, which in turn needs the ccae switch.
      {kA2 + "tls: {infer: false}",
       "deploy/tls_config/tls_enable: null, "
       "deploy/tls_config/infer_tls_enable: false, "
       "deploy/tls_config/management_tls_enable: true, "
       "deploy/tls_config/ccae_tls_enable: false"},
      {kA3 + "mounts: {/host: /inside}\nlogPath: /logs",
       "deploy/deploy_mount_path/ms_controller_mount: {/host: /inside}, "
       "deploy/deploy_mount_path/decode_server_mount: {/host: /inside}, "
       "deploy/mindie_host_log_path: /logs"},
      {withMap,
       "D/X/eplb: {level: 1, expert_map_file: /maps/r1.json}, P/X/eplb: remove, "
       "deploy/deploy_mount_path/decode_server_mount: {/maps/r1.json: /maps/r1.json}, "
       "deploy/deploy_mount_path/prefill_server_mount: {}"},
      {replaced(withMap, "/maps", "/data/weights"),
       "deploy/deploy_mount_path/decode_server_mount: {}"},
      {kA3 + "namespace: team\ndeployDir: conf/r1\nports: {http: 8000}",
       "deploy/job_id: team, deploy/mindie_env_path: conf/r1/mindie_env.json, "
       "coordinator/http_config/predict_port: '8000'"},
      {kA3 +
           "env: {A: 1, MINDIE_LOG_LEVEL: null}\ndecode: {env: {A: 2, INF_NAN_MODE_ENABLE: null}}",
       "common/A: 1, Denv/A: 2, Penv/A: remove, common/MINDIE_LOG_LEVEL: remove, "
       "Denv/INF_NAN_MODE_ENABLE: remove"},
      {kA3 + "decode: {env: {HCCL_RDMA_TIMEOUT: null}, memoryFraction: 0.95}",
       "common/HCCL_RDMA_TIMEOUT: remove, Denv/HCCL_RDMA_TIMEOUT: remove, "
       "Penv/HCCL_RDMA_TIMEOUT: 18, Denv/NPU_MEMORY_FRACTION: 0.95"},
      {kA3 + "decode: {options: {cpuMemSize: 0, parallel_options: {hccl_moe_tp_buffer: 128}, "
             "enable_mlapo_prefetch: null}}",
       "D/M/cpuMemSize: 0, D/X/parallel_options/hccl_moe_tp_buffer: 128, "
       "D/X/parallel_options/lm_head_local_tp: 16, D/X/enable_mlapo_prefetch: remove"},
      {kA3 + "prefill: {options: {plugin_params: {plugin_type: prefix_cache}}}\n"
             "decode: {speculativeTokens: 2}",
       R"(P/M/plugin_params: '{"plugin_type":"mtp,prefix_cache","num_speculative_tokens": 1}', )"
       R"(D/M/plugin_params: '{"plugin_type":"mtp","num_speculative_tokens": 2}')"},
      {kA3 + "prefill: {MTP: false}\ndecode: {MTP: false, maxBatchSize: 2}",
       "P/M/plugin_params: remove, D/S/maxBatchSize: 2, D/S/maxPrefillBatchSize: 2"},
      {kA3 +
           "patch: {user_config.json: {/deploy_config/controller_backup_cfg: {function_sw: true}, "
           "/deploy_config/fault_recovery_func_dict: null}}",
       "deploy/controller_backup_cfg/function_sw: true, deploy/fault_recovery_func_dict: remove"},
      {kA3 + "decode: {tp: 2, dp: 16}\nignore: [decode-shape]",
       "D/M/tp: 2, D/X/parallel_options/lm_head_local_tp: remove, "
       "D/X/enable_oproj_prefetch: remove"},
      // One decode pod is an ordinary server.
      {kIdentity + "hardware: A3\n"
                   "maxSeqLen: 16k\n"
                   "prefill: {instances: 1}\n"
                   "decode: {instances: 1, nodesPerInstance: 1, dp: 16, moe_ep: 16}\n"
                   "ignore: [small-instance, memory-fit]",
       "D/M/worldSize: 16, D/S/distributedEnable: false, "
       "D/ServerConfig/distDPServerEnabled: false, deploy/decode_distribute_enable: 0"},
      {kIdentity + "hardware: A3\n"
                   "maxSeqLen: 64k\n"
                   "prefill: {instances: '3'}\n"
                   "decode: {instances: '1', nodesPerInstance: '8'}",
       "deploy/p_instances_num: 3, D/M/dp: 128, D/M/moe_ep: 128"},
  };

  for (const Case& each : cases) {
    SCOPED_TRACE(each.spec);
    const Texts files = rendered(each.spec);
    EXPECT_EQ(complaints(render({each.spec}).diagnostics), Strings{});
    for (const Node& wanted : parse("wanted: {" + each.wanted + "}").take("wanted")) {
      const Node found = valueAt(files, wanted.key());
      EXPECT_TRUE(wanted.text() == "remove" ? !found.present() : equal(found, wanted))
          << wanted.key() << " is " << toCompactJson(found);
    }
  }
}

TEST(MindieRender, RefusesWhatTheFilesCannotHold) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {kIdentity + "hardware: A3\n"
                   "maxSeqLen: 16k\n"
                   "prefill: {instances: 24}\n"
                   "decode: {instances: 6, nodesPerInstance: 4}",
       "instance-limits"},
      {kIdentity + "hardware: A3\nnodes: 8", "missing-value"},
      {replaced(kA3, "servedName", "mount: /data/weights/deepseek-r1, servedName"),
       "weight-mount?"},
      {kA3 + "mounts: {/a$b: /c}", "unsupported-value"},
      {kA3 + "decode: {maxBatchedTokens: 64}", "unsupported-value"},
      {kA3 + "prefill: {maxIterTimes: 64}", "unsupported-value"},
      {kA3 + "decode: {options: {tp: 2}}", "invalid-value"},
      {kA3 + "decode: {memoryFraction: 0.9, env: {NPU_MEMORY_FRACTION: 0.95}}", "duplicate-key"},
      {kA3 + "env: {HCCL_BUFSIZE: 200}", "misspelt-key?"},
      {kIdentity + "hardware: A3\n"
                   "maxSeqLen: 16k\n"
                   "nodes: 2\n"
                   "ignore: [small-instance, memory-fit]\n"
                   "decode: {nodesPerInstance: 1, dp: 16, moe_ep: 16, env: {A: 1}}",
       "distributed-flags?"},
      {kA3 + "deployDir: my folder", "deploy-path"},
      {kA3 + "patch: {user_config.json: {" + place("P/M/dp").pointer + ": 0}}", "key-range"},
      {kA3 + "patch: {user_config.json: {" + place("D/M/moe_ep").pointer + ": 16}}",
       "expert-product"},
  };

  for (const auto& [spec, rule] : cases) {
    const Rendered result = render({spec});
    EXPECT_EQ(complaints(result.diagnostics), Strings{rule}) << spec << "\n"
                                                             << describe(result.diagnostics);
  }
}

/// The findings from completing an A3 spec whose hardware is of this generation.
std::vector<Diagnostic> completedOnGeneration(const std::string& generation) {
  Findings findings;
  const Node spec = parse("{hardware: A910_93, maxSeqLen: 18000, nodes: 8}");
  Deployment deployment = resolveSpec(spec, Presets(), MemoryFiles(), findings).value();

  Hardware hardware = *deployment.hardware;
  hardware.generation = generation;
  deployment.hardware = &hardware;

  completeDeployment(deployment, findings);
  return findings.diagnostics();
}

TEST(MindieRender, RefusesAGenerationThatHasNoDefaults) {
  EXPECT_EQ(rulesOf(completedOnGeneration("A3")), Strings{});

  const std::vector<Diagnostic> found = completedOnGeneration("A9");
  EXPECT_EQ(rulesOf(found), Strings{"unsupported-value"});
  EXPECT_TRUE(contains(describe(found), "hardware generation is A9")) << describe(found);
}

TEST(MindieRender, OneRenderDoesNotChangeTheNext) {
  const Texts first = rendered(kA2);
  rendered(kA2, {"maxSeqLen=128k", "tls=false", "model.expertMap=/maps/r1.json"});
  EXPECT_EQ(rendered(kA2), first);
}

}  // namespace
}  // namespace moeconf::test::mindie
