// `estimate` and `plan`, from the command line.
#include <random>

#include "document/print.hpp"
#include "moeconf/moeconf.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

const std::string kEightNodes = "--hardware A3 --max-seq-len 16k --nodes 8 ";
const std::string kChatLoad = "--input-tokens 3500 --output-tokens 1500 ";

Node jsonOf(const Sandbox& box, const std::string& arguments) {
  const Outcome outcome = box.run(arguments + " --format json");
  EXPECT_FALSE(outcome.out.empty()) << arguments << "\n" << outcome.err;
  return parse(outcome.out);
}

double figure(const Node& tree, std::string_view pointer) {
  return tree.at(pointer).number().value_or(-1);
}

TEST(Estimate, IsTheSameForASpecAndForItsFiles) {
  const Sandbox box;
  for (const char* example : {"a3-64k.yaml", "a2-mixed.yaml", "a3-vllm.yaml", "a3-pymotor.yaml"}) {
    const std::string spec = shellWord(sourcePath(formatted("configs/examples/{}", example)));
    ASSERT_EQ(box.run(formatted("render {} -o {}.out", spec, example)).status, 0);
    const std::string hardware = example[1] == '3' ? "A3" : "A2";
    const Node fromFiles = jsonOf(
        box, formatted("estimate {}.out --model deepseek-r1 --quantization w8a8 --hardware {} {}",
                       example, hardware, kChatLoad));
    EXPECT_EQ(toJson(fromFiles), toJson(jsonOf(box, formatted("estimate {} {}", spec, kChatLoad))))
        << example;
    EXPECT_GT(figure(fromFiles, "/speed/outputTokensPerSecond"), 0) << example;
  }
}

TEST(Estimate, TakesTheValuesThatWillBeWritten) {
  const Sandbox box;
  const auto budget = [&](const std::string& flags) {
    return figure(jsonOf(box, "estimate " + kEightNodes + flags), "/roles/decode/kvBudgetGiB");
  };
  const double stock = budget("");
  EXPECT_NEAR(budget("--set decode.memoryFraction=0.82"), stock - 6.127, 0.01);
  EXPECT_NEAR(
      budget("--set patch.mindie_env.json./mindie_server_decode_env/NPU_MEMORY_FRACTION=0.82"),
      stock - 6.127, 0.01);
  EXPECT_NEAR(budget("--set decode.options.parallel_options.hccl_moe_ep_buffer=5120"), stock - 2,
              0.01);
  EXPECT_NEAR(budget("--set calibration.runtimeGiB=3"), stock - 2, 0.01);
}

