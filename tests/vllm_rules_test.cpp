// `check` on hand-written scripts: public failures, and the engine's constraints by release.
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

/// A script in which `@` stands for the wrong text, and then for the right one.
struct Mistake {
  std::string name;
  std::string settings;
  std::string script;
  std::string wrong;
  std::string right;
  std::string verdict;
  /// For files that the script goes with.
  Texts others = {};
};

std::vector<Diagnostic> findingsWith(const Mistake& mistake, const std::string& text) {
  Texts files = mistake.others;
  files["run.sh"] = mistake.script + "\n";
  for (auto& entry : files) {
    entry.second = replaced(entry.second, "@", text);
  }
  return checkTogether(files, mistake.settings);
}

void expectTold(const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    SCOPED_TRACE(mistake.name);
    expectVerdict(findingsWith(mistake, mistake.wrong), mistake.verdict);
    expectVerdict(findingsWith(mistake, mistake.right), "");
  }
}

std::string sizes(std::string_view prefill = "2,\"tp_size\":8",
                  std::string_view decode = "4,\"tp_size\":4") {
  return formatted(R"("prefill":{{"dp_size":{}}},"decode":{{"dp_size":{}}})", prefill, decode);
}

std::string transfer(std::string_view side, const std::string& extra = sizes(),
                     std::string_view port = "36000",
                     std::string_view connector = "MooncakeConnectorV1") {
  return formatted(
      R"( --kv-transfer-config '{{"kv_connector":"{}","kv_role":"kv_{}","kv_port":"{}","kv_connector_extra_config":{{{}}}}}')",
      connector, side, port, extra);
}

std::string extra(std::string_view keys) {
  return formatted(" --additional-config '{{{}}}'", keys);
}
std::string drafts(std::string_view tokens) {
  return formatted(R"( --speculative-config '{{"method":"mtp","num_speculative_tokens":{}}}')",
                   tokens);
}

const std::string kServe = "vllm serve /m ";
const std::string kPrefill = kServe + "-dp 2 -tp 8 --enable-expert-parallel";
const std::string kDecode = kServe + "-dp 4 -tp 4 --enable-expert-parallel";
const std::string kProducer = kPrefill + transfer("producer");
const std::string kConsumer = kDecode + transfer("consumer");
const std::string kInterleave = " --cp-kv-cache-interleave-size 128";

