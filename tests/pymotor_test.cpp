#include "program.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

const std::string kMotorSpec =
    "name: ds\nengine: pymotor\nhardware: A3\nmaxSeqLen: 64k\nnodes: 4\nimage: motor-vllm:1\n"
    "model: {id: deepseek-v3.1, quantization: w8a8, path: /weights/ds}\n";
const std::string kRouter = "/motor_coordinator_config/scheduler_config/deploy_mode";

TEST(PyMotor, WritesTheVllmSettingsAsKeys) {
  const Built built = build(kMotorSpec);
  expectVerdict(built.diagnostics, "");
  const Node& config = built.tree("user_config.json");
  EXPECT_TRUE(equal(config["motor_deploy_config"],
                    parse("{p_instances_num: 2, single_p_instance_pod_num: 1, p_pod_npu_num: 16, "
                          "d_instances_num: 1, "
                          "single_d_instance_pod_num: 2, d_pod_npu_num: 16, image_name: "
                          "'motor-vllm:1', job_id: ds, "
                          "hardware_type: 800I_A3, weight_mount_path: /weights}")));
  const Node& decode = config.at("/motor_engine_decode_config/engine_config");
  EXPECT_EQ(decode["data_parallel_size"].integer(), 32);
  EXPECT_EQ(decode["max_model_len"].integer(), 65536);
  // PyMotor drops what is false, and would export JSON's false as False.
  EXPECT_TRUE(decode["no_enable_prefix_caching"].isTrue());
  EXPECT_TRUE(
      equal(built.tree("env.json").at("/motor_engine_decode_env/OMP_PROC_BIND"), Node("false")));
}

TEST(PyMotor, PairsTheRouterWithTheConnector) {
  for (const auto& [settings, router] :
       {std::pair("", "cpcd_separate"),
        std::pair("kvConnector=MooncakeHybridConnector", "cpcd_separate"),
        std::pair("kvConnector=MooncakeLayerwiseConnector", "pd_separate"),
        std::pair("mixed={} maxSeqLen=16k", "single_node")}) {
    const Built built = build(kMotorSpec, settings);
    EXPECT_EQ(built.tree("user_config.json").at(kRouter).text(), router);
  }
  expectVerdict(
      build(kMotorSpec + "patch: {user_config.json: {" + kRouter + ": null}}").diagnostics,
      "kv-connector");
}

TEST(PyMotor, RefusesWhatItCannotExpress) {
  for (const std::string_view settings :
       {"decode.launch=internal", "ports.proxy=8080", "ports.http=8080"}) {
    expectVerdict(build(kMotorSpec, settings).diagnostics, "unsupported-value");
  }
  expectVerdict(build(kMotorSpec, "nodes=19 prefill.instances=17").diagnostics, "instance-limits");
}

TEST(PyMotor, OnlyContextParallelismSpansPods) {
  const std::string wide = "prefill.nodesPerInstance=2 prefill.dp=1 prefill.tp=16 ";
  const Built built = build(kMotorSpec, wide + "prefill.cp=2");
  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(built.tree("user_config.json")
                .at("/motor_engine_prefill_config/engine_config/nnodes")
                .integer(),
            2);
  expectVerdict(build(kMotorSpec, wide + "prefill.pp=2").diagnostics, "dp-rank");
}

TEST(PyMotor, CheckFindsWhatTheDeployScriptLetsPass) {
  const Built built = build(kMotorSpec);
  const std::string config = textOf(built.compiled.value().files.at(0));
  struct Case {
    std::string from;
    std::string to;
    std::string verdict;
  };
  for (const Case& each : std::vector<Case>{
           {"v2.0", "v2.0", ""},
           {"\"tensor_parallel_size\": 8", "\"tensor_parallel_size\": 7", "attention-product"},
           {"\"single_d_instance_pod_num\": 2", "\"single_d_instance_pod_num\": 1",
            "attention-product"},
           {"\"p_pod_npu_num\": 16", "\"p_pod_npu_num\": 99", "key-range"},
           {"\"tensor_parallel_size\": 8", "\"tensor_parallel_size\": 4", "attention-product?"},
           {"cpcd_separate", "pd_separate", "kv-connector"},
           {"\"model\": \"/weights", "\"model\": \"/data", "weight-mount?"}}) {
    SCOPED_TRACE(each.to);
    ASSERT_TRUE(contains(config, each.from));
    expectVerdict(checkTogether({{"user_config.json", replaced(config, each.from, each.to)},
                                 {"env.json", textOf(built.compiled->files.at(1))}}),
                  each.verdict);
  }
}

class PyMotorSamples : public WithData {
 protected:
  void expectRoundTrip(const std::string& warnings) {
    EXPECT_EQ(join(rulesOf(box.check("in")), " "), "");
    EXPECT_EQ(join(rulesOf(box.check("in"), Severity::Warning), " "), warnings);
    const Outcome outcome = box.shell(
        "set -e; moeconf import in >spec.yaml; moeconf render spec.yaml -o out\nmoeconf diff in "
        "out; moeconf "
        "diff in spec.yaml");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(equal(box.readTree("out/user_config.json")["motor_deploy_config"],
                      box.readTree("in/user_config.json")["motor_deploy_config"]));
  }

  Sandbox box;
};

TEST_F(PyMotorSamples, PrefillAndDecode) {
  box.write("in/user_config.json", readFile(dataPath("pymotor/deepseek-v3_1.user_config.json")));
  box.write("in/env.json", readFile(dataPath("pymotor/deepseek-v3_1.env.json")));
  expectRoundTrip("env-value scheduler-role reserved-port weight-mount reserved-port");
  const Outcome outcome = box.shell(
      "moeconf render spec.yaml -o more --set nodes=5 --set prefill.instances=3\nmoeconf diff in "
      "more "
      "--format json");
  EXPECT_EQ(outcome.status, 3) << outcome.err;
  EXPECT_EQ(parse(outcome.out)["action"].text(), "scale") << outcome.out;
}

TEST_F(PyMotorSamples, MixedWithAnIdleDevice) {
  // The sample leaves its image to be filled in.
  box.write("in/user_config.json",
            replaced(readFile(dataPath("pymotor/pd_hybrid.user_config.json")), "\"\"",
                     "\"motor-vllm:1\""));
  expectRoundTrip("attention-product");
}

}  // namespace
}  // namespace moeconf::test::serving
