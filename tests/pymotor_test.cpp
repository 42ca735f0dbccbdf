#include "catalog/hardware_catalog.hpp"
#include "program.hpp"
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

const std::string kMotorSpec = R"(name: ds
engine: pymotor
hardware: A3
maxSeqLen: 64k
nodes: 4
image: motor-vllm:1
model: {id: deepseek-v3.1, quantization: w8a8, path: /weights/ds}
)";
const std::string kRouterPointer = "/motor_coordinator_config/scheduler_config/deploy_mode";

// Writing the files.

TEST(PyMotor, WritesTheRolesSizesAndTheJob) {
  const Built built = build(kMotorSpec);
  expectVerdict(built.diagnostics, "");

  const Node expected = parse(R"(
p_instances_num: 2
single_p_instance_pod_num: 1
p_pod_npu_num: 16
d_instances_num: 1
single_d_instance_pod_num: 2
d_pod_npu_num: 16
image_name: 'motor-vllm:1'
job_id: ds
hardware_type: 800I_A3
weight_mount_path: /weights
)");
  EXPECT_TRUE(equal(built.tree("user_config.json")["motor_deploy_config"], expected));
}

TEST(PyMotor, WritesTheVllmSettingsAsKeys) {
  const Built built = build(kMotorSpec);
  const Node& config = built.tree("user_config.json");

  const Node& decode = config.at("/motor_engine_decode_config/engine_config");
  EXPECT_EQ(decode["data_parallel_size"].integer(), 32);
  EXPECT_EQ(decode["max_model_len"].integer(), 65536);

  // PyMotor drops a key that is false.
  EXPECT_TRUE(decode["no_enable_prefix_caching"].isTrue());
}

// The deploy script would export JSON's false as False.
TEST(PyMotor, WritesVariablesAsText) {
  const Built built = build(kMotorSpec);

  const Node& variables = built.tree("env.json")["motor_engine_decode_env"];
  EXPECT_TRUE(equal(variables["OMP_PROC_BIND"], Node("false")));
  EXPECT_TRUE(equal(variables["OMP_NUM_THREADS"], Node("10")));
}

std::string routerWith(std::string_view settings) {
  return build(kMotorSpec, settings).tree("user_config.json").at(kRouterPointer).text();
}

TEST(PyMotor, PairsTheRouterWithTheConnector) {
  EXPECT_EQ(routerWith(""), "cpcd_separate");
  EXPECT_EQ(routerWith("kvConnector=MooncakeHybridConnector"), "cpcd_separate");
  EXPECT_EQ(routerWith("kvConnector=MooncakeLayerwiseConnector"), "pd_separate");
  EXPECT_EQ(routerWith("mixed={} maxSeqLen=16k"), "single_node");
}

TEST(PyMotor, FindsThatAPatchRemovesTheRouter) {
  const std::string patch = "patch: {user_config.json: {" + kRouterPointer + ": null}}";
  expectVerdict(build(kMotorSpec + patch).diagnostics, "kv-connector");
}

TEST(PyMotor, RefusesWhatItCannotExpress) {
  for (const std::string_view settings :
       {"decode.launch=internal", "ports.proxy=8080", "ports.http=8080"}) {
    SCOPED_TRACE(settings);
    expectVerdict(build(kMotorSpec, settings).diagnostics, "unsupported-value");
  }

  expectVerdict(build(kMotorSpec, "nodes=19 prefill.instances=17").diagnostics, "instance-limits");
}

TEST(PyMotor, OnlyContextParallelismSpansPods) {
  const std::string twoPods = "prefill.nodesPerInstance=2 prefill.dp=1 prefill.tp=16 ";

  const Built withCp = build(kMotorSpec, twoPods + "prefill.cp=2");
  expectVerdict(withCp.diagnostics, "");
  const Node& config = withCp.tree("user_config.json");
  EXPECT_EQ(config.at("/motor_engine_prefill_config/engine_config/nnodes").integer(), 2);

  const Built withPp = build(kMotorSpec, twoPods + "prefill.pp=2");
  expectVerdict(withPp.diagnostics, "dp-rank");
}