TEST(VllmFailedLaunches, AreReportedAndTheirFixesPass) {
  const std::string config =
      R"({"model_type": "qwen3_moe", "num_hidden_layers": 92, "num_nextn_predict_layers": 1,
    "hidden_size": 2048, "vocab_size": 151936, "num_attention_heads": 32, "num_key_value_heads": 4, "head_dim": 128,
    "num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768)";
  expectTold({
      {"tp divides the heads", "model.id=qwen3-235b-a22b", kServe + "--tensor-parallel-size @", "5",
       "8", "attention-heads"},
      {"experts divide evenly", "model.id=qwen3-30b-a3b",
       kServe + "-dp @ -tp 2 --enable-expert-parallel", "3", "4", "expert-split"},
      {"MLA with graphs", "model.id=deepseek-v3 engineVersion=0.9.1",
       kServe + "-tp @" + extra(R"("torchair_graph_config":{"enabled":true})"), "16", "4",
       "graph-mode"},
      {"FlashComm with tp 1", "model.id=qwen3-30b-a3b",
       "export VLLM_ASCEND_ENABLE_FLASHCOMM1=1\n" + kServe + "-dp 2 -ep -tp @", "1", "2",
       "sequence-parallel"},
      {"FlashComm without EP", "model.id=qwen3-30b-a3b",
       "export VLLM_ASCEND_ENABLE_FLASHCOMM1=1\n" + kServe + "-tp 2 @", "", "-ep",
       "sequence-parallel"},
      {"visible devices", "", "export ASCEND_RT_VISIBLE_DEVICES=@\n" + kServe + "-tp 4", "0,1,3,4",
       "0,1,2,3", "visible-devices?"},
      {"batch shorter than a request", "engineVersion=0.11",
       kServe + "--max-num-batched-tokens @" +
           extra(R"("ascend_scheduler_config":{"enabled":true})"),
       "4096 --max-model-len 32768", "8192 --max-model-len 8192", "batched-tokens"},
      {"weights do not fit", "model.id=qwen3-235b-a22b model.quantization=bf16 hardware=A2",
       kServe + "-tp 8 -ep @", "", "-dp 2 -dpl 1", "memory-fit"},
      {"cache does not fit", "model.id=glm-5 model.quantization=bf16 hardware=A2",
       kServe + "-dp 4 -dpl 1 -tp 8 -ep --gpu-memory-utilization 0.95 --max-model-len @", "200000",
       "19328", "memory-fit"},
      {"HCCL buffer", "model.id=qwen3-30b-a3b hardware=A3 engineVersion=0.13",
       "@\n" + kServe + "-dp 2 --enable-expert-parallel --max-num-seqs 512", "",
       "export HCCL_BUFFSIZE=1024", "hccl-buffer"},
      {"HCCL buffer's bound", "model.id=qwen3-30b-a3b hardware=A3",
       "export HCCL_BUFFSIZE=@\n" + kServe + "-dp 2 -ep --max-num-seqs 512", "608", "609",
       "hccl-buffer"},
      {"HCCL buffer in 0.9.1", "model.id=deepseek-r1 engineVersion=0.9.1",
       "export HCCL_BUFFSIZE=@\n" + kDecode + " --max-num-seqs 4", "50", "200", "hccl-buffer?"},
      {"reserved port on A3", "hardware=A3", kPrefill + transfer("producer", sizes(), "@"), "30000",
       "36000", "reserved-port?"},
      {"reserved port on A2", "hardware=A2",
       kPrefill + " -dpl 1" + transfer("producer", sizes(), "@"), "27000", "28000",
       "reserved-port?"},
      {"transfer sizes", "",
       kDecode + transfer("consumer", sizes("2,\"tp_size\":8", "4,\"tp_size\":@")), "8", "4",
       "kv-sizes"},
      {"follower must be headless", "engineVersion=0.23",
       kServe + "-tp 16 -pp 2 --nnodes 2 --node-rank 1 --master-addr 10.0.0.1 @", "", "--headless",
       "headless"},
      {"recompute on prefill", "engineVersion=0.23",
       kProducer + extra(R"("recompute_scheduler_enable":@)"), "true", "false", "scheduler-role?"},
      {"FP8 weights",
       "",
       kServe,
       R"(, "quantization_config": {"quant_method": "fp8"})",
       "",
       "fp8-weights",
       {{"/m/config.json", config + "@}"}}},
      {"missing MTP layer",
       "",
       kServe + drafts("1"),
       "91",
       "92",
       "mtp-weights",
       {{"/m/config.json", config + "}"},
        {"/m/quant_model_description.json",
         R"({"model.layers.@.mlp.experts.0.up_proj.weight": "W8A8_DYNAMIC"})"}}},
      {"blocking launch", "", "export ASCEND_LAUNCH_BLOCKING=1\n" + kServe + "@", "",
       "--enforce-eager", "graph-mode"},
  });
}

TEST(VllmWorkingLaunches, GiveNoError) {
  const Texts withCp{{"a.sh", kServe + "-tp 8 -dp 1 --prefill-context-parallel-size 2\n"}};
  expectVerdict(checkTogether(withCp, "hardware=A3"), "prefill-cp?");
  expectVerdict(checkTogether(withCp, "hardware=A3 engineVersion=0.23"), "");
  expectVerdict(
      checkTogether({{"p.sh", kProducer + drafts("1")}, {"d.sh", kConsumer + drafts("5")}},
                    "model.id=glm-5"),
      "");
  // The vendor's Kimi-K2.5 decode recipe, whose buffer holds a batch only without its draft tokens.
  expectVerdict(
      checkTogether(
          {{"d.sh",
            "export HCCL_BUFFSIZE=1100\n" + kServe +
                R"(-dp 32 -dpn 0 -ep --trust-remote-code --max-num-seqs 48 --speculative-config '{"method":"eagle3","model":"/draft","num_speculative_tokens":3}')"}},
          "model.id=kimi-k2 hardware=A3"),
      "hccl-buffer?");
}

