// `init` always prints a starter that can be completed.
#include <random>

#include "catalog/engine_catalog.hpp"
#include "catalog/hardware_catalog.hpp"
#include "catalog/model_catalog.hpp"
#include "check_support.hpp"
#include "document/print.hpp"
#include "help_reader.hpp"
#include "pipeline/starter.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

Starter starterFor(const Strings& assignments) {
  std::vector<Setting> settings;
  for (const std::string& each : assignments) {
    settings.push_back(parseSetting(each));
  }

  Findings findings;
  const MemoryFiles files;
  const Presets presets;
  return makeStarter(settingsTree(settings, findings), {files, presets});
}

/// Gives a value to each placeholder, and to nothing else.
Node completedStarter(const Starter& starter) {
  Node spec = starter.spec;
  spec.setAt("/model/path", "/data/weights/m");
  const auto lacks = [&](std::string_view key) { return starter.placeholders.contains(key); };

  if (lacks("image")) {
    spec.set("image", "example/engine:1");
  }
  if (lacks("nic")) {
    spec.set("nic", "eth0");
  }
  if (lacks("tls")) {
    spec.set("tls", false);
  }
  if (!lacks("hosts")) {
    return spec;
  }

  const Int devices = findHardware(spec["hardware"].text())->devicesPerNode;
  Node hosts = numberedHosts(spec["nodes"].integer().value(), devices);
  if (!lacks("hccnConf")) {
    for (Node& host : hosts) {
      host.take("deviceIps");
    }
  }
  spec.set("hosts", std::move(hosts));
  return spec;
}

TEST(Init, ACompletedStarterHasOnlyTheErrorsThatInitNamed) {
  std::mt19937 random(1);
  const auto anyOf = [&](const Strings& values) { return values.at(random() % values.size()); };

  Strings models = modelIds();
  models.emplace_back(kOtherModelId);

  int starters = 0;
  int clean = 0;
  for (const Hardware* hardware : hardwareKinds()) {
    for (const std::string& model : models) {
      // The vendor's deploy scripts are refused on hardware that they have no name for.
      const std::string engine = hardware->labels.deployScript ? anyOf(engineNames()) : "vllm";
      const Strings flags{"engine=" + engine, "hardware=" + hardware->name, "model.id=" + model,
                          "model.quantization=" + anyOf({"w8a8", "w8a8", "bf16", "w4a8"}),
                          "nodes=" + anyOf({"1", "2", "3", "4", "7", "8"})};
      SCOPED_TRACE(join(flags, " "));
      const Starter starter = starterFor(flags);
      const auto findings = checkInMemory({{"spec.yaml", toYaml(completedStarter(starter))}}, {});

      const Strings errors = rulesOf(starter.diagnostics);
      EXPECT_EQ(rulesOf(findings), errors) << describe(findings);
      EXPECT_TRUE(errors.empty() || errors == Strings{"memory-fit"}) << join(errors, " ");
      ++starters;
      clean += errors.empty() ? 1 : 0;
    }
  }
  EXPECT_GT(clean * 2, starters);
}

TEST(Init, TakesTheEngineTheReleaseAndTheFormatThatTheModelNeeds) {
  const Node kimi = starterFor({"model.id=kimi-k2.6"}).spec;
  EXPECT_EQ(kimi["engine"].text(), "vllm");
  EXPECT_EQ(kimi["model"]["quantization"].text(), "w4a8");
  EXPECT_FALSE(kimi["engineVersion"].present());

  EXPECT_EQ(starterFor({"model.id=minimax-m3"}).spec["engineVersion"].text(), "0.24");
  EXPECT_EQ(starterFor({"hardware=950DT"}).spec["engine"].text(), "vllm");
  EXPECT_EQ(starterFor({"model.id=kimi-k2.6", "engine=pymotor"}).spec["engine"].text(), "pymotor");
}

TEST(Init, KeepsTheVendorsSplitWhereTheNodesAllowIt) {
  const Node expected = parse(
      "{version: 2, name: my-service, hardware: A910_93, maxSeqLen: 16384, nodes: 8, "
      "model: {id: deepseek-r1, quantization: w8a8}}");
  EXPECT_TRUE(equal(starterFor({}).spec, expected)) << toYaml(starterFor({}).spec);
}

