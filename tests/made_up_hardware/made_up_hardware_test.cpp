// A new kind of hardware needs data and no code. This program has the usual library, with the files
// of the `configs` folder beside this file added to the built-in ones.
#include "catalog/hardware_catalog.hpp"
#include "moeconf/moeconf.hpp"
#include "support.hpp"

namespace moeconf::test {
namespace {

/// What the test's data says about one kind.
struct MadeUpHardware {
  std::string name;
  Int devicesPerNode = 0;
  std::string hardwareType;
  std::string imageTag;
  std::string acceleratorLabel;
  /// These two come from its layer of MindIE's defaults.
  Int decodeBufferMiB = 0;
  std::string mixedVariable;
  /// These two come from its preset.
  Int presetPrefillNodes = 0;
  Int presetDecodeNodes = 0;
};

const MadeUpHardware kX4{.name = "X4",
                         .devicesPerNode = 4,
                         .hardwareType = "QUAD_X4",
                         .imageTag = "quad-x4",
                         .acceleratorLabel = "module-quad-4",
                         .decodeBufferMiB = 4444,
                         .mixedVariable = "QUAD_MODE=mixed",
                         .presetPrefillNodes = 4,
                         .presetDecodeNodes = 8};

const MadeUpHardware kX32{.name = "X32",
                          .devicesPerNode = 32,
                          .hardwareType = "WIDE_X32",
                          .imageTag = "wide-x32",
                          .acceleratorLabel = "module-wide-32",
                          .decodeBufferMiB = 3232,
                          .mixedVariable = "WIDE_MODE=mixed",
                          .presetPrefillNodes = 1,
                          .presetDecodeNodes = 2};

/// GoogleTest puts this into the name of each test.
std::ostream& operator<<(std::ostream& stream, const MadeUpHardware& hardware) {
  return stream << hardware.name;
}

/// The size of each instance in a spec that gives its own layout. It spans nodes on both kinds.
constexpr Int kInstanceDevices = 64;
constexpr Int kTp = 4;

std::optional<std::string> findRenderedText(const Rendered& rendered, const std::string& path) {
  const auto file = std::ranges::find(rendered.files, normalPath(path), &RenderedFile::path);
  if (file == rendered.files.end()) {
    return std::nullopt;
  }
  return file->text;
}

std::string textOf(const Rendered& rendered, const std::string& path) {
  const auto text = findRenderedText(rendered, path);
  EXPECT_TRUE(text) << path << " was not rendered";
  return text.value_or("");
}

/// Returns the number that follows a flag in a script.
std::optional<Int> flagValue(const std::string& script, std::string_view flag) {
  const auto words = split(script, " \n");
  const auto found = std::ranges::find(words, flag);
  if (found == words.end() || found + 1 == words.end()) {
    return std::nullopt;
  }
  return parseInteger(*(found + 1));
}

testing::AssertionResult isClean(const Report& report) {
  if (report.ok && rulesOf(report.diagnostics, Severity::Warning).empty()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << describe(report.diagnostics);
}

Report checkRendered(const Rendered& rendered) {
  Strings paths;
  for (const RenderedFile& file : rendered.files) {
    // A host's env file is read through the script that loads it.
    if (baseName(file.path) != "env") {
      paths.push_back(file.path);
    }
  }
  return check(paths, [&](const std::string& path) { return findRenderedText(rendered, path); });
}

class OnMadeUpHardware : public testing::TestWithParam<MadeUpHardware> {
 protected:
  static const MadeUpHardware& hardware() { return GetParam(); }
  static Int instanceNodes() { return kInstanceDevices / hardware().devicesPerNode; }

  /// The keys that all specs share. No spec gives the devices of a node.
  static std::string baseSpec(std::string_view engine) {
    return formatted(
        "engine: {}\n"
        "hardware: {}\n"
        "maxSeqLen: 16k\n"
        "tls: false\n"
        "model: {{id: deepseek-r1, quantization: w8a8, path: /data/weights}}\n",
        engine, hardware().name);
  }

  static std::string role(std::string_view name) {
    return formatted("{}: {{instances: 1, nodesPerInstance: {}, tp: {}}}\n", name, instanceNodes(),
                     kTp);
  }

  /// The range of ports that the KV connector picks from grows with the devices of a node. This
  /// port is above it on both kinds.
  static std::string splitRoles() {
    return role("prefill") + role("decode") + "ports: {kv: 52000}\n";
  }

  static std::string job() {
    return formatted("name: made-up\nimage: engine:3.0.0-{}\n", hardware().imageTag);
  }

  /// Hosts n0, n1 and so on, with an address for each device.
  static std::string hosts(Int count) {
    std::string text = "nic: eth0\nhosts:\n";
    for (Int host = 0; host < count; ++host) {
      Strings deviceIps;
      for (Int device = 0; device < hardware().devicesPerNode; ++device) {
        deviceIps.push_back(formatted("198.18.{}.{}", host, device + 1));
      }
      text += formatted("  - {{name: n{}, address: 192.0.2.{}, deviceIps: [{}]}}\n", host, host + 1,
                        join(deviceIps, ", "));
    }
    return text;
  }

  static std::string vllmMixedSpec() {
    return baseSpec("vllm") + role("mixed") + hosts(instanceNodes());
  }

  static std::string mindieSplitSpec() {
    const Int nodes = hardware().presetPrefillNodes + hardware().presetDecodeNodes;
    return baseSpec("mindie") + job() + formatted("nodes: {}\n", nodes);
  }
};

INSTANTIATE_TEST_SUITE_P(Data, OnMadeUpHardware, testing::Values(kX4, kX32));

TEST_P(OnMadeUpHardware, VllmMixedRenders) {
  const Rendered rendered = render({.text = vllmMixedSpec()});
  ASSERT_TRUE(isClean(rendered));

  const Int ranksPerNode = hardware().devicesPerNode / kTp;
  const std::string script = textOf(rendered, "hosts/n1/start.sh");
  EXPECT_EQ(flagValue(script, "--data-parallel-size"), kInstanceDevices / kTp);
  EXPECT_EQ(flagValue(script, "--data-parallel-size-local"), ranksPerNode);
  EXPECT_EQ(flagValue(script, "--data-parallel-start-rank"), ranksPerNode);

  EXPECT_TRUE(isClean(checkRendered(rendered)));
}

TEST_P(OnMadeUpHardware, VllmSplitRenders) {
  const Rendered rendered =
      render({.text = baseSpec("vllm") + splitRoles() + hosts(2 * instanceNodes())});
  ASSERT_TRUE(isClean(rendered));

  // The last server of a host takes its last four devices, and no server takes a device beyond.
  const Int last = hardware().devicesPerNode - 1;
  const std::string lastDevices = join(asText({last - 3, last - 2, last - 1, last}), ",");
  const std::string script = textOf(rendered, formatted("hosts/n{}/start.sh", instanceNodes()));
  EXPECT_TRUE(contains(script, formatted("VISIBLE_DEVICES='{}'", lastDevices))) << script;
  EXPECT_FALSE(contains(script, formatted("VISIBLE_DEVICES='{},", last + 1))) << script;

  EXPECT_TRUE(isClean(checkRendered(rendered)));
}

TEST_P(OnMadeUpHardware, PyMotorRenders) {
  const Rendered rendered = render({.text = baseSpec("pymotor") + job() + splitRoles()});
  ASSERT_TRUE(isClean(rendered));

  const Node deploy = parse(textOf(rendered, "user_config.json"))["motor_deploy_config"];
  EXPECT_EQ(deploy["hardware_type"].text(), hardware().hardwareType);
  EXPECT_EQ(deploy["p_pod_npu_num"].integer(), hardware().devicesPerNode);
  EXPECT_EQ(deploy["d_pod_npu_num"].integer(), hardware().devicesPerNode);

  EXPECT_TRUE(isClean(checkRendered(rendered)));
}

TEST_P(OnMadeUpHardware, MindieSplitRendersFromItsPreset) {
  const Rendered rendered = render({.text = mindieSplitSpec()});
  ASSERT_TRUE(isClean(rendered));

  const Node config = parse(textOf(rendered, "user_config.json"));
  const Node& deploy = config["deploy_config"];
  EXPECT_EQ(deploy["hardware_type"].text(), hardware().hardwareType);
  EXPECT_EQ(deploy["p_pod_npu_num"].integer(), hardware().devicesPerNode);
  EXPECT_EQ(deploy["single_p_instance_pod_num"].integer(), hardware().presetPrefillNodes);
  EXPECT_EQ(deploy["single_d_instance_pod_num"].integer(), hardware().presetDecodeNodes);

  // No other preset has this length.
  const Node& decode = config.at("/mindie_server_decode_config/BackendConfig/ModelDeployConfig");
  EXPECT_EQ(decode["maxSeqLen"].integer(), 17000);

  const Node env = parse(textOf(rendered, "mindie_env.json"));
  EXPECT_EQ(env.at("/mindie_server_decode_env/HCCL_BUFFSIZE").integer(),
            hardware().decodeBufferMiB);

  EXPECT_TRUE(isClean(checkRendered(rendered)));
}

TEST_P(OnMadeUpHardware, MindieMixedRenders) {
  const Rendered rendered =
      render({.text = baseSpec("mindie") + role("mixed") + hosts(instanceNodes())});
  ASSERT_TRUE(isClean(rendered));

  const Node config = parse(textOf(rendered, "config.json"));
  EXPECT_EQ(config.at("/BackendConfig/ModelDeployConfig/ModelConfig/0/worldSize").integer(),
            hardware().devicesPerNode);

  const Node rankTable = parse(textOf(rendered, "ranktable.json"));
  EXPECT_EQ(std::ssize(rankTable.at("/server_list/0/device")), hardware().devicesPerNode);
  EXPECT_TRUE(contains(textOf(rendered, "hosts/n0/env"), hardware().mixedVariable));

  EXPECT_TRUE(isClean(checkRendered(rendered)));
}

TEST_P(OnMadeUpHardware, ARoleMayUseAllDevicesOfANodeButNoMore) {
  const auto withDevices = [](Int devices) {
    return resolve(
        {.text = vllmMixedSpec(), .settings = {formatted("mixed.devicesPerNode={}", devices)}});
  };

  EXPECT_TRUE(isClean(withDevices(hardware().devicesPerNode)));
  EXPECT_FALSE(withDevices(2 * hardware().devicesPerNode).ok);
}

TEST_P(OnMadeUpHardware, ItsImageOnOtherHardwareIsNoticed) {
  const Rendered rendered =
      render({.text = mindieSplitSpec(), .settings = {"hardware=A3", "nodes=16"}});
  EXPECT_EQ(rulesOf(rendered.diagnostics, Severity::Warning), Strings{"image-version"})
      << describe(rendered.diagnostics);
}

TEST_P(OnMadeUpHardware, AKubernetesNodeIsKnownByItsLabel) {
  const std::string node = replaced(R"({"apiVersion": "v1",
    "metadata": {"name": "n0", "labels": {"accelerator-type": "LABEL"}},
    "status": {"allocatable": {"huawei.com/Ascend910": "32"},
               "addresses": [{"type": "InternalIP", "address": "192.0.2.1"}],
               "conditions": [{"type": "Ready", "status": "True"}]}})",
                                    "LABEL", hardware().acceleratorLabel);