TEST(VllmConstraints, AreReportedAndTheirFixesPass) {
  const std::string r23 = "engineVersion=0.23";
  const std::string mla = r23 + " model.id=deepseek-r1";
  const std::string gqa = r23 + " model.id=qwen3-235b-a22b";
  const std::string sparse = r23 + " model.id=deepseek-v3.2";
  const std::string wide =
      kServe + "-dp 16 -ep" + transfer("consumer", sizes("2,\"tp_size\":8", "16,\"tp_size\":1"));
  const std::string balancing = "export DYNAMIC_EPLB=true\n";
  expectTold({
      {"prefill cp refused", "engineVersion=main", kServe + "-tp 8 -pcp @", "2", "1", "prefill-cp"},
      {"prefill cp with dp", r23, kServe + "-tp 4 -pcp 2 -dp @", "2", "1", "prefill-cp"},
      {"prefill cp's variable", "engineVersion=0.18", "@\n" + kServe + "-tp 4 -pcp 2 -dp 2", "",
       "export VLLM_ASCEND_ENABLE_CONTEXT_PARALLEL=1", "prefill-cp?"},
      {"decode cp divides tp", r23, kServe + "-tp 8 -dcp @", "3", "4", "decode-cp"},
      {"decode cp, sparse model", sparse, kServe + "-tp 8 -dcp @", "4", "8", "decode-cp"},
      {"local dp size", "", kServe + "-dp 4 -dpl @", "8", "4", "dp-rank"},
      {"dp rank", "", kServe + "-dp 4 -dpn @", "4", "3", "dp-rank"},
      {"dp start rank", "", kServe + "-dp 4 -dpl 2 --headless -dpr @", "3", "2", "dp-rank"},
      {"external dp", "", kServe + "-dpn 0 -dp @", "1", "2", "dp-rank"},
      {"tokens for each sequence", "", kServe + "--max-num-seqs 64 --max-num-batched-tokens @",
       "63", "64", "batched-tokens"},
      {"tokens for the length", "",
       kServe + "--no-enable-chunked-prefill --max-num-batched-tokens 32000 --max-model-len @",
       "32K", "32k", "batched-tokens"},
      {"own transfer sizes", "", kPrefill + transfer("producer", sizes("@,\"tp_size\":8")), "4",
       "2", "kv-sizes"},
      {"other side's transfer sizes",
       "",
       kPrefill + transfer("producer", sizes("2,\"tp_size\":8", "4,\"tp_size\":@")),
       "2",
       "4",
       "kv-sizes",
       {{"d.sh", kConsumer}}},
      {"transfer sizes missing", "", kPrefill + transfer("producer", "@"), "", sizes(),
       "kv-config"},
      {"pp on decode", "", kServe + "-dp 4 -dpl 1 -tp 4 -pp @" + transfer("consumer"), "2", "1",
       "kv-layout"},
      {"prefill tp below decode tp", "", kDecode + transfer("consumer", sizes("2,\"tp_size\":@")),
       "2", "4", "kv-layout"},
      {"transfer with pp and cp", r23,
       kServe + "-tp 4 -pp 2 -pcp @" + kInterleave +
           transfer("producer", sizes("1,\"tp_size\":4,\"pp_size\":2")),
       "2", "1", "kv-layout"},
      {"tp ratio with GQA", gqa, kDecode + transfer("consumer", sizes("2,\"tp_size\":@")), "6", "8",
       "kv-layout"},
      {"cp ratio of the sides",
       r23,
       kProducer + kInterleave + " -dcp @",
       "2",
       "8",
       "kv-layout",
       {{"d.sh", kConsumer + kInterleave + " -dcp 4"}}},
      {"cp needs interleaving", r23, kProducer + " -dcp 8@", "", kInterleave, "kv-config"},
      {"FlashComm needs tp", r23, kServe + "-tp @" + extra(R"("enable_flashcomm1":true)"), "1", "2",
       "sequence-parallel"},
      {"balance scheduling on decode", r23, kConsumer + extra(R"("enable_balance_scheduling":@)"),
       "true", "false", "scheduler-role"},
      {"recompute needs a consumer", "engineVersion=main",
       kDecode + extra(R"("scheduler_config":{"recompute_scheduler_enable":true})") + "@", "",
       transfer("consumer"), "scheduler-role"},
      {"balance scheduling in 0.13", "engineVersion=0.13",
       "export VLLM_ASCEND_BALANCE_SCHEDULING=@\n" + kConsumer, "1", "0", "scheduler-role?"},
      {"LM head tp", "engineVersion=0.13",
       kDecode + extra(R"("finegrained_tp_config":{"lmhead_tensor_parallel_size":@})"), "8", "4",
       "finegrained-tp"},
      {"o_proj tp needs graphs", r23,
       wide +
           extra(
               R"("recompute_scheduler_enable":true,"finegrained_tp_config":{"oproj_tensor_parallel_size":4})") +
           " @",
       "--enforce-eager", "", "finegrained-tp"},
      {"embedding tp needs recompute", r23,
       wide +
           extra(
               R"("recompute_scheduler_enable":@,"finegrained_tp_config":{"embedding_tensor_parallel_size":4})"),
       "false", "true", "finegrained-tp"},
      {"embedding tp", r23,
       wide +
           extra(
               R"("recompute_scheduler_enable":@,"finegrained_tp_config":{"embedding_tensor_parallel_size":4})"),
       "false", "true", "finegrained-tp"},
      {"NZ cache's role", mla, "@" + extra(R"("enable_kv_nz":true)"), kProducer, kConsumer,
       "additional-config"},
      {"NZ cache's model", sparse, kConsumer + extra(R"("enable_kv_nz":@)"), "true", "false",
       "additional-config"},
      {"chunk profiling needs pp", r23,
       kServe + "-pp @" + extra(R"("profiling_chunk_config":{"enabled":true})"), "1", "2",
       "additional-config"},
      {"fused MC2's value", "engineVersion=main", kDecode + extra(R"("enable_fused_mc2":@)"), "2",
       "1", "additional-config"},
      {"fused MC2 with hierarchy", r23,
       kDecode + extra(R"("enable_fused_mc2":@,"enable_mc2_hierarchy_comm":true)"), "1", "0",
       "additional-config"},
      {"EPLB's variable", r23, "@" + kDecode + extra(R"("eplb_config":{"dynamic_eplb":true})"), "",
       balancing, "eplb-config"},
      {"EPLB's key", r23, kDecode + extra(R"("eplb_config":{"@":0})"), "redundant_experts",
       "num_redundant_experts", "eplb-config"},
      {"EPLB's old place", r23, balancing + kDecode + extra("@"), R"("dynamic_eplb":true)",
       R"("eplb_config":{"dynamic_eplb":true})", "eplb-config?"},
      {"EPLB needs EP", r23,
       balancing + kServe + "-tp 8 @" + extra(R"("eplb_config":{"dynamic_eplb":true})"), "", "-ep",
       "eplb-config"},
      {"redundant experts", mla,
       "DYNAMIC_EPLB=true " + kDecode +
           extra(R"("eplb_config":{"dynamic_eplb":true,"num_redundant_experts":@})"),
       "8", "16", "expert-split"},
      {"most draft tokens", "", kServe + drafts("@"), "16", "15", "speculative-limit"},
      {"connector for a C8 cache", gqa + " model.quantization=w8a8c8",
       kDecode + transfer("consumer", sizes(), "36000", "@"), "MooncakeConnectorV1",
       "MooncakeLayerwiseConnector", "kv-connector"},
      {"blocking launch with graphs", "", "ASCEND_LAUNCH_BLOCKING=@ " + kServe, "1", "0",
       "graph-mode"},
      {"drafts on prefill",
       "",
       kProducer + drafts("@"),
       "3",
       "1",
       "speculative-advice?",
       {{"d.sh", kConsumer + drafts("3")}}},
      {"decode cp and KV heads", gqa, kServe + "-tp 8 -dcp @", "4", "2", "decode-cp"},
      {"decode cp with drafts", mla, kServe + "-tp 8 -dcp 8@", drafts("1"), "",
       "decode-cp-advice?"},
      {"decode cp on one side",
       sparse,
       kConsumer + kInterleave + " -dcp @",
       "1",
       "4",
       "decode-cp-advice?",
       {{"p.sh", kProducer + kInterleave + " -dcp 8"}}},
      {"dynamic EPLB advice", gqa,
       balancing + kConsumer + extra(R"("eplb_config":{"dynamic_eplb":@})"), "true", "false",
       "eplb-advice?"},
      {"fused MC2 with shared experts", r23,
       kDecode + extra(R"("enable_fused_mc2":1,"multistream_overlap_shared_expert":@)"), "true",
       "false", "additional-config?"},
      {"port near the reserved range", "hardware=A3", kPrefill + transfer("producer", sizes(), "@"),
       "19990", "19984", "reserved-port?"},
  });
}

