#include <random>

#include "document/print.hpp"
#include "moeconf/moeconf.hpp"
#include "pipeline/check.hpp"
#include "pipeline/diff.hpp"
#include "program.hpp"

namespace moeconf::test {
namespace {

std::string sizesOf(const Resolved& resolved) {
  Strings parts;
  for (const ResolvedRole& role : resolved.roles) {
    parts.push_back(formatted("{}x{}", role.instances, role.nodesPerInstance));
  }
  return resolved.ok ? join(parts, "+") : describe(resolved.diagnostics);
}

bool notesOwnLayout(const Resolved& resolved) {
  return holds(rulesOf(resolved.diagnostics, Severity::Note), "layout-not-vendor");
}

TEST(Layout, NodesAlonePickTheVendorsLayout) {
  for (const auto& [hardware, nodes, layout] :
       {std::tuple("A3", 8, "4x1+2x2"), std::tuple("A3", 16, "8x1+2x4"),
        std::tuple("A3", 32, "16x1+4x4"), std::tuple("A2", 8, "2x2+1x4"),
        std::tuple("A2", 16, "4x2+2x4")}) {
    const Resolved resolved =
        resolve({formatted("{{hardware: {}, maxSeqLen: 16k, nodes: {}}}", hardware, nodes)});
    EXPECT_EQ(sizesOf(resolved), layout);
    EXPECT_FALSE(notesOwnLayout(resolved));
  }
}

// The tie-break is frozen: a change here would move running deployments.
TEST(Layout, OtherCountsGiveDecodeNearestToHalf) {
  for (const auto& [rest, layout] :
       {std::pair("nodes: 3", "1x1+1x2"), std::pair("nodes: 6", "4x1+1x2"),
        std::pair("nodes: 12", "6x1+3x2"), std::pair("nodes: 13", "7x1+3x2"),
        std::pair("nodes: 48", "20x1+14x2"), std::pair("nodes: 64", "20x1+11x4"),
        std::pair("nodes: 16, decode: {nodesPerInstance: 8}", "8x1+1x8"),
        std::pair("nodes: 16, prefill: {instances: 4}", "4x1+6x2"),
        std::pair("nodes: 8, decode: {dp: 64}", "4x1+1x4")}) {
    const Resolved resolved = resolve({formatted("{{hardware: A3, maxSeqLen: 16k, {}}}", rest)});
    EXPECT_EQ(sizesOf(resolved), layout) << rest;
    EXPECT_TRUE(notesOwnLayout(resolved)) << rest;
  }
}

TEST(Layout, NamesTheNearestCountsThatWork) {
  const Resolved resolved = resolve({"{hardware: A2, maxSeqLen: 16k, nodes: 9}"});
  ASSERT_EQ(rulesOf(resolved.diagnostics), Strings{"no-layout"});
  EXPECT_EQ(resolved.diagnostics[0].help, "use 8 or 10 nodes");
}

TEST(Layout, FollowsTheRolesAndTheHosts) {
  for (const auto& [rest, layout] :
       {std::pair("prefill: {instances: 3}, decode: {instances: 2, nodesPerInstance: 4}",
                  "3x1+2x4"),
        std::pair("mixed: {}, nodes: 3", "3x1"), std::pair("mixed: {tp: 8}, nodes: 2", "1x2"),
        std::pair("mixed: {tp: 8, dp: 4}", "1x2"),
        std::pair("mixed: {tp: 8}, hosts: [192.0.2.1, 192.0.2.2]", "1x2"),
        std::pair(
            "hosts: [{address: 192.0.2.1, role: prefill}, {address: 192.0.2.2, role: decode}, "
            "{address: 192.0.2.3, role: decode}, "
            "{address: 192.0.2.4, role: decode}, {address: 192.0.2.5, role: decode}]",
            "1x1+2x2")}) {
    EXPECT_EQ(sizesOf(resolve({formatted("{{hardware: A3, maxSeqLen: 8k, {}}}", rest)})), layout)
        << rest;
  }
}

TEST(Degrees, AreDerivedOnlyWithoutAPreset) {
  const Node own = parse(resolve({"{hardware: A3, maxSeqLen: 20k, preset: none, prefill: {tp: 4, "
                                  "nodesPerInstance: 1}, decode: {tp: 1, nodesPerInstance: 2}}"})
                             .json);
  EXPECT_TRUE(own["bucket"].isNull());
  EXPECT_EQ(own.at("/prefill/maxSeqLen").integer(), 20480);
  EXPECT_EQ(own.at("/prefill/dp").integer(), 4);
  EXPECT_EQ(own.at("/decode/moe_ep").integer(), 32);
  EXPECT_EQ(
      rulesOf(resolve({"{hardware: A3, maxSeqLen: 16k, nodes: 8, prefill: {tp: 4}}"}).diagnostics),
      Strings{"attention-product"});
}

TEST(Explain, GivesEachOriginAndDrawsGroupsThatCrossNodes) {
  const Sandbox box;
  box.write("a.yaml", "hardware: A2\nmaxSeqLen: 64k\nprefill:\n  maxBatchSize: 20\n");
  const Node origins =
      parse(box.run("resolve a.yaml --nodes 8 --explain --format json").out)["origins"];
  EXPECT_EQ(origins["prefill.maxBatchSize"].text(), "a.yaml:4");
  EXPECT_EQ(origins["nodes"].text(), "--nodes");
  EXPECT_EQ(origins["prefill.tp"].text(), "preset A910B/64k");
  EXPECT_EQ(origins["decode.instances"].text(), "derived");
  const std::string picture = box.run("resolve a.yaml --nodes 8 --explain").out;
  EXPECT_TRUE(contains(picture, "cp group        0*  1*  2*  3*  4*  5*  6*  7* crosses nodes\n"))
      << picture;
  EXPECT_TRUE(contains(picture, "tp group        1   1   1   1   1   1   1   1\n")) << picture;
}

const std::string kSitePreset =
    "presets:\n- hardware: A3\n  bucket: 32k\n  length: 34000\n"
    "  prefill: {dp: 4, tp: 4, moe_ep: 16, moe_tp: 1}\n  decode: {dp: {2: 32}, tp: 1, moe_ep: {2: "
    "32}, "
    "moe_tp: 1}\n";

TEST(SitePresets, AddAndReplace) {
  const Sandbox box;
  box.write("added.yaml", kSitePreset);
  box.write("replacing.yaml", replaced(replaced(kSitePreset, "32k", "16k"), "34000", "18000"));
  const std::string ask = "resolve --hardware A3 --nodes 8 ";
  EXPECT_EQ(box.run(ask + "--max-seq-len 20k --presets added.yaml --get bucket").out, "32k\n");
  EXPECT_EQ(box.run(ask + "--max-seq-len 16k --presets added.yaml --get prefill.tp").out, "8\n");
  EXPECT_EQ(box.run(ask + "--max-seq-len 16k --presets replacing.yaml --get prefill.tp").out,
            "4\n");
}

TEST(SitePresets, AreValidatedEvenWhenUnused) {
  const Sandbox box;
  for (const auto& [from, to, rule] :
       {std::tuple("tp: 4,", "tp: 2,", "attention-product"),
        std::tuple("tp: 4,", "tpp: 4,", "unknown-key"),
        std::tuple("  length: 34000\n", "", "missing-value"),
        std::tuple("moe_ep: {2: 32}", "moe_ep: {2: 16}", "expert-product")}) {
    box.write("bad.yaml", replaced(kSitePreset, from, to));
    const Outcome outcome = box.run("presets --presets bad.yaml");
    EXPECT_EQ(outcome.status, 1) << to;
    EXPECT_TRUE(outcome.err.starts_with("bad.yaml:") && contains(outcome.err, rule)) << outcome.err;
  }
}

// The program trusts its own files, so this is where they meet the field table and the rules.
TEST(SitePresets, TheBuiltInFilesPassTheSameValidation) {
  const Sandbox box;
  const Outcome builtIn = box.run("presets --format json");
  box.write("all.json", builtIn.out);
  EXPECT_EQ(box.run("presets --presets all.json --format json").out, builtIn.out);
  const Outcome files = box.shell(
      formatted("for file in {}/*.json; do moeconf presets --presets \"$file\" || exit; done",
                shellWord(sourcePath("configs/presets"))));
  EXPECT_EQ(files.status, 0) << files.err;
}

class RandomSpecs {
 public:
  Spec next() {
    Spec spec{
        "name: a\nimage: a:1\nnic: eth0\nmodel: {id: deepseek-r1, quantization: w8a8, path: "
        "/w/r1}\n"};
    const std::string engine = pick({"mindie", "mindie", "pymotor", "vllm"});
    const std::string nodes = pick({"2", "3", "4", "6", "8", "8", "12", "16", "16", "21", "32"});
    spec.settings = {"engine=" + engine, "hardware=" + pick({"A3", "A3", "A2", "A910B-32G"}),
                     "nodes=" + nodes, formatted("maxSeqLen={}", 1 + random_() % 140000)};
    if (engine == "vllm") {
      spec.text += "hosts:\n";
    }
    for (Int host = 1; engine == "vllm" && host <= *parseInteger(nodes); ++host) {
      spec.text += formatted("- 192.0.2.{}\n", host);
    }
    for (auto count = random_() % 3; count > 0; --count) {
      const std::string key =
          pick({"dp", "tp", "cp", "sp", "pp", "moe_ep", "moe_tp", "instances", "nodesPerInstance",
                "devicesPerNode", "maxBatchSize", "speculativeTokens", "ep_level"});
      spec.settings.push_back(
          formatted("{}.{}={}", pick({"prefill", "decode"}), key,
                    pick({"0", "1", "1", "2", "2", "3", "4", "8", "16", "32", "null"})));
    }
    return spec;
  }

