// The plan that a runtime yields, the reading back of printed scripts, and the rules that all
// engines share.
#include "vllm_support.hpp"

namespace moeconf::test::serving {
namespace {

/// One instance over two nodes of eight devices.
std::string twoNodeSpec(std::string_view engine) {
  return formatted(
      "name: q\nengine: {}\nhardware: A2\nmaxSeqLen: 8k\nimage: engine:latest\ntls: false\n"
      "model: {{id: qwen3-30b-a3b, quantization: bf16, path: /w/m}}\n"
      "mixed: {{dp: 4, tp: 4}}\nnic: eth0\nhosts:\n"
      "  - {{address: 10.0.0.1, deviceIps: "
      "'10.1.0.1,10.1.0.2,10.1.0.3,10.1.0.4,10.1.0.5,10.1.0.6,10.1.0.7,10.1.0.8'}}\n"
      "  - {{address: 10.0.0.2, deviceIps: "
      "'10.2.0.1,10.2.0.2,10.2.0.3,10.2.0.4,10.2.0.5,10.2.0.6,10.2.0.7,10.2.0.8'}}\n",
      engine);
}

LaunchPlan planOf(const std::string& spec, std::string_view settings = {}) {
  const Built built = build(spec, settings);
  EXPECT_EQ(rulesOf(built.diagnostics), Strings{}) << describe(built.diagnostics);
  return built.compiled.value().plan;
}

const PlannedValue& plannedValue(const NamedValues& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValue::name);
  if (found == values.end()) {
    throw std::out_of_range(std::string(name) + " is not planned");
  }
  return found->value;
}

TEST(LaunchPlan, LeavesTheLeaderAndTheRankSymbolic) {
  const LaunchPlan plan = planOf(recipeSpec());
  const InstancePlan& decode = plan.role(RoleKind::Decode).instances.at(0);
  const ProcessPlan& third = decode.nodes.value().follower.processes.at(2);

  EXPECT_EQ(std::get<Symbol>(plannedValue(decode.variables, "HCCL_IF_IP")), Symbol::OwnAddress);
  EXPECT_EQ(std::get<Symbol>(plannedValue(third.arguments, "data-parallel-address")),
            Symbol::LeaderAddress);

  const auto rank = std::get<ByRank>(plannedValue(third.arguments, "data-parallel-rank"));
  EXPECT_EQ(rank.at(0), 2);
  EXPECT_EQ(rank.at(1), 18);
}

TEST(LaunchPlan, GivesEachProcessItsDevicesAndHealthCheck) {
  const LaunchPlan plan = planOf(recipeSpec());
  const NodePlan& node = plan.role(RoleKind::Prefill).instances.at(1).nodes.value().leader;

  ASSERT_EQ(node.processes.size(), 2U);
  EXPECT_EQ(node.processes[1].devices, (std::vector<Int>{8, 9, 10, 11, 12, 13, 14, 15}));
  EXPECT_EQ(node.processes[1].health.value().port, 7101);
  EXPECT_EQ(node.processes[1].health.value().path, "/health");
}

TEST(LaunchPlan, TakesTheDevicesFromTheUsersOwnList) {
  const std::string spec =
      replaced(twoNodeSpec("vllm"), "{dp: 4, tp: 4}", "{dp: 1, tp: 2, instances: 2}") +
      "env: {ASCEND_RT_VISIBLE_DEVICES: '4,6'}\n";

  const LaunchPlan plan = planOf(spec);

  const NodePlan& node = plan.roles.at(0).instances.at(0).nodes.value().leader;
  EXPECT_EQ(node.processes.at(0).devices, (std::vector<Int>{4, 6}));
}

TEST(LaunchPlan, MovesTheTransferPortsWithTheRank) {
  const LaunchPlan plan = planOf(recipeSpec());
  const NodePlan& node = plan.role(RoleKind::Decode).instances.at(0).nodes.value().follower;

  const auto transfer = std::ranges::find(node.ports, PortKind::Kv, &PortRange::kind);
  ASSERT_NE(transfer, node.ports.end());
  EXPECT_EQ(transfer->start.at(1), 36116);
  EXPECT_EQ(transfer->count, 16);
}

TEST(LaunchPlan, ChecksTheHealthOfTheLeaderOnly) {
  for (const auto& [engine, port] : {std::pair("vllm", 8000), std::pair("mindie", 1026)}) {
    const InstanceNodes nodes =
        planOf(twoNodeSpec(engine)).roles.at(0).instances.at(0).nodes.value();

    EXPECT_EQ(nodes.leader.processes.at(0).health.value().port, port) << engine;
    EXPECT_FALSE(nodes.follower.processes.at(0).health) << engine;
    EXPECT_EQ(nodes.follower.processes.at(0).devices.size(), 8U) << engine;
  }
}

TEST(LaunchPlan, MountsTheWeightsTheLogsAndTheSpecsOwnFolders) {
  const LaunchPlan plan = planOf(recipeSpec() + "logPath: /logs\nmounts: {/host/maps: /maps}\n");

  Strings mounts;
  for (const Mount& mount : plan.mounts) {
    mounts.push_back(mount.hostPath + ":" + mount.containerPath);
  }
  EXPECT_EQ(mounts, (Strings{"/weights:/weights", "/logs:/logs", "/host/maps:/maps"}));
}

TEST(LaunchPlan, HasNoNodesWhereTheLauncherPlacesTheRanks) {
  const LaunchPlan plan = planOf(recipeSpec(), "engine=pymotor image=motor:1");
  const RolePlan& prefill = plan.role(RoleKind::Prefill);

  ASSERT_EQ(prefill.instances.size(), 1U);
  EXPECT_FALSE(prefill.instances[0].nodes);
  EXPECT_FALSE(plan.proxy);
  EXPECT_EQ(prefill.arguments["tensor-parallel-size"].integer(), 8);
}

TEST(ReadingBack, SeesAFlagThatAPatchRepeatsInAnotherSpelling) {
  for (const std::string_view flag : {"tensor_parallel_size", "tensor-parallel-size"}) {
    const std::string spec =
        twoNodeSpec("vllm") + formatted("patch:\n  start.sh: {{/flags/{}: 2}}\n", flag);

    const Built built = build(spec);

    ASSERT_TRUE(holds(rulesOf(built.diagnostics), "attention-product"))
        << describe(built.diagnostics);
    const auto finding =
        std::ranges::find(built.diagnostics, "attention-product", &Diagnostic::rule);
    EXPECT_EQ(finding->file, "spec.yaml");
    EXPECT_EQ(finding->line, std::ranges::count(spec, '\n'));
  }
}

TEST(ReadingBack, ParsesJsonThatAPatchGivesAsText) {
  const Built built =
      build(twoNodeSpec("vllm") + "patch: {start.sh: {/flags/additional-config: '{\"a\": '}}\n");

  expectVerdict(built.diagnostics, "flag-value");
}

TEST(ReadingBack, KeepsTheValueOfAFlagThatSoundsLikeASwitch) {
  const Built built =
      build(twoNodeSpec("vllm"), "mixed.options.disable-access-log-for-endpoints=/health");

  expectVerdict(built.diagnostics, "");
  EXPECT_EQ(
      built.compiled.value().effective.roles[0].options["disable-access-log-for-endpoints"].text(),
      "/health");
}

TEST(ReadingBack, LetsAProcessReplaceAJsonFlagWhole) {
  const std::string patch =
      "patch: {start.sh: {/processes/0/flags/compilation-config: {level: 3}}}\n";

  const Built built = build(twoNodeSpec("vllm") + patch);

  const Node& config = built.compiled.value().effective.roles[0].options["compilation-config"];
  EXPECT_EQ(config.keys(), Strings{"level"});
}

TEST(ReadingBack, ChecksAProxyWhateverItsFlagsAre) {
  const auto patched = [](std::string_view change) {
    return build(recipeSpec() + formatted("patch: {{proxy.sh: {{{}}}}}\n", change)).diagnostics;
  };

  expectVerdict(patched("/flags/prefiller-hosts: null"), "flag-value");
  expectVerdict(patched("/flags/names: [vllm, serve]"), "");
}

TEST(ReadingBack, PointsAtTheSpecForAWordThatBelongsToNoFlag) {
  for (const std::string_view change :
       {"/flags/a=b: x", "/processes/0/flags/model: /w/x", "/processes/0/flags/model: '{{ x }}'",
        "/processes: {a: {flags: {port: x}}}"}) {
    const std::string spec =
        twoNodeSpec("vllm") + formatted("patch: {{start.sh: {{{}}}}}\n", change);

    const Built built = build(spec);

    const auto finding = std::ranges::find(built.diagnostics, "flag-value", &Diagnostic::rule);
    ASSERT_NE(finding, built.diagnostics.end()) << change;
    EXPECT_EQ(finding->file, "spec.yaml") << change;
    EXPECT_EQ(finding->line, std::ranges::count(spec, '\n')) << change;
  }
}

TEST(ReadingBack, RefusesAProcessThatIsNoMap) {
  for (const std::string_view change :
       {"/processes/0/flags: [a]", "/processes/0/env: 1", "/processes/0: a", "/flags: a"}) {
    const Built built =
        build(twoNodeSpec("vllm") + formatted("patch: {{start.sh: {{{}}}}}\n", change));

    EXPECT_TRUE(holds(rulesOf(built.diagnostics), "invalid-patch")) << change;
  }
}

TEST(SharedRules, HoldOnEveryEngine) {
  for (const std::string_view engine : {"mindie", "vllm", "pymotor"}) {
    SCOPED_TRACE(engine);
    const std::string spec = twoNodeSpec(engine);

    expectVerdict(build(spec).diagnostics, "");
    expectVerdict(build(spec, "model.mount=/other").diagnostics, "weight-mount?");
    expectVerdict(build(spec + "env: {HCCL_BUFFSIZE: 1G}\n").diagnostics, "env-value");
    expectVerdict(build(spec + "env: {HCCL_BUFFSIZE: '01024'}\n").diagnostics, "");
  }
}

}  // namespace
}  // namespace moeconf::test::serving