TEST(VllmScripts, AreCheckedAgainstEachOther) {
  const std::string first = "export HCCL_IF_IP=10.0.0.1 GLOO_SOCKET_IFNAME=eth0\n";
  const std::string second = "export HCCL_IF_IP=10.0.0.2 GLOO_SOCKET_IFNAME=eth0\n";
  const std::string group = kServe + "-dpa 10.0.0.1 -dpp 13389 -dp 4 -dpl 2 ";
  const std::string ranks = kServe + "-dp 2 -dpa 127.0.0.1 -dpn ";
  expectTold({
      {"rank twice",
       "",
       second + group + "-tp 4 --headless -dpr @",
       "1",
       "2",
       "dp-rank",
       {{"a.sh", first + group + "-tp 4"}}},
      {"degrees",
       "",
       second + group + "--headless -dpr 2 -tp @",
       "2",
       "4",
       "instance-mismatch",
       {{"a.sh", first + group + "-tp 4"}}},
      {"port",
       "",
       first + kServe + "--port @",
       "8000",
       "8001",
       "port-clash",
       {{"a.sh", first + kServe}}},
      {"port in one script", "", kServe + "2>&1 | tee log @\n" + kServe, "&", "", "port-clash"},
      {"device", "",
       "ASCEND_RT_VISIBLE_DEVICES=0 " + ranks + "0 &\nASCEND_RT_VISIBLE_DEVICES=@ " + ranks +
           "1 --port 8001",
       "0", "1", "visible-devices"},
      {"loopback",
       "",
       second + ranks + "0 &\n" + ranks + "@ --port 8001",
       "0",
       "1",
       "dp-rank",
       {{"a.sh", first + ranks + "0 &\n" + ranks + "1 --port 8001"}}},
      {"copied address",
       "",
       "export HCCL_IF_IP=10.0.0.@ GLOO_SOCKET_IFNAME=eth0 ASCEND_RT_VISIBLE_DEVICES=0\n" + kServe +
           "-dp 2 -dpa 10.0.0.1 -dpn 1",
       "1",
       "2",
       "visible-devices",
       {{"a.sh", first + "ASCEND_RT_VISIBLE_DEVICES=0 " + kServe + "-dp 2 -dpa 10.0.0.1 -dpn 0"}}},
      {"too few devices", "", "export ASCEND_RT_VISIBLE_DEVICES=0,1\n" + kServe + "-tp @", "4", "2",
       "visible-devices"},
      {"connectors",
       "",
       kDecode + transfer("consumer", sizes(), "36000", "@"),
       "MooncakeLayerwiseConnector",
       "MooncakeConnectorV1",
       "kv-connector",
       {{"p.sh", kProducer}}},
      {"proxy lists", "",
       "python proxy.py --prefiller-hosts 10.0.0.1 10.0.0.1 --prefiller-ports 7100 @", "", "7101",
       "flag-value"},
      {"proxy port",
       "",
       "python proxy.py --prefiller-hosts 10.0.0.1 --prefiller-ports @",
       "7100",
       "8000",
       "headless?",
       {{"p.sh", first + kProducer}}},
  });
}