 private:
  std::string pick(const Strings& choices) { return choices[random_() % choices.size()]; }
  std::mt19937 random_{20261225};
};

TEST(Property, ARandomSpecIsRefusedOrHoldsAndReadsBackEqual) {
  RandomSpecs specs;
  int accepted = 0;
  for (int round = 0; round < 300; ++round) {
    const Spec spec = specs.next();
    SCOPED_TRACE(join(spec.settings, " "));
    const Rendered rendered = render(spec);
    if (!rendered.ok) {
      EXPECT_FALSE(rulesOf(rendered.diagnostics).empty());
      EXPECT_TRUE(rendered.files.empty());
      continue;
    }
    ++accepted;
    const Resolved resolved = resolve(spec);
    int nodes = 0;
    for (const ResolvedRole& role : resolved.roles) {
      EXPECT_EQ(role.dp * role.tp * role.cp * role.pp, role.devicesPerInstance);
      EXPECT_EQ(role.moe_ep * role.moe_tp * role.pp, role.devicesPerInstance);
      nodes += role.instances * role.nodesPerInstance;
    }
    EXPECT_EQ(formatted("nodes={}", nodes), spec.settings[2]);

    MemoryFiles disk({{"spec.yaml", spec.text}});
    for (const RenderedFile& file : rendered.files) {
      disk.files["out/" + file.path] = file.text;
    }
    Request request{.paths = {"spec.yaml"}};
    std::ranges::transform(spec.settings, std::back_inserter(request.settings), parseSetting);
    const Presets presets;
    Findings findings;
    const auto fromSpec = loadSubject(request, {disk, presets}, findings);
    const auto fromFiles = loadSubject({.paths = {"out"}}, {disk, presets}, findings);
    ASSERT_TRUE(fromSpec && fromFiles && !findings.failed()) << describe(findings.diagnostics());
    const Difference difference = diff(fromSpec->deployment, fromFiles->deployment);
    EXPECT_TRUE(difference.changes.empty()) << toJson(differenceTree(difference));
  }
  EXPECT_GT(accepted, 60);
  EXPECT_LT(accepted, 240);
}

}  // namespace
}  // namespace moeconf::test
