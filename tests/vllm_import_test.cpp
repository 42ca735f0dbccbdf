// `import` and `diff` of vLLM scripts and --config files.
#include "program.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

class VllmImport : public testing::Test {
 protected:
  /// Imports the files, renders that spec into `again`, and expects no difference. Returns the
  /// spec.
  Node roundTrip(const std::string& files, const std::string& flags = "") {
    const Outcome outcome =
        box.shell(formatted("set -e; rm -rf again; moeconf import {0} {1} >imported.yaml\n"
                            "moeconf render imported.yaml -o again; moeconf diff {0} again; "
                            "moeconf diff {0} imported.yaml",
                            files, flags));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err << box.read("imported.yaml");
    return box.readTree("imported.yaml");
  }

  Sandbox box;
};

TEST_F(VllmImport, RenderedScriptsComeBackByteForByte) {
  box.write("spec.yaml", recipeSpec());
  for (const std::string flags :
       {"",
        "--set decode.launch=internal --set ports.http=9000 --set ports.kv=40000 --set "
        "ports.proxy=8080",
        "--set 'prefill={nodesPerInstance: 2, dp: 1, tp: 16, pp: 2}' --set env.NOTE='a b'",
        "--set 'mixed={}' --hardware A2 --max-seq-len 16k",
        "--set "
        "'decode.options.kv-transfer-config.kv_connector_extra_config.connectors=[{kv_connector: "
        "AscendStoreConnector}]'"}) {
    SCOPED_TRACE(flags);
    ASSERT_EQ(box.shell("rm -rf out; moeconf render spec.yaml -o out " + flags).status, 0);
    roundTrip("out", "--name ds --model deepseek-v3.1 --quantization w8a8");
    const Outcome outcome = box.shell("diff -r -x '.*' out again");
    EXPECT_EQ(outcome.status, 0) << outcome.out;
  }
}

TEST_F(VllmImport, DiffNamesWhatChanged) {
  box.write("spec.yaml", recipeSpec());
  const Outcome outcome = box.shell(
      "moeconf render spec.yaml -o a; moeconf render spec.yaml -o b --set decode.maxBatchSize=20 "
      "--set "
      "prefill.options.seed=1\nmoeconf diff a b --format json");
  EXPECT_EQ(outcome.status, 3);
  Strings paths;
  const Node report = parse(outcome.out);
  for (const Node& change : report["changes"]) {
    paths.push_back(change["path"].text());
  }
  EXPECT_EQ(paths, (Strings{"prefill.options.seed", "decode.maxBatchSize"}));
}

TEST_F(VllmImport, AnEditOnAnyHostIsADifferenceAndComesBack) {
  box.write("spec.yaml", recipeSpec());
  ASSERT_EQ(box.run("render spec.yaml -o a").status, 0);
  for (const std::string edit :
       {"sed -i -E 's/--max-model-len [0-9]+/--max-model-len 4096/' start.sh",
        "echo NOTE=1 >>env"}) {
    for (const std::string host : {"2", "$"}) {
      SCOPED_TRACE(edit + host);
      const Outcome outcome = box.shell(formatted(
          "rm -rf z; cp -rp a z; (cd z/hosts/$(ls z/hosts | sed -n '{}p') && {}); moeconf diff a z",
          host, edit));
      EXPECT_EQ(outcome.status, 3) << outcome.err;
      roundTrip("z", "--name ds --model deepseek-v3.1 --quantization w8a8");
    }
  }
}

TEST_F(VllmImport, AProxyThatRoutesElsewhereIsNoticedAndComesBack) {
  box.write("spec.yaml", recipeSpec());
  const Outcome outcome = box.shell(
      "moeconf render spec.yaml -o a; cp -rp a z\n"
      "sed -i -E 's/--decoder-hosts [0-9.]+/--decoder-hosts 192.0.2.99/' z/proxy.sh; moeconf diff "
      "a z");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_TRUE(
      contains(box.run("check z").out + box.run("check z").err, "the proxy lists 192.0.2.99"));

  roundTrip("z", "--name ds --model deepseek-v3.1 --quantization w8a8");
  EXPECT_EQ(box.read("again/proxy.sh"), box.read("z/proxy.sh"));
}

TEST_F(VllmImport, HandWrittenScriptsOfTwoNodes) {
  const std::string script = R"(ip=10.0.0.@
export HCCL_IF_IP=$ip GLOO_SOCKET_IFNAME=bond0 TP_SOCKET_IFNAME=bond0 HCCL_SOCKET_IFNAME=bond0
export HCCL_BUFFSIZE=512
vllm serve /weights/qwen --served-model-name qwen --host $ip --port 8004 \
  --data-parallel-size 2 --data-parallel-size-local 1 --data-parallel-address 10.0.0.1 \
  --data-parallel-rpc-port 13389 --tensor-parallel-size 8 --enable-expert-parallel --max-model-len 32K \
  --kv-transfer-config '{"kv_connector": "AscendStoreConnector", "kv_role": "kv_both"}')";
  box.write("mine/a.sh", replaced(script, "@", "1") + "\n");
  box.write("mine/b.sh", replaced(script, "@", "2") + " --headless --data-parallel-start-rank 1\n");
  const Node spec = roundTrip("mine");
  EXPECT_EQ(spec["maxSeqLen"].integer(), 32768);
  EXPECT_EQ(spec["hosts"].size(), 2U);
  const std::string second = box.read("again/hosts/10.0.0.2/start.sh");
  EXPECT_TRUE(contains(second, "--host 10.0.0.2") && contains(second, "AscendStoreConnector"))
      << second;
  EXPECT_FALSE(contains(second, "--max-num-seqs")) << second;
}

TEST_F(VllmImport, AConfigFileAlone) {
  box.write("serve.yaml",
            "model: /weights/qwen\nserved-model-name: qwen\ntensor_parallel_size: "
            "4\nmax-model-len: 8192\n"
            "port: 9000\nno-enable-prefix-caching: true\nadditional-config: "
            "'{\"enable_cpu_binding\": true}'\n");
  box.write("hosts.txt", "10.0.0.1\n");
  const Node spec = roundTrip("serve.yaml", "--hardware A2 --hosts hosts.txt");
  EXPECT_EQ(spec.at("/mixed/tp").integer(), 4);
  EXPECT_EQ(spec.at("/ports/http").integer(), 9000);
  EXPECT_TRUE(spec.at("/mixed/options/additional-config/enable_cpu_binding").isTrue());
}

TEST_F(VllmImport, AnUnknownConnectorIsNotReplacedByOurs) {
  const std::string script =
      R"(vllm serve /m -tp 8 --max-model-len 4096 --kv-transfer-config '{"kv_connector": "LLMDataDistCMgrConnector", "kv_role": "kv_@"}')";
  box.write("p.sh", replaced(script, "@", "producer"));
  box.write("d.sh", replaced(script, "@", "consumer"));
  const Outcome outcome = box.run("import p.sh d.sh --hardware A2");
  EXPECT_EQ(outcome.status, 1) << outcome.out;
  EXPECT_TRUE(contains(outcome.err, "LLMDataDistCMgrConnector")) << outcome.err;
}

}  // namespace
}  // namespace moeconf::test::serving