TEST(VllmScripts, FlagsAreReadAsVllmReadsThem) {
  expectTold({
      {"trailing comma", "", kServe + "--compilation-config '{\n\"cudagraph_mode\": \"NONE\"@\n}'",
       ",", "", "flag-value"},
      {"unquoted JSON", "", kServe + "--hf-overrides @{\"a\":1}@", "", "'", "flag-value"},
      {"no value", "", kServe + "--port @ --enforce-eager", "", "80", "flag-value"},
      {"switch with a value", "", kServe + "--enforce-eager @", "true", "", "flag-value"},
      {"fraction", "", kServe + "--gpu_memory_utilization=@", "90", "0.9", "flag-value"},
      {"misspelt", "", kServe + "--@ 8", "tensor-paralel-size", "tensor-parallel", "misspelt-key?"},
      {"placeholder", "", "export RANK=@\n" + kServe + "-dp 4 -dpn $RANK", "<1_OR_2>", "1",
       "placeholder?"},
      {"dotted key", "",
       kServe + "--speculative-config.method mtp --speculative-config.num_speculative_tokens @",
       "16", "3", "speculative-limit"},
      {"module", "", "python3 -m vllm.entrypoints.openai.api_server --model /m -tp @", "0", "1",
       "flag-value"},
      {"container", "",
       "export ASCEND_LAUNCH_BLOCKING=1\ndocker run --privileged --ipc host -v /m:/m @ image " +
           kServe,
       "-e ASCEND_LAUNCH_BLOCKING", "", "graph-mode"},
      {"config",
       "",
       kServe + "--config c.yaml -dcp 4 @",
       "",
       "-tp 4",
       "decode-cp",
       {{"c.yaml", "tensor_parallel_size: 2\n"}}},
      {"config false",
       "",
       kServe + "--config c.yaml",
       "enable-prefix-caching: false",
       "no-enable-prefix-caching: true",
       "flag-value?",
       {{"c.yaml", "port: 80\n@\n"}}},
      {"config null",
       "",
       kServe + "--config c.yaml",
       "null",
       "ascend",
       "flag-value",
       {{"c.yaml", "port: 80\nquantization: @\n"}}},
      {"config map",
       "",
       kServe + "--config c.yaml",
       "",
       "'",
       "flag-value?",
       {{"c.yaml", "port: 80\nhf-overrides: @{\"a\": 1}@\n"}}},
  });
}