TEST(Estimate, PrintsItsFiguresWhenTheModelDoesNotFitAndSaysWhatWould) {
  const Outcome outcome = Sandbox().run(
      "estimate --hardware A2 --nodes 1 --max-seq-len 8k --model deepseek-r1 --quantization w8a8 "
      "--set "
      "mixed.tp=8 --format json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(parse(outcome.out).at("/roles/mixed/verdict").text(), "does-not-fit");
  EXPECT_TRUE(contains(outcome.err,
                       "it would fit with nodesPerInstance: 2 (2 nodes in all), or w4a8 weights"))
      << outcome.err;
}

TEST(Estimate, GuessesNothingAboutAnUnknownModel) {
  const Node result =
      jsonOf(Sandbox(),
             "estimate --hardware A2 --nodes 1 --max-seq-len 8k --model other --quantization "
             "w8a8 --set mixed.tp=8 " +
                 kChatLoad);
  EXPECT_EQ(result.at("/roles/mixed/verdict").text(), "unknown");
  EXPECT_TRUE(result.at("/roles/mixed/weightsGiB").isNull());
  EXPECT_FALSE(result["speed"].present());
}

TEST(Estimate, CostFollowsFromThroughput) {
  const Node result = jsonOf(
      Sandbox(), "estimate " + kEightNodes + kChatLoad + "--price 2 --tokens 5B --utilization 50%");
  const double perHour = figure(result, "/speed/outputTokensPerSecond") * 3600 * 0.5;
  EXPECT_EQ(figure(result, "/cost/perHour"), 256);
  EXPECT_NEAR(figure(result, "/cost/perMillionOutputTokens"), 256e6 / perHour, 1e-3);
  EXPECT_NEAR(figure(result, "/cost/days"), 5e9 / perHour / 24, 1e-3);
  EXPECT_NEAR(figure(result, "/cost/total"), 256 * 5e9 / perHour, 0.1);
}

TEST(Estimate, ATraceGivesTheShareThatEachBucketTurnsAway) {
  const Sandbox box;
  box.write("trace.csv",
            "name,ContextTokens,GeneratedTokens\na,1000,100\nb,17900,100\nc,17901,100\nd,70000,"
            "100\nTotal,"
            "106801,400\n");
  const Node trace = jsonOf(box, "estimate " + kEightNodes + "--trace trace.csv")["trace"];
  EXPECT_EQ(trace["requests"].integer(), 4);
  EXPECT_EQ(toCompactJson(trace["turnedAway"]),
            R"({"16k":0.5,"64k":0.25,"128k":0.0,"maxSeqLen":0.5})");
}

TEST(Plan, RanksTiesAndShowsTheVendorsPreset) {
  const Sandbox box;
  const Node plan = jsonOf(box, "plan " + kEightNodes + kChatLoad + "--top 12");
  ASSERT_EQ(plan["candidates"].size(), 12U);
  const double best = figure(plan, "/candidates/0/estimate/speed/outputTokensPerSecond");
  double previous = best;
  for (const Node& candidate : plan["candidates"]) {
    const double throughput = figure(candidate, "/estimate/speed/outputTokensPerSecond");
    EXPECT_LE(throughput, previous);
    EXPECT_EQ(candidate["tied"].isTrue(), throughput >= 0.75 * best);
    previous = throughput;
  }
  EXPECT_EQ(plan.at("/vendor/layout").text(), "4×1P dp2 tp8 ep16 + 2×2D dp32 ep32");
  ASSERT_EQ(
      box.run("plan " + kEightNodes + kChatLoad + "--top 12 --pick 2 --svg plot.svg >pick.yaml")
          .status,
      0);
  EXPECT_TRUE(equal(jsonOf(box, "estimate pick.yaml"), plan.at("/candidates/1/estimate")));
  EXPECT_EQ(box.shell("/usr/bin/python3 -c 'import xml.dom.minidom as x; "
                      "print(len(x.parse(\"plot.svg\").getElementsByTagName(\"polyline\")))'")
                .out,
            "13\n");
}

TEST(Plan, KeepsWhatTheSpecSaysOfARole) {
  for (const Node& candidate :
       Node(jsonOf(Sandbox(), "plan " + kEightNodes +
                                  "--nodes-per-decode 2 --set prefill.tp=8")["candidates"])) {
    EXPECT_EQ(candidate.at("/spec/decode/nodesPerInstance").integer(), 2);
    EXPECT_EQ(candidate.at("/spec/prefill/tp").integer(), 8);
  }
}

TEST(Plan, FindsTheFewestNodesForATarget) {
  const Sandbox box;
  const std::string ask = "plan --hardware A3 " + kChatLoad + "--tpot-ms 60 --throughput 40000 ";
  const Node fewest = jsonOf(box, ask);
  EXPECT_GE(figure(fewest, "/candidates/0/estimate/speed/outputTokensPerSecond"), 40000);
  EXPECT_LE(figure(fewest, "/candidates/0/estimate/speed/tpotMs"), 60);
  const Node fewer = jsonOf(box, ask + formatted("--nodes {}", *fewest["nodes"].integer() - 1));
  EXPECT_GT(fewer.at("/candidates/0/estimate/speed/missedTargets").size(), 0U);
}

TEST(Plan, SaysWhyNothingFitsAndWhatWould) {
  const Outcome outcome =
      Sandbox().run("plan --hardware A2 --nodes 1 --model deepseek-r1 --quantization w8a8");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "GiB a device for weights") &&
              contains(outcome.err, "2 nodes would do"))
      << outcome.err;
}

std::string hostList(int nodes, int devices) {
  std::string text = "hosts:\n";
  for (int host = 1; host <= nodes; ++host) {
    Strings addresses;
    for (int device = 0; device < devices; ++device) {
      addresses.push_back(formatted("2001:db8:{}::{}", host, device + 1));
    }
    text += formatted("- {{address: 192.0.2.{}, deviceIps: \"{}\"}}\n", host, join(addresses, ","));
  }
  return text;
}

TEST(Plan, TheNodeCountThatItSuggestsIsTheNextThatHasALayout) {
  const Sandbox box;
  for (const char* engine : {"mindie", "vllm"}) {
    const auto planOn = [&](int nodes) {
      return box.run(formatted(
          "plan --engine {} --hardware A2 --model kimi-k2 --set mixed.instances=1 --nodes {}",
          engine, nodes));
    };

    EXPECT_TRUE(contains(planOn(5).err, "6 nodes would do")) << planOn(5).err;
    EXPECT_EQ(planOn(6).status, 0);
  }
}