TEST(Init, IsMixedWhereTheNodesAreTooFewToSplit) {
  const Starter starter = starterFor({"engine=vllm", "hardware=A3", "nodes=1"});
  EXPECT_EQ(toCompactJson(starter.spec["mixed"]), "{}");
  EXPECT_EQ(rulesOf(starter.diagnostics), Strings{});
}

TEST(Init, SplitsWithoutAPresetIfItIsAskedTo) {
  const Starter starter =
      starterFor({"engine=vllm", "model.id=qwen3-30b-a3b", "prefill.instances=2", "nodes=3"});
  EXPECT_EQ(starter.spec.at("/prefill/instances").integer(), 2);
  EXPECT_EQ(starter.spec.at("/decode/tp").integer(), 8);
  EXPECT_EQ(rulesOf(starter.diagnostics), Strings{}) << describe(starter.diagnostics);
}

TEST(Init, SaysSoIfItLeavesNodesUnused) {
  const Starter starter = starterFor({"hardware=A2", "nodes=7"});
  EXPECT_EQ(starter.spec["nodes"].integer(), 6);
  EXPECT_TRUE(contains(describe(starter.diagnostics), "uses 6 of the 7 nodes"));
}

TEST(Init, AsksForMoreNodesIfItMustSplitTooFew) {
  const Starter starter =
      starterFor({"engine=vllm", "model.id=qwen3-30b-a3b", "prefill.instances=2", "nodes=1"});
  ASSERT_EQ(rulesOf(starter.diagnostics), Strings{"no-layout"}) << describe(starter.diagnostics);
  EXPECT_EQ(starter.diagnostics.front().help, "use 3 nodes");
}

TEST(Init, KeepsThePresetIfItsLackOfMemoryIsWaived) {
  const Strings flags{"hardware=A2", "model.quantization=bf16"};
  EXPECT_TRUE(starterFor(flags).spec["mixed"].present());

  const Outcome waived =
      Sandbox().run("init --hardware A2 --quantization bf16 --ignore memory-fit");
  EXPECT_EQ(waived.status, 0);
  EXPECT_FALSE(parse(waived.out)["mixed"].present()) << waived.out;
}

TEST(Init, StaysWithinTheInstancesThatALauncherTakes) {
  const Starter starter = starterFor({"engine=pymotor", "model.id=qwen3-30b-a3b", "nodes=4096"});
  EXPECT_EQ(rulesOf(starter.diagnostics), Strings{}) << describe(starter.diagnostics);
  EXPECT_TRUE(contains(describe(starter.diagnostics), "uses 128 of the 4096 nodes"));
}

TEST(Init, FailsButStillPrintsAStarterWhereNothingFits) {
  const Outcome outcome = Sandbox().run("init --hardware A2 --nodes 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.out, "# MUST CHANGE (memory-fit)")) << outcome.out;
  EXPECT_EQ(parse(outcome.out).at("/mixed/tp").integer(), 8);
  EXPECT_TRUE(contains(outcome.err, "error[memory-fit]") && contains(outcome.err, "2 nodes in all"))
      << outcome.err;
}

TEST(Init, FailsForAMistakeInItsFlags) {
  const Sandbox box;
  EXPECT_EQ(box.run("init --nodes many").status, 1);
  EXPECT_EQ(box.run("init --set mixed.tp=3").status, 1);

  const Outcome misspelt = box.run("init --model deepsek-r1");
  EXPECT_EQ(misspelt.status, 1);
  EXPECT_TRUE(contains(misspelt.err, "did you mean deepseek-r1?")) << misspelt.err;
}

TEST(RulesCommand, ShowsNoMarkerOfTheExamples) {
  const Outcome outcome = Sandbox().shell(R"(
for format in text json markdown; do
  moeconf rules --format $format && moeconf rules cp-with-dp --format $format && moeconf rules syntax --format $format
done)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_FALSE(contains(outcome.out, "@EXAMPLE@"));
}

}  // namespace
}  // namespace moeconf::test