TEST(VllmScripts, EachMistakeInsideJsonHasItsOwnPlace) {
  const auto found = checkTogether(
      {{"a.sh",
        kServe +
            "--additional-config '{\n\"enable_kv_nz\": true,\n\"eplb_config\": {\"x\": 1}}'\n"}},
      "engineVersion=0.23");
  ASSERT_EQ(verdictOf(found), "additional-config eplb-config");
  EXPECT_EQ(std::pair(found[0].line, found[0].column), std::pair(2, 17));
  EXPECT_EQ(std::pair(found[1].line, found[1].column), std::pair(3, 17));
}

TEST(VllmScripts, RulesWaitForWhatOnlyARunWouldTell) {
  const Texts files{
      {"a.sh", "tp=$(nproc)\n" + kServe +
                   "--tensor-parallel-size $tp --data-parallel-size 2 --data-parallel-rank $1\n"}};
  const auto waiting = checkTogether(files, "model.id=deepseek-r1");
  expectVerdict(waiting, "");
  EXPECT_TRUE(contains(describe(waiting), "--var tp=VALUE --var 1=VALUE")) << describe(waiting);
  expectVerdict(checkTogether(files, "model.id=deepseek-r1", {{"tp", "5"}, {"1", "2"}}),
                "attention-heads dp-rank");
  // More flags may follow, so tp is not known to be 1.
  expectVerdict(checkTogether({{"a.sh", kServe + "-dcp 4 $MORE\n"}}), "");
}

}  // namespace
}  // namespace moeconf::test::serving