  // The spec is for other hardware, so the error tells which kind the node was taken for.
  const Resolved resolved = resolve({
      .text = baseSpec("vllm") + "mixed: {nodesPerInstance: 1, tp: 4}\nhosts: nodes.json\n",
      .settings = {"hardware=A3"},
      .readFile = [&](const std::string& /*path*/) { return std::optional(node); },
  });
  const std::string findings = describe(resolved.diagnostics);
  EXPECT_TRUE(contains(findings, formatted("host n0 is {}, but", hardware().name))) << findings;
}

TEST(MadeUpHardwareFacts, Fp8IsAcceptedOnlyWhereTheDataSaysSo) {
  const std::string spec = R"(
engine: vllm
maxSeqLen: 16k
model: {id: qwen3-235b-a22b, quantization: fp8, path: /data/weights}
mixed: {nodesPerInstance: 1, tp: 4}
hosts: [192.0.2.1]
nic: eth0
)";
  const auto renderOn = [&](const std::string& hardware) {
    return render({.text = spec, .settings = {"hardware=" + hardware}});
  };

  EXPECT_TRUE(isClean(renderOn("X4")));
  EXPECT_EQ(rulesOf(renderOn("X32").diagnostics), Strings{"fp8-weights"});
}

TEST(MadeUpHardwareFacts, TheCatalogGivesItsDeviceFiles) {
  const Hardware* hardware = findHardware("quad");
  ASSERT_NE(hardware, nullptr);
  EXPECT_EQ(hardware->name, "X4");
  EXPECT_EQ(hardware->deviceFilePrefix, "/dev/quad");
  EXPECT_EQ(hardware->driverFiles, Strings{"/dev/quad_manager"});
}

}  // namespace
}  // namespace moeconf::test