// Checking a user's files. The deploy script accepts all of these mistakes.

class PyMotorCheck : public testing::Test {
 protected:
  /// Checks the files of `kMotorSpec`, after one edit to the text of user_config.json.
  void expectAfterEdit(std::string_view from, std::string_view to, std::string_view verdict) const {
    SCOPED_TRACE(to);
    const Files& files = built_.compiled.value().files;
    const std::string config = textOf(files.at(0));
    ASSERT_TRUE(contains(config, from));

    const Texts edited{{"user_config.json", replaced(config, from, to)},
                       {"env.json", textOf(files.at(1))}};
    expectVerdict(checkTogether(edited), verdict);
  }

  void expectAfterChange(std::string_view key, Int from, Int to, std::string_view verdict) const {
    expectAfterEdit(formatted("\"{}\": {}", key, from), formatted("\"{}\": {}", key, to), verdict);
  }

 private:
  Built built_ = build(kMotorSpec);
};

TEST_F(PyMotorCheck, AcceptsTheWrittenFiles) {
  expectAfterEdit("v2.0", "v2.0", "");
}

TEST_F(PyMotorCheck, FindsDegreesThatDoNotFitThePods) {
  expectAfterChange("tensor_parallel_size", 8, 7, "attention-product");
  expectAfterChange("single_d_instance_pod_num", 2, 1, "attention-product");
}

TEST_F(PyMotorCheck, WarnsOfIdleDevices) {
  expectAfterChange("tensor_parallel_size", 8, 4, "attention-product?");
}

TEST_F(PyMotorCheck, FindsAPodLargerThanAnyNode) {
  expectAfterChange("p_pod_npu_num", 16, mostDevicesPerNode() + 1, "key-range");
}

TEST_F(PyMotorCheck, FindsTheWrongRouter) {
  expectAfterEdit("cpcd_separate", "pd_separate", "kv-connector");
}

TEST_F(PyMotorCheck, WarnsOfWeightsOutsideTheMount) {
  expectAfterEdit(R"("model": "/weights)", R"("model": "/data)", "weight-mount?");
}

// The vendor's samples.

class PyMotorSamples : public WithData {
 protected:
  /// The files in the folder `in` have no errors, and rendering their imported spec changes
  /// nothing.
  void expectRoundTrip(const std::string& warnings) {
    const auto diagnostics = box.check("in");
    EXPECT_EQ(join(rulesOf(diagnostics), " "), "");
    EXPECT_EQ(join(rulesOf(diagnostics, Severity::Warning), " "), warnings);

    const Outcome outcome = box.shell(R"(set -e
moeconf import in >spec.yaml
moeconf render spec.yaml -o out
moeconf diff in out
moeconf diff in spec.yaml)");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(equal(box.readTree("out/user_config.json")["motor_deploy_config"],
                      box.readTree("in/user_config.json")["motor_deploy_config"]));
  }

  Sandbox box;
};

TEST_F(PyMotorSamples, PrefillAndDecode) {
  box.write("in/user_config.json", readFile(dataPath("pymotor/deepseek-v3_1.user_config.json")));
  box.write("in/env.json", readFile(dataPath("pymotor/deepseek-v3_1.env.json")));
  expectRoundTrip(
      "env-value ignored-option ignored-option scheduler-role reserved-port weight-mount "
      "ignored-option");

  const Outcome outcome = box.shell(R"(
moeconf render spec.yaml -o more --set nodes=5 --set prefill.instances=3
moeconf diff in more --format json)");
  EXPECT_EQ(outcome.status, 3) << outcome.err;
  EXPECT_EQ(parse(outcome.out)["action"].text(), "scale") << outcome.out;
}

TEST_F(PyMotorSamples, MixedWithAnIdleDevice) {
  // The sample's image is an empty string, for the user to fill in.
  const std::string sample = readFile(dataPath("pymotor/pd_hybrid.user_config.json"));
  box.write("in/user_config.json", replaced(sample, R"("")", R"("motor-vllm:1")"));
  expectRoundTrip("attention-product");
}

}  // namespace
}  // namespace moeconf::test::serving