TEST(Property, EveryCandidateOfAPlanRenders) {
  const Sandbox box;
  std::mt19937 random(6);
  const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  int candidates = 0;
  for (int round = 0; round < 14; ++round) {
    const std::string hardware = pick({"A3", "A2", "A910B-32G"});
    const std::string spec = formatted(
        "name: a\nimage: a:1\nnic: eth0\nengine: {}\nhardware: {}\nmaxSeqLen: {}\nmodel: {{id: {}, "
        "quantization: {}, path: /w/m}}\n",
        pick({"mindie", "vllm", "pymotor"}), hardware, pick({"8k", "32k", "128k"}),
        pick({"deepseek-r1", "deepseek-v3.2", "kimi-k2", "qwen3-235b-a22b", "qwen3-30b-a3b",
              "glm-4.5", "glm-5", "minimax-m2"}),
        pick({"w8a8", "w4a8", "bf16"}));
    box.write("spec.yaml",
              spec + hostList(static_cast<int>(1 + random() % 12), hardware == "A3" ? 16 : 8));
    const Outcome outcome = box.run("plan spec.yaml --format json");
    EXPECT_TRUE(outcome.status == 0 || contains(outcome.err, "no layout fits"))
        << spec << outcome.err;
    for (const Node& candidate : Node(parse(outcome.out)["candidates"])) {
      const Rendered rendered = render({toYaml(candidate["spec"])});
      EXPECT_TRUE(rendered.ok) << spec << candidate["layout"].text() << "\n"
                               << describe(rendered.diagnostics);
      ++candidates;
    }
  }
  EXPECT_GT(candidates, 25);
}

const std::string kSmallModel =
    "plan --engine vllm --hardware A2 --nodes 1 --model qwen3-30b-a3b --quantization w8a8 "
    "--max-seq-len 32k " +
    kChatLoad;

TEST(Plan, RaisesTheBatchLimitUnlessTheSpecGivesIt) {
  const Sandbox box;
  const Node best =
      jsonOf(box, kSmallModel + "--concurrency 400 --set preset=none")["candidates"].item(0);
  EXPECT_GE(figure(best, "/spec/mixed/maxBatchSize") * figure(best, "/spec/mixed/dp"), 400);
  EXPECT_EQ(figure(best, "/estimate/speed/concurrency"), 400);

  const Node fixed = jsonOf(box, kSmallModel + "--concurrency 400 --set mixed.maxBatchSize=7");
  for (const Node& candidate : fixed["candidates"]) {
    EXPECT_EQ(figure(candidate, "/spec/mixed/maxBatchSize"), 7);
  }
}

TEST(Plan, OffersCpOnVllmOnlyWhenAsked) {
  const Sandbox box;
  const std::string plan =
      "plan --engine vllm --hardware A3 --nodes 4 --model deepseek-v3.1 --max-seq-len 32k --top "
      "50 ";
  EXPECT_FALSE(contains(box.run(plan).out, " cp2"));
  EXPECT_TRUE(
      contains(jsonOf(box, plan + "--set mixed.cp=2").at("/candidates/0/layout").text(), " cp2"));
}

TEST(Plan, APickKeepsTheRecipesTuning) {
  const Sandbox box;
  const std::string plan =
      "plan --hardware A3 --nodes 2 --model glm-5.1 --quantization w8a8 --max-seq-len 16k "
      "--model-path /w/g "
      "--set 'hosts=[192.0.2.1, 192.0.2.2]' --set nic=eth0 --set 'mixed={}' ";

  for (const std::string row : {"1", "vendor"}) {
    box.write(row + ".yaml", box.run(plan + "--pick " + row).out);
    const Outcome render =
        box.run(formatted("render {0}.yaml -o {0} && moeconf check {0}.yaml --strict", row));
    EXPECT_EQ(render.status, 0) << render.err;
    EXPECT_TRUE(
        contains(box.read(row + "/hosts/192.0.2.1/start.sh"), "multistream_overlap_shared_expert"))
        << row;
  }
  EXPECT_EQ(figure(jsonOf(box, "resolve vendor.yaml"), "/mixed/tp"), 16);

  const Outcome none =
      box.run("plan --hardware A3 --nodes 1 --model qwen3.5-122b-a10b --pick vendor");
  EXPECT_EQ(none.status, 2);
  EXPECT_TRUE(contains(none.err, "the vendor has no layout")) << none.err;
}

}  // namespace
}  // namespace moeconf::test
